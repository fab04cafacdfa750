import { hasUnencodedPassword } from '@dibs/runtime';
import { type Batches, type Row, SAMPLE_ROWS, type Table } from './table';

/** A connection to one table of somebody's own database. */
export interface Connected {
  readonly format: string;
  readonly fields: readonly string[];
  /** Quoted. */
  readonly table: string;
  /** An expression, which rounds no id and drops no zero. */
  asText(field: string): string;
  select(sql: string): AsyncIterable<readonly Omit<Row, 'line'>[]>;
  close(): Promise<void>;
}

export type Connect = (url: URL, path: readonly string[]) => Promise<Connected>;

/** A sample needs only enough of each value to tell what it is. */
const SAMPLE_LENGTH_MAX = 100;

export function labelOf(address: string): string {
  if (!URL.canParse(address) || hasUnencodedPassword(address))
    throw new Error(
      'a table must be given as mysql:// or postgres://USER:PASSWORD@HOST/DATABASE/TABLE, with the password percent-encoded',
    );
  const { host, pathname } = new URL(address);
  return host + pathname;
}

/** The rows are read in one statement, and so as they were at one moment. */
export async function databaseTable(address: string, connect: Connect): Promise<Table> {
  const url = new URL(address);
  const [, database = '', ...path] = url.pathname.split(/[/.]/);
  if (!database || path.length === 0 || path.includes(''))
    throw new Error('its path must be /DATABASE/TABLE');
  url.pathname = database;
  const source = await connect(url, path.map(decodeURIComponent));
  const { format, fields, table } = source;

  async function* select(columns: readonly string[], limit = ''): Batches {
    let line = 0;
    for await (const batch of source.select(`SELECT ${columns.join()} FROM ${table} ${limit}`))
      yield batch.map((row) => ({ ...row, line: ++line }));
  }
  const sample: Row[] = [];
  try {
    for await (const batch of select(
      fields.map((field) => `LEFT(${source.asText(field)}, ${SAMPLE_LENGTH_MAX})`),
      `LIMIT ${SAMPLE_ROWS}`,
    ))
      sample.push(...batch);
  } catch (error) {
    await source.close();
    throw error;
  }
  const rows = (needed: readonly number[]): Batches =>
    select(fields.map((field, at) => (needed.includes(at) ? source.asText(field) : 'NULL')));
  return { format, fields, isText: false, sample, rows, close: () => source.close() };
}
