// Rows go from one shard to another as JSON that the servers make and read. This process never parses it, and so can
// serve every pair of shards at once.
import type { Table } from '@dibs/contract';
import type { Database } from '../drivers/database';
import { announcing, BULK_ROWS, intoInBulk } from '../names/bulk';
import { DATA, TABLES } from '../names/columns';
import { idIsIn, type SlotState } from '../slots/fence';
import type { StampedSlots } from './stamped-slots';

const DELETE_PAGE = 5000;

/** Told of each page of work, and may wait. */
export type Pace = (rows: number) => Promise<unknown>;

export interface Page {
  readonly table: Table;
  readonly count: number;
  readonly json: string;
  readonly hexIds: string;
  /** The ids that this page of names stands for. Together the pages leave none out. */
  readonly range: string;
}

/** The last page may be empty. */
export async function* pagesOf(
  { shard: { db } }: StampedSlots,
  table: Table,
  condition: string,
): AsyncIterable<Page> {
  const order = table === 'names' ? 'id' : 'id, version';
  for (let after: string | undefined = 'TRUE'; after;) {
    const page = await pageOf(db, TABLES[table], `(${condition}) AND ${after} ORDER BY ${order}`);
    const [id, version]: string[] = page.count === BULK_ROWS ? page.last.split(' ') : [];
    yield { ...page, table, range: `(${condition}) AND ${after} ${id ? `AND id <= x'${id}'` : ''}` };
    const more = table === 'history' ? `OR (id = x'${id}' AND version > ${Number(version)})` : '';
    after = id && `(id > x'${id}' ${more})`;
  }
}

type Packed = Omit<Page, 'table' | 'range'> & { readonly last: string };

async function pageOf(db: Database, table: string, rows: string): Promise<Packed> {
  const [page] = await db.query<Packed>(
    `SELECT COUNT(*) AS count, CAST(JSON_ARRAYAGG(JSON_ARRAY(HEX(id), ${DATA.join()})) AS CHAR) AS json,
      HEX(${db.dialect.packedIds}) AS hexIds, MAX(CONCAT(HEX(id), ' ', LPAD(version, 20, '0'))) AS last
    FROM (SELECT id, ${DATA.join()} FROM ${table} WHERE ${rows} LIMIT ${BULK_ROWS}) page`,
  );
  return page as Packed;
}

/** The ids go through the target's log, so that its heartbeats vouch for them. */
export async function writePage(target: StampedSlots, { table, count, json, hexIds }: Page): Promise<void> {
  const { dialect } = target.shard.db;
  if (count > 0)
    await target.while(
      ['copying', 'ready'],
      [`REPLACE ${intoInBulk(dialect, table)}`, [json]],
      ...announcing(dialect, table, hexIds),
    );
}

/** Deletes a shard's rows in slots that it does not hold. */
export async function empty(side: StampedSlots, state: SlotState, pace: Pace): Promise<void> {
  for (const table of Object.values(TABLES)) {
    // Going back to the start each time would step over all the deleted rows again.
    for (let from: string | undefined = ''; from !== undefined;) {
      const rows: string = `FROM ${table} t WHERE ${idIsIn(side.slots)} AND id >= x'${from}'`;
      const [last]: { hex: string }[] = await side.shard.db.query(
        `SELECT HEX(id) AS hex ${rows} ORDER BY id LIMIT 1 OFFSET ${DELETE_PAGE}`,
      );
      await side.while([state], [`DELETE ${rows} ${last ? `AND id <= x'${last.hex}'` : ''}`]);
      if (last) await pace(0);
      from = last?.hex;
    }
  }
}
