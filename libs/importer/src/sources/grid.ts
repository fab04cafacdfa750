// Rows under a header, as CSV and a workbook's sheet both have them.
import { hasUsername, means, placesNamed } from './headers';
import type { SourceOptions } from './options';
import { type Batches, type Row, sampled, type Table } from './table';

export const TITLE_LINES_MAX = 50;
/** The rule under a header, and the count at the end, as psql and sqlcmd print them. */
const DECORATION = /^\s*(-{3}[-+\s]*|\(\d+ rows?( affected)?\)\s*)$/;
const TOTAL = /^(grand |sub)?totals?:?$|^(sum|summe|gesamt|合计|合計|总计|總計)[:：]?$/i;

type Cells = Row['cells'];

export const isBlank = (cells: Cells): boolean => cells.every((cell) => !cell?.trim());

/** From 0 to 2: whether it names a username, and an owner. */
export function likenessToHeader(cells: Cells, { usernameField, ownerField }: SourceOptions): number {
  const fields = cells.map((cell = '') => cell);
  const hasName =
    hasUsername(fields, usernameField) ||
    (usernameField === undefined && fields.some((field) => means(field, 'maybeUsername')));
  const hasOwner =
    ownerField === undefined || /^\d+$/.test(ownerField)
      ? fields.some((field) => means(field, 'owner'))
      : placesNamed(fields, ownerField).length > 0;
  return Number(hasName) + Number(hasOwner);
}

/** Whether a line could be another row of the same table: as wide, with a number in the same place or none at all, and no prose. */
export function isLike(cells: Cells, row: Cells): boolean {
  const pairs = cells.flatMap((cell = '', at) => (cell && row[at] ? [[cell, row[at]]] : []));
  const numbers = pairs.map((pair) => pair.filter((cell) => /^\d+$/.test(cell.trim())).length);
  const isProse = pairs.some(([a, b]) => a?.startsWith(' ') !== b?.startsWith(' '));
  return (
    cells.length === row.length &&
    pairs.length >= 2 &&
    !isProse &&
    (numbers.includes(2) || !numbers.includes(1))
  );
}

/** The header is the first line that looks most like one, and otherwise the first of the widest. */
export function headerAmong(lines: readonly Cells[], options: SourceOptions): { at: number; score: number } {
  const scores = lines.map((cells) => {
    const width = cells.filter((cell) => cell?.trim()).length;
    const likeness = width < 2 ? 0 : likenessToHeader(cells, options);
    return likeness > 0 ? likeness : width / (width + 1);
  });
  const score = Math.max(0, ...scores);
  return { at: scores.indexOf(score), score };
}

export interface Grid {
  readonly format: string;
  /** Undefined under --no-header. */
  readonly header: Cells | undefined;
  /** The lines above the header. */
  readonly titles: readonly Cells[];
  readonly batches: Batches;
}

export async function tableOfGrid(
  { format, header, titles, batches }: Grid,
  options: SourceOptions,
): Promise<Table> {
  let otherLines = (options.skipLines ?? 0) + titles.length + (header ? 1 : 0);
  async function* withoutFillers(): Batches {
    for await (const batch of batches) {
      const rows = batch.filter(
        ({ cells }) =>
          !isBlank(cells) &&
          !DECORATION.test(cells.join('')) &&
          !header?.every((name, at) => cells[at]?.trim() === name?.trim()),
      );
      otherLines += batch.length - rows.length;
      yield rows;
    }
  }
  const { sample, rows } = await sampled(withoutFillers());
  const first = sample[0]?.cells ?? [];
  if (
    options.skipLines === undefined &&
    titles.some((cells) => isLike(cells, first) && cells.some((cell) => /^\d+$/.test(cell ?? '')))
  )
    throw new Error(
      `a line above the header looks like a row: give --skip-lines ${titles.length} to leave those lines out, or --no-header`,
    );
  if (!header && first.some((cell = '') => means(cell, 'owner')) && likenessToHeader(first, {}) === 2)
    throw new Error('its first row looks like a header: leave out --no-header, or give --skip-lines 1');

  const fields =
    header?.map((name = '') => name.trim()) ??
    Array.from({ length: usualWidth(sample) }, (_, at) => String(at + 1));
  async function* checked(): Batches {
    // The last row is held back, since only there is "Total" not somebody's name.
    let last: Row[] = [];
    for await (const batch of rows([])) {
      const all = [
        ...last,
        ...batch.map((row) =>
          isBlank(row.cells.slice(fields.length))
            ? row
            : { ...row, fault: `it has ${row.cells.length} fields, not ${fields.length}` },
        ),
      ];
      last = all.splice(-1);
      yield all;
    }
    yield last.map((row) =>
      TOTAL.test(row.cells[0]?.trim() ?? '')
        ? { ...row, fault: 'it looks like a total, not an account' }
        : row,
    );
  }
  return { format, fields, isText: true, sample, rows: checked, otherLines: () => otherLines };
}

export function usualWidth(rows: readonly Pick<Row, 'cells'>[]): number {
  return rows.map(({ cells }) => cells.length).sort((a, b) => a - b)[rows.length >> 1] ?? 0;
}
