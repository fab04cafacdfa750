import { type Row, VERSION_AGE_MAX_US } from '@dibs/registry';
import type { Database } from '../drivers/database';
import { rowColumns, selectRow } from './columns';

const PAGE = 5000;

/**
 * Every version of a name that may have committed after `sinceUs`, in pages. This reads the whole shard,
 * and is for recovering what its change log lost.
 */
export async function* writtenSince(db: Database, sinceUs: number): AsyncIterable<Row[]> {
  // History goes second: a row that is replaced during the first pass lands there.
  for (const table of ['username_index', 'name_history']) {
    let after: string | undefined = '';
    while (after !== undefined) {
      const [last]: { id: string }[] = await db.query(
        `SELECT HEX(n.id) AS id FROM ${table} n WHERE n.id > UNHEX(?) ORDER BY n.id LIMIT 1 OFFSET ${PAGE}`,
        [after],
      );
      const found = await db.query(
        `SELECT ${selectRow('n')} FROM ${table} n WHERE n.id > UNHEX(?) AND n.id <= UNHEX(?) AND n.version >= ?`,
        [after, last?.id ?? 'f'.repeat(32), sinceUs - 2 * VERSION_AGE_MAX_US],
      );
      yield found.map((columns) => rowColumns.parse(columns));
      after = last?.id;
    }
  }
}
