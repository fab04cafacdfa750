// What a shard has written since a moment, at the cost of those changes alone.
import { idFromHex, type PackedIds, packIds } from '@dibs/names';
import { type Row, VERSION_AGE_MAX_US } from '@dibs/registry';
import type { Database } from '../drivers/database';
import { DUE, idIsAmong, packedIdsOf, rowColumns, selectRow, TABLES } from './columns';

const PAGE = 2000;
const BULK_PAGE = 50;
/** A version is chosen up to 30 s before its commit, and a clock may be set back by as much again. */
const MARGIN_US = 2 * VERSION_AGE_MAX_US;

export interface Change {
  /** In hexadecimal. */
  readonly id: string;
  readonly version: number;
}

/** The names that may have changed after `sinceUs`, oldest first. One that changes meanwhile moves ahead, and is not missed. */
export async function* changedSince(
  db: Database,
  sinceUs: number,
  condition = 'TRUE',
): AsyncIterable<Change[]> {
  for (let last: Change | undefined = { id: '', version: sinceUs - MARGIN_US }; last;) {
    const { id, version } = last;
    const parts = Object.entries(DUE).map(
      ([
        name,
        isDue,
      ]) => `SELECT * FROM (SELECT id, version FROM username_index ${db.dialect.useIndex('names_by_change')}
        WHERE ${isDue} AND version >= ${version} AND (version > ${version} OR id > x'${id}') AND ${condition}
        ORDER BY version, id LIMIT ${PAGE}) ${name}`,
    );
    const page: Change[] = await db.query(
      `SELECT HEX(c.id) AS id, version FROM (${parts.join(' UNION ALL ')}) c ORDER BY version, c.id LIMIT ${PAGE}`,
    );
    if (page.length > 0) yield page;
    last = page[PAGE - 1];
  }
}

/** Every version of a name that may have committed after `sinceUs`. Copies keep their old versions, and are mostly not among them. */
export async function* writtenSince(db: Database, sinceUs: number): AsyncIterable<Row[]> {
  for await (const changes of changedSince(db, sinceUs)) {
    // History goes second: a row that is replaced in between lands there.
    for (const table of [TABLES.names, TABLES.history]) {
      const found = await db.query(
        `SELECT ${selectRow('n')} FROM ${table} n WHERE ${idIsAmong(changes.map(({ id }) => id))} AND version >= ${sinceUs - MARGIN_US}`,
      );
      if (found.length > 0) yield found.map((columns) => rowColumns.parse(columns));
    }
  }
}

/** The ids of those names, and of the copies too. Undefined if the shard no longer knows them all. */
export async function idsWrittenSince(
  db: Database,
  sinceUs: number,
): Promise<AsyncIterable<PackedIds> | undefined> {
  const fromUs = Math.max(0, sinceUs - MARGIN_US);
  const isKnown = (await db.query(`SELECT 1 FROM bulk_ids WHERE at_us <= ${fromUs} LIMIT 1`)).length > 0;
  async function* pages(): AsyncIterable<PackedIds> {
    for await (const changes of changedSince(db, sinceUs))
      yield packIds(changes.map(({ id }) => idFromHex(id)));
    yield* bulkIdsSince(db, fromUs);
  }
  return isKnown ? pages() : undefined;
}

async function* bulkIdsSince(db: Database, fromUs: number): AsyncIterable<PackedIds> {
  for (let last: { atUs: number; first: string } | undefined = { atUs: fromUs, first: '' }; last;) {
    const page: { atUs: number; first: string; ids: Uint8Array }[] = await db.query(
      `SELECT at_us AS atUs, HEX(first_id) AS first, ids FROM bulk_ids
      WHERE at_us > ${last.atUs} OR (at_us = ${last.atUs} AND first_id > x'${last.first}') ORDER BY at_us, first_id LIMIT ${BULK_PAGE}`,
    );
    for (const { ids } of page) yield packedIdsOf(ids);
    last = page[BULK_PAGE - 1];
  }
}
