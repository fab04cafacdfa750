import { CsvError, type Options, parse } from 'csv-parse';
import { parse as parseAll } from 'csv-parse/sync';
import { headerAmong, isBlank, isLike, tableOfGrid, TITLE_LINES_MAX, usualWidth } from './grid';
import type { SourceOptions } from './options';
import { type Batches, RECORD_LENGTH_MAX, type Row, type Table } from './table';

const DELIMITERS = { '\t': 'tab', ',': 'comma', ';': 'semicolon', '|': 'bar' };
const LINE_END = /\r\n|\r|\n/;
const WHICH_QUOTES =
  'give --no-quotes if a quote is just a character, as in the output of mysql -B and COPY, or else --quotes';

const dialect = (delimiter: string, quotes = true): Options => ({
  delimiter,
  record_delimiter: ['\r\n', '\n', '\r'],
  ltrim: delimiter !== '\t',
  quote: quotes,
  relax_quotes: true,
  relax_column_count: true,
});

/** CSV, TSV and their kin. `head` is the start of `text`. */
export function delimitedTable(
  head: string,
  text: AsyncIterable<string>,
  options: SourceOptions,
): Promise<Table> {
  const { skipLines = 0, quotes } = options;
  const lines = head.split(/(?<=\r\n|\r(?!\n)|\n)/, skipLines + TITLE_LINES_MAX);
  const { delimiter, above } = shapeOf(lines.slice(skipLines), options);
  const skipped = lines.slice(0, skipLines + above.length);
  return tableOfGrid(
    {
      format: `${(DELIMITERS as Record<string, string>)[delimiter] ?? delimiter}-separated text${quotes === false ? ' without quotes' : ''}`,
      header: above.at(-1),
      titles: above.slice(0, -1),
      batches: rowsOf(after(skipped.join('').length, text), skipped.length + 1, delimiter, quotes),
    },
    options,
  );
}

/** The delimiter, and the lines up to the header. Each line is parsed by itself, since a title may have a stray quote. */
function shapeOf(lines: readonly string[], options: SourceOptions): { delimiter: string; above: string[][] } {
  if (lines.every((line) => !line.trim())) throw new Error('it is empty');
  const parsed = (text: string, delimiter: string): string[][] =>
    parseAll(text, { ...dialect(delimiter, options.quotes), skip_records_with_error: true });
  const delimiters = options.delimiter
    ? [options.delimiter.replace(/^(tab|\\t)$/, '\t')]
    : Object.keys(DELIMITERS);
  if (options.header === false) {
    const fitting = delimiters.filter(
      (one) =>
        usualWidth(parsed(lines.join(''), one).flatMap((cells) => (isBlank(cells) ? [] : { cells }))) > 1,
    );
    const [delimiter = delimiters[0] ?? ','] = fitting;
    // No other text has tabs.
    if (fitting.length > 1 && delimiter !== '\t')
      throw new Error(
        `its delimiter is unclear: give ${fitting.map((one) => `--delimiter '${one}'`).join(' or ')}`,
      );
    return { delimiter, above: [] };
  }
  const shapes = delimiters.map((delimiter) => {
    const cells = lines.map((line) => parsed(line, delimiter)[0] ?? []);
    const { at, score } = headerAmong(cells, options);
    return { delimiter, above: cells.slice(0, at + 1), score };
  });
  return shapes.reduce((best, one) => (one.score > best.score ? one : best));
}

async function* after(length: number, text: AsyncIterable<string>): AsyncIterable<string> {
  for await (const chunk of text) {
    if (chunk.length > length) yield chunk.slice(length);
    length = Math.max(0, length - chunk.length);
  }
}

/** Feeds the parser by hand, since it has no limit of its own on a record of empty fields. */
async function* rowsOf(
  text: AsyncIterable<string>,
  line: number,
  delimiter: string,
  quotes: boolean | undefined,
): Batches {
  const records: string[][] = [];
  const parser = parse({
    ...dialect(delimiter, quotes),
    on_record: (cells: string[]) => void records.push(cells),
  });
  parser.on('error', () => undefined);
  const rowOf = (cells: string[]): Row => {
    const lines = cells.join(delimiter).split(LINE_END);
    const doubt = quotes === undefined && doubtOf(cells, lines, delimiter);
    if (doubt) throw new Error(`line ${line}: ${doubt}: ${WHICH_QUOTES}`);
    line += lines.length;
    return {
      line: line - lines.length,
      cells: quotes === false ? cells.map((cell) => cell.replaceAll('\\\\', '\\')) : cells,
    };
  };

  let waiting = 0;
  for await (const chunk of text) {
    parser.write(chunk);
    waiting = records.length > 0 ? 0 : waiting + chunk.length;
    if (waiting > RECORD_LENGTH_MAX)
      throw new Error(
        `line ${line} begins a row of over ${RECORD_LENGTH_MAX} characters; if a quote is just a character there, give --no-quotes`,
      );
    yield records.splice(0).map(rowOf);
  }
  const error = await new Promise((resolve) => parser.end(resolve));
  yield records.map(rowOf);
  if (error instanceof CsvError || parser.errored)
    throw new Error(
      `from line ${line} on, a quote is opened and not closed; if it is just a character, give --no-quotes`,
      { cause: error },
    );
}

/** Why this record might read otherwise in a dialect without quotes. */
function doubtOf(
  cells: readonly string[],
  [first = '', ...others]: readonly string[],
  delimiter: string,
): string | undefined {
  if (others.some((other) => isLike(other.split(delimiter), first.split(delimiter))))
    return 'a quoted field runs on over lines that look like rows';
  if (delimiter !== '\t') return undefined;
  return cells.some((cell) => cell.includes('\t') || cell.includes('\\\\'))
    ? 'a field has a tab or two backslashes in it'
    : undefined;
}
