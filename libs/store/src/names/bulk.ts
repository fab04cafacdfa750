// A slot move, an import or a restore writes more rows than the readers of a change log could follow, and they need only the ids.
// So the connector leaves these rows out, and the same transaction writes their ids as one row of `bulk_ids`.
import type { Table } from '@dibs/contract';
import { ID_BYTES } from '@dibs/names';
import type { Database, Dialect, Statement } from '../drivers/database';
import { bulkIdsTable } from '../schema';
import { DATA, TABLES } from './columns';

/** The most rows in one statement. Even the longest then fit MySQL's default packet. */
export const BULK_ROWS = 1000;
/** What the column `route` says of such a row. It is computed from `copied`. */
export const BULK_ROUTE = 'bulk';
const COPIED_IN_BULK = 2;

/** A hole in a log that is older than this takes a full scan. */
const IDS_KEPT_US = 7 * 24 * 3600 * 1e6;
export const FORGET_INTERVAL_MS = 30_000;
const FORGET_PAGE = 1000;
const TEXT_LENGTH_MAX = 12_000;

/** What follows INSERT or REPLACE. It takes one value: a JSON array, with each row's id in hexadecimal and then its `DATA`. */
export function intoInBulk(sql: Dialect, table: Table, condition = 'TRUE'): string {
  const typed = ['hex', ...DATA].map(
    (column) => [column, /_us$|version/.test(column) ? 'BIGINT' : sql.text(TEXT_LENGTH_MAX)] as const,
  );
  return `INTO ${TABLES[table]} (id, ${DATA.join()}, copied) SELECT r.*, ${COPIED_IN_BULK}
    FROM (SELECT UNHEX(hex) AS id, ${DATA.join()} FROM (${sql.fromJson(typed)}) parsed) r WHERE ${condition}`;
}

/** What must commit with those rows. `hexIds` are their ids, one after another. */
export function announcing(sql: Dialect, table: Table, hexIds: string): Statement[] {
  if (table !== 'names' || !sql.isLogged) return [];
  const insert = `INSERT INTO bulk_ids (at_us, first_id, ids) VALUES (${sql.nowUs}, UNHEX(?), UNHEX(?))`;
  return [[insert, [hexIds.slice(0, 2 * ID_BYTES), hexIds]]];
}

/** The newest of the old rows stays, since the table counts as complete only from its oldest row on. */
export async function forgetOldBulkIds(db: Database): Promise<void> {
  const [old] = await db.query<{ atUs: number | null }>(
    `SELECT MAX(at_us) AS atUs FROM bulk_ids WHERE at_us < ${db.dialect.nowUs} - ${IDS_KEPT_US}`,
  );
  await db.run(`DELETE FROM bulk_ids WHERE at_us < ? ORDER BY at_us LIMIT ${FORGET_PAGE}`, [old?.atUs ?? 0]);
}

/** Debezium knows only the tables that it was following when they were made. MySQL logs this statement although it changes nothing. */
export async function showBulkIdsTable(db: Database): Promise<void> {
  for (const sql of bulkIdsTable(db.dialect)) await db.alter(sql);
}
