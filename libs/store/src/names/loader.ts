import type { Table } from '@dibs/contract';
import { idToHex, slotOf } from '@dibs/names';
import { type NewRow, type Row, VERSION_AGE_MAX_US } from '@dibs/registry';
import { type Database, timeOn } from '../drivers/database';
import type { Fence } from '../slots/fence';
import { rangesOf } from '../slots/slot-map';
import { announcing, BULK_ROWS, intoInBulk } from './bulk';
import { COLUMNS, contentOf, DATA, idIsAmong, TABLES } from './columns';
import { perTurn } from './per-turn';

const PLACES = DATA.map((column) => COLUMNS.indexOf(column));

/** The shard's time stands in for what it lacks. */
type Given = NewRow & { readonly version?: number };

/** Puts rows into one table of a shard, in bulk. */
export class Loader {
  private readonly batches = perTurn((rows: readonly Given[]) => this.loadAll(rows), BULK_ROWS);

  constructor(
    private readonly db: Database,
    private readonly fence: Fence,
    private readonly table: Table,
  ) {}

  /** The row as it was stored, or undefined if there was one already. */
  load(row: Given): Promise<Row | undefined> {
    return this.batches.load(row);
  }

  private async loadAll(given: readonly Given[]): Promise<(Row | undefined | Error)[]> {
    const nowUs = await timeOn(this.db);
    const rows = given.map((row): Row => ({
      ...row,
      createdAtUs: row.createdAtUs ?? nowUs,
      version: row.version ?? nowUs,
      copied: true,
    }));
    if (await this.insert(rows, nowUs)) return rows;

    const { held } = await this.fence.heldSlots();
    const fresh = await this.newAmong(rows.filter(({ id }) => held.has(slotOf(id))));
    // If this fails too, a slot is frozen or a rival was faster. A refusal makes the router try that row again.
    const isStored = fresh.size === 0 || (await this.insert([...fresh], nowUs));
    return rows.map((row) => {
      if (fresh.has(row)) return isStored ? row : this.fence.refusal();
      return held.has(slotOf(row.id)) ? undefined : this.fence.refusal();
    });
  }

  /** Of two with one key, only the first. */
  private async newAmong(rows: readonly Row[]): Promise<Set<Row>> {
    const keyOf = (hex: string, version: number): string =>
      this.table === 'names' ? hex : `${hex} ${version}`;
    const stored = await this.db.query<{ hex: string; version: number }>(
      `SELECT LOWER(HEX(id)) AS hex, version FROM ${TABLES[this.table]} WHERE ${idIsAmong(rows.map(({ id }) => idToHex(id)))}`,
    );
    const byKey = new Map(rows.toReversed().map((row) => [keyOf(idToHex(row.id), row.version), row]));
    for (const { hex, version } of stored) byKey.delete(keyOf(hex, version));
    return new Set(byKey.values());
  }

  /** All or none. In id order, which is fastest, and keeps two statements from waiting for each other. */
  private insert(rows: readonly Row[], nowUs: number): Promise<boolean> {
    const { db, table } = this;
    const values = rows
      .toSorted((a, b) => (a.id < b.id ? -1 : 1))
      .map((row) => {
        const all = [row.id, ...contentOf(row), row.createdAtUs, row.version];
        return [idToHex(row.id), ...PLACES.map((at) => all[at])];
      });
    const condition = `${db.dialect.nowUs} < ? AND ${this.fence.allAreOpen(rangesOf(rows.map(({ id }) => slotOf(id))))}`;
    return db.allOrNothing(
      [
        [
          `INSERT ${intoInBulk(db.dialect, table, condition)}`,
          [JSON.stringify(values), nowUs + VERSION_AGE_MAX_US],
          rows.length,
        ],
      ],
      announcing(db.dialect, table, values.map(([hex]) => hex).join('')),
    );
  }
}
