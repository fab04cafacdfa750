import { VERSION_AGE_MAX_US } from '@dibs/registry';
import type { Value } from '../drivers/database';
import { COLUMNS, TABLES } from '../names/columns';
import { idIsIn, type SlotState } from '../slots/fence';
import type { StampedSlots } from './stamped-slots';

const PAGE = 500;
const DELETE_PAGE = 5000;
const DATA = COLUMNS.filter((column) => column !== 'id' && column !== 'copied');

type Stored = Record<string, Value> & { id: string; version: number };

export interface SlotSum {
  readonly slot: number;
  readonly names: number;
  readonly checksum: string;
}

/** Deletes a shard's rows in slots that it does not hold. */
export async function empty(side: StampedSlots, state: SlotState): Promise<void> {
  for (const table of Object.values(TABLES)) {
    const rows = `FROM ${table} WHERE ${idIsIn(side.slots)}`;
    while ((await side.shard.db.query(`SELECT 1 ${rows} LIMIT 1`)).length > 0)
      await side.while([state], [`DELETE ${rows} ORDER BY id LIMIT ${DELETE_PAGE}`]);
  }
}

/** A count and an order-free digest of each slot's rows and history, made by the shard itself. */
export async function sumsOf({ shard: { db }, slots }: StampedSlots): Promise<SlotSum[]> {
  const digests = (table: string, names: number): string =>
    `SELECT ${db.dialect.slotOfId} AS slot, ${names} AS names,
      CAST(CONV(LEFT(SHA2(JSON_ARRAY(${names}, HEX(id), ${DATA.join()}), 256), 16), 16, 10) AS UNSIGNED) AS digest
    FROM ${table} WHERE ${idIsIn(slots)}`;
  return db.query(
    `SELECT slot, CAST(SUM(names) AS SIGNED) AS names, HEX(BIT_XOR(digest)) AS checksum
    FROM (${digests(TABLES.names, 1)} UNION ALL ${digests(TABLES.history, 0)}) digests GROUP BY slot ORDER BY slot`,
  );
}

/** Copies slots while they are written to, and later what changed meanwhile. */
export class Copy {
  /** The versions that were copied of rows that are new enough to be listed again. */
  private readonly recent = new Map<string, number>();
  private sinceUs = 0;

  constructor(
    private readonly source: StampedSlots,
    private readonly target: StampedSlots,
  ) {}

  /** `pace` is told of each page, and may wait. */
  async all(pace: (rows: number) => Promise<void>): Promise<void> {
    this.sinceUs = (await this.source.shard.heartbeat.read()).nowUs - VERSION_AGE_MAX_US;
    await this.where(idIsIn(this.source.slots), pace);
  }

  async changes(): Promise<void> {
    const listed = await this.source.shard.db.query<Stored>(
      `SELECT HEX(id) AS id, version FROM ${TABLES.names} WHERE ${idIsIn(this.source.slots)} AND version >= ${this.sinceUs}`,
    );
    const changed = listed.filter(({ id, version }) => this.recent.get(id) !== version);
    if (changed.length > 0) await this.where(`id IN (${changed.map(({ id }) => `x'${id}'`).join()})`);
  }

  private async where(condition: string, pace?: (rows: number) => Promise<void>): Promise<void> {
    // History goes second: a row that is replaced in between is then a change.
    for (const table of [TABLES.names, TABLES.history]) {
      const order = table === TABLES.names ? 't.id' : 't.id, t.version';
      for (let after = ''; ;) {
        const rows = await this.source.shard.db.query<Stored>(
          `SELECT HEX(t.id) AS id, ${DATA.join()} FROM ${table} t WHERE ${condition} ${after} ORDER BY ${order} LIMIT ${PAGE}`,
        );
        const last = rows.at(-1);
        if (!last) break;
        await this.write(table, rows);
        await pace?.(rows.length);
        if (rows.length < PAGE) break;
        after = `AND t.id >= x'${last.id}' AND (t.id > x'${last.id}' OR version > ${last.version})`;
      }
    }
  }

  /** The rows go through the target's binlog, so its heartbeats vouch for them; the flag keeps them from making events. */
  private async write(table: string, rows: readonly Stored[]): Promise<void> {
    const one = `(UNHEX(?), ${DATA.map(() => '?').join()}, 1)`;
    await this.target.while(
      ['copying'],
      [
        `REPLACE INTO ${table} (id, ${DATA.join()}, copied) VALUES ${rows.map(() => one).join()}`,
        rows.flatMap((row) => [row.id, ...DATA.map((column) => row[column] ?? null)]),
      ],
    );
    if (table !== TABLES.names) return;
    for (const { id, version } of rows) if (version >= this.sinceUs) this.recent.set(id, version);
  }
}
