// One reading for a whole source. It stops the job, which has written nothing yet, wherever another would be as plausible.
import { type Cleaner, cleanerFor, marksDeletion, trimmed } from './cells';
import { type Entry, entryOf } from './entry';
import { placesIn, type Places } from './fields';
import { means } from './headers';
import { asArgument, type SourceOptions } from './options';
import { Plausibility } from './plausibility';
import type { Row, Table } from './table';

/** How a source was read. A field is null if there is none. */
export interface Mapping {
  readonly format: string;
  readonly fields: Record<'username' | 'owner' | 'created' | 'deleted', string | null>;
  readonly rows: number;
  /** Titles, headers and blank lines. */
  readonly otherLines: number;
}

export async function entriesOf(
  table: Table,
  options: SourceOptions,
  take: (entries: readonly Entry[]) => void,
): Promise<Mapping> {
  if (options.deletedValue !== undefined && !options.deletedField)
    throw new Error('--deleted-value needs --deleted-field');
  let reader = new RowReader(table, options);
  const plausibility = new Plausibility();
  let [rows, deleted] = [0, 0];
  for await (const batch of table.rows(reader.needed)) {
    reader = reader.withNewFields();
    const entries = batch.map((row) => reader.entryOf(row));
    rows += entries.length;
    for (const entry of entries) {
      if (entry.deleted) deleted++;
      else if (!entry.fault) plausibility.note(entry);
    }
    take(entries);
  }
  const { fields } = reader;
  const doubts = plausibility.doubts(fields, options);
  if (rows > 1 && deleted === rows)
    doubts.push(
      `by field ${fields.deleted}, every row is deleted: give --deleted-value with the value that says so`,
    );
  if (doubts.length > 0) throw new Error(doubts.join('\n'));
  return { format: table.format, fields, rows, otherLines: table.otherLines?.() ?? 0 };
}

class RowReader {
  readonly needed: number[];
  private readonly places: Places;
  private readonly width: number;
  private readonly columns = new Map<number | undefined, { clean: Cleaner; isState: boolean }>();

  constructor(
    private readonly table: Table,
    private readonly options: SourceOptions,
  ) {
    this.width = table.fields.length;
    const { username, owner, created, deleted, markers } = (this.places = placesIn(table, options));
    this.needed = [username, owner, created ?? [], deleted ?? [], markers].flat();
    for (const at of this.needed) {
      const clean = table.isText ? cleanerFor(table.sample.map(({ cells }) => cells[at])) : trimmed;
      this.columns.set(at, {
        clean,
        isState: means(table.fields[at] ?? '', 'state') && !means(table.fields[at] ?? '', 'deleted'),
      });
    }
  }

  get fields(): Mapping['fields'] {
    const { username, owner, created, deleted } = this.places;
    const nameOf = (at = -1): string | null => this.table.fields[at] ?? null;
    return {
      username: nameOf(username),
      owner: nameOf(owner),
      created: nameOf(created),
      deleted: nameOf(deleted),
    };
  }

  /** The earlier rows lacked the new fields, so they read the same, unless one of those is a better name or owner. */
  withNewFields(): RowReader {
    if (this.table.fields.length === this.width) return this;
    const next = new RowReader(this.table, this.options);
    for (const role of ['username', 'owner', 'created'] as const) {
      const [before, now] = [this.fields[role], next.fields[role]];
      if (before !== null && now !== null && before !== now)
        throw new Error(
          `later rows have ${now} besides ${before}: give --${role}-field ${asArgument(now)} or --${role}-field ${asArgument(before)}`,
        );
    }
    return next;
  }

  entryOf({ line, cells, fault }: Row): Entry {
    const { username, owner, created, deleted, markers } = this.places;
    const valueAt = (at: number | undefined): string => this.columns.get(at)?.clean(cells[at ?? -1]) ?? '';
    const isMarked = (at: number): boolean | undefined =>
      marksDeletion(valueAt(at), this.columns.get(at)?.isState ?? false);
    const entry = entryOf(
      line,
      { username: valueAt(username), owner: valueAt(owner), created: valueAt(created) },
      fault,
    );
    if (fault) return entry;

    const marker = markers.find((at) => isMarked(at) !== false);
    if (marker !== undefined) {
      const name = asArgument(this.table.fields[marker] ?? '');
      throw new Error(
        `line ${line}: the field ${name} seems to mark a deleted account: give --deleted-field ${name} to leave those out, or --no-deleted-field to keep them`,
      );
    }
    const { deletedValue } = this.options;
    const isDeleted =
      deleted !== undefined &&
      (deletedValue === undefined ? isMarked(deleted) : valueAt(deleted) === deletedValue);
    if (isDeleted === undefined)
      throw new Error(
        `line ${line}: ${asArgument(valueAt(deleted))} may or may not mark a deletion: give --deleted-value with the value that does`,
      );
    return isDeleted ? { ...entry, deleted: true } : entry;
  }
}
