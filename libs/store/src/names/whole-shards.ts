import type { RestoreTarget } from '@dibs/registry';
import type { Catalog } from '../catalog/catalog';
import type { Database } from '../drivers/database';
import { Fence, passOf } from '../slots/fence';
import { TABLES } from './columns';
import type { ShardedStore } from './sharded-store';

const DELETE_PAGE = 5000;

/** The statements behind a restore's beginning and its abort. */
export class WholeShards implements RestoreTarget {
  constructor(
    private readonly store: ShardedStore,
    private readonly catalog: Catalog,
  ) {}

  async admit(salt: string): Promise<void> {
    const pass = passOf({ ...this.catalog, salt });
    await Promise.all(
      this.store.databases.map((db) => db.run('UPDATE slots SET pass = ? WHERE pass <> ?', [pass, pass])),
    );
  }

  async isEmpty(): Promise<boolean> {
    const found = await Promise.all(
      this.store.databases.flatMap((db) =>
        Object.values(TABLES).map((table) => db.query(`SELECT 1 FROM ${table} LIMIT 1`)),
      ),
    );
    return found.flat().length === 0;
  }

  async deleteSome(): Promise<void> {
    await Promise.all(this.store.databases.map((db) => this.deletePage(db)));
  }

  /** Through the fence, so that a slow call deletes nothing once the registry is in use again. */
  private async deletePage(db: Database): Promise<void> {
    const isOurs = new Fence(db, this.catalog).rowsSlotIs(
      'absent',
      'copying',
      'ready',
      'open',
      'frozen',
      'moved',
    );
    let isLastPage = true;
    for (const table of Object.values(TABLES)) {
      const [last] = await db.query<{ id: string }>(
        `SELECT HEX(t.id) AS id FROM ${table} t ORDER BY t.id LIMIT 1 OFFSET ${DELETE_PAGE}`,
      );
      await db.run(`DELETE FROM ${table} WHERE id <= UNHEX(?) AND ${isOurs}`, [last?.id ?? 'f'.repeat(32)]);
      isLastPage &&= !last;
    }
    if (isLastPage) await db.purge?.();
  }
}
