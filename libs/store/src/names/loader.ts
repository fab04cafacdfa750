import type { Table } from '@dibs/contract';
import { idToHex, slotOf } from '@dibs/names';
import type { Row } from '@dibs/registry';
import type { Database } from '../drivers/database';
import type { Fence } from '../slots/fence';
import { announcing, BULK_ROWS, intoInBulk } from './bulk';
import { COLUMNS, contentOf, DATA, idIsAmong, TABLES } from './columns';
import { perTurn } from './per-turn';

const PLACES = DATA.map((column) => COLUMNS.indexOf(column));

/** Puts finished rows into one table of a shard, in bulk. */
export class Loader {
  private readonly batches = perTurn((rows: readonly Row[]) => this.loadAll(rows), BULK_ROWS);

  constructor(
    private readonly db: Database,
    private readonly fence: Fence,
    private readonly table: Table,
  ) {}

  /** False if it was there already. */
  load(row: Row): Promise<boolean> {
    return this.batches.load(row);
  }

  private async loadAll(rows: readonly Row[]): Promise<(boolean | Error)[]> {
    if (await this.insert(rows)) return rows.map(() => true);

    const stored = await this.db.query<{ hex: string; version: number }>(
      `SELECT LOWER(HEX(id)) AS hex, version FROM ${TABLES[this.table]} WHERE ${idIsAmong(rows.map(({ id }) => idToHex(id)))}`,
    );
    const { held } = await this.fence.heldSlots();
    const keys = new Set(stored.map(({ hex, version }) => this.keyOf(hex, version)));
    const fresh = new Set(
      rows.filter(
        ({ id, version }) =>
          held.has(slotOf(id)) && keys.size < keys.add(this.keyOf(idToHex(id), version)).size,
      ),
    );
    // A slot is frozen or has left, or a rival was faster. The router tries those rows again.
    const outcome = fresh.size === 0 || (await this.insert([...fresh])) || this.fence.refusal();
    return rows.map((row) => (fresh.has(row) ? outcome : !held.has(slotOf(row.id)) && this.fence.refusal()));
  }

  private keyOf(hex: string, version: number): string {
    return this.table === 'names' ? hex : `${hex} ${version}`;
  }

  /** All or none. In id order, which is fastest, and keeps two statements from waiting for each other. */
  private insert(rows: readonly Row[]): Promise<boolean> {
    const { db, table } = this;
    const values = rows
      .toSorted((a, b) => (a.id < b.id ? -1 : 1))
      .map((row) => {
        const all = [row.id, ...contentOf(row), row.createdAtUs, row.version];
        return [idToHex(row.id), ...PLACES.map((at) => all[at])];
      });
    const sql = `INSERT ${intoInBulk(db.dialect, table, this.fence.rowsSlotIs('open'))}`;
    return db.allOrNothing(
      [[sql, [JSON.stringify(values)], rows.length]],
      announcing(db.dialect, table, values.map(([hex]) => hex).join('')),
    );
  }
}
