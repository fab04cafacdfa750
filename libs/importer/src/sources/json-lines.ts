import { inBatches } from '../job';
import { parsed } from './flatten';
import { type Records, tableOfRecords } from './json';
import type { SourceOptions } from './options';
import { RECORD_LENGTH_MAX, type Table } from './table';
import { linesOf } from './text';

const BATCH_LINES = 500;
const BATCH_LENGTH = 64 * 1024;

/** Each line stands alone, so a damaged one costs only its own row. */
export function jsonLinesTable(text: AsyncIterable<string>, options: SourceOptions): Promise<Table> {
  let [line, blankLines] = [0, 0];
  async function* records(): Records {
    for await (const lines of inBatches(
      linesOf(text, RECORD_LENGTH_MAX),
      BATCH_LINES,
      ({ length }) => length / BATCH_LENGTH,
    )) {
      const batch = lines.flatMap((json, at) =>
        json.trim() ? { line: line + at + 1, value: parsed(json) } : [],
      );
      line += lines.length;
      blankLines += lines.length - batch.length;
      yield batch;
    }
  }
  return tableOfRecords('JSON Lines', records(), options, () => blankLines);
}
