// Every format is read into this one shape. Only mapping.ts decides what its fields mean.
import { peek } from './text';

/** In characters. Nothing longer is held in memory. */
export const RECORD_LENGTH_MAX = 1024 * 1024;
export const SAMPLE_ROWS = 1000;
const SAMPLE_BATCHES_MAX = 64;

export interface Row {
  /** Where a format has no lines, the row's number. */
  readonly line: number;
  /** In the order of the fields. */
  readonly cells: readonly (string | undefined)[];
  readonly fault?: string | undefined;
}

export type Batches = AsyncIterable<readonly Row[]>;

export interface Table {
  readonly format: string;
  /** JSON's grow as its rows show new ones. */
  readonly fields: readonly string[];
  /** In a text format the word NULL is a missing value, and elsewhere a word. */
  readonly isText: boolean;
  /** The first rows. */
  readonly sample: readonly Row[];
  /** All rows, once. Other cells than the needed ones may be left out. */
  rows(needed: readonly number[]): Batches;
  /** How many lines so far were no rows: titles, headers and blank ones. */
  otherLines?(): number;
  close?(): Promise<void>;
}

/** For a format that can be read only once. Each batch is from one chunk of the input, which bounds the sample. */
export async function sampled(batches: Batches): Promise<Pick<Table, 'sample' | 'rows'>> {
  const [head, all] = await peek(batches, SAMPLE_ROWS, SAMPLE_BATCHES_MAX);
  return { sample: head.flat().slice(0, SAMPLE_ROWS), rows: () => all };
}
