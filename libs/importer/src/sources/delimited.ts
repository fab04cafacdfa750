import { pipeline, Readable } from 'node:stream';
import { type Options, parse } from 'csv-parse';
import { parse as parseAll } from 'csv-parse/sync';
import { type Entry, entryOf, type SourceOptions } from './entry';
import { cellsAt, type Places, placesIn } from './fields';

export const RECORD_LENGTH_MAX = 1024 * 1024;
const TITLE_LINES_MAX = 50;
const DELIMITERS = [',', '\t', ';', '|'];

interface Shape {
  readonly delimiter: string;
  readonly headers: string[];
  readonly places: Places;
  /** The lines up to the first row, and their length. */
  readonly skipped: { readonly lines: number; readonly length: number };
}

type NumberedRow = string[] & { readonly line: number };

const dialect = (delimiter: string): Options => ({
  delimiter,
  record_delimiter: ['\r\n', '\n', '\r'],
  ltrim: delimiter !== '\t',
  relax_quotes: true,
  relax_column_count: true,
  max_record_size: RECORD_LENGTH_MAX,
});

/** CSV, TSV and their kin. `head` is the start of `text`. */
export async function* delimitedEntries(
  head: string,
  text: AsyncIterable<string>,
  options: SourceOptions,
): AsyncIterable<Entry> {
  const { delimiter, headers, places, skipped } = shapeOf(head, options);
  async function* rows(): AsyncIterable<string> {
    let left = skipped.length;
    for await (const chunk of text) {
      if (chunk.length > left) yield chunk.slice(left);
      left = Math.max(0, left - chunk.length);
    }
  }

  // Lines are counted as they are parsed, since an error drops the rows that wait to be read.
  let nextLine = skipped.lines + 1;
  const numbered = (cells: string[]): NumberedRow => {
    const line = nextLine;
    nextLine += cells.join().split(/\r\n|\r|\n/).length;
    return Object.assign(cells, { line });
  };
  const parser = pipeline(
    Readable.from(rows()),
    parse({ ...dialect(delimiter), on_record: numbered }),
    () => undefined,
  );
  try {
    for await (const cells of parser as AsyncIterable<NumberedRow>) {
      const isFiller =
        cells.every((cell) => cell.trim() === '') ||
        (options.header !== false && headers.every((header, at) => cells[at] === header));
      const isShifted = cells.slice(headers.length).some((cell) => cell.trim() !== '');
      if (!isFiller)
        yield entryOf(
          cells.line,
          cellsAt(places, cells),
          isShifted ? `it has ${cells.length} fields, not ${headers.length}` : undefined,
        );
    }
  } catch (error) {
    if (!String((error as { code?: string }).code).startsWith('CSV_')) throw error;
    throw new Error(`from line ${nextLine} on, a quote is opened and not closed`, { cause: error });
  }
}

/** The header is the first line in which some delimiter shows the fields. */
function shapeOf(head: string, options: SourceOptions): Shape {
  const lines = head.split(/(?<=\r\n|\r(?!\n)|\n)/, TITLE_LINES_MAX);
  let closest = { width: 0, problem: 'it is empty' };
  let length = 0;
  for (const [index, line] of lines.entries()) {
    for (const delimiter of DELIMITERS) {
      const [cells = []] = parseAll(line, { ...dialect(delimiter), skip_records_with_error: true });
      const headers = options.header === false ? cells.map((_, at) => String(at + 1)) : cells;
      const places = placesIn(
        headers,
        options.header === false ? { usernameField: '1', ownerField: '2', ...options } : options,
      );
      const skipped =
        options.header === false
          ? { lines: index, length }
          : { lines: index + 1, length: length + line.length };
      if (typeof places !== 'string') return { delimiter, headers, places, skipped };
      if (cells.length > closest.width)
        closest = { width: cells.length, problem: `line ${index + 1}: ${places}, or use --no-header` };
    }
    length += line.length;
  }
  throw new Error(closest.problem);
}
