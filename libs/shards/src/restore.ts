import { newSalt } from '@dibs/names';
import { type ExportKey, type Mode, type Restoring, Unavailable } from '@dibs/registry';
import { TABLES } from './columns';
import type { Database } from './database';
import { Fence, passOf } from './fence';
import type { ModeState, Storage } from './storage';

const DELETE_PAGE = 5000;

type Beginning = Awaited<ReturnType<Restoring['begin']>>;

const isLoading = ({ mode, exportId, nextSalt }: ModeState, key: ExportKey): boolean =>
  mode === 'restoring' && exportId === key.exportId && nextSalt === undefined;

/** The life of a restore. A registry is empty when one begins, so until it finishes every row is the export's. */
export class Restore implements Restoring {
  readonly salt: string;

  constructor(private readonly storage: Storage) {
    this.salt = storage.catalog.salt;
  }

  async begin(key: ExportKey): Promise<Beginning> {
    const { mode } = this.storage;
    const { exportId } = key;
    const isEmpty = await this.isEmpty();
    let before: ModeState | undefined;
    const beginning = await mode.change<Beginning>((now, sinceUs) => {
      const isSame = exportId !== undefined && now.exportId === exportId;
      if (now.mode === 'restoring')
        return [isLoading(now, key) && (isSame || isEmpty) ? 'begun' : 'unfinished'];
      if (!isEmpty) return [isSame ? 'restored' : 'not_empty'];
      before = now;
      return ['begun', { mode: 'restoring', sinceUs, exportId }];
    });
    if (beginning !== 'begun' || (await this.useSalt(key.salt))) return beginning;
    // A signup was faster.
    await mode.change((_, sinceUs) => [undefined, before ?? { mode: 'normal', sinceUs }]);
    return 'not_empty';
  }

  async isLoading(key: ExportKey): Promise<boolean> {
    if (!isLoading(await this.storage.mode.read(), key)) return false;
    if (key.salt !== this.salt) throw new Unavailable("this node does not have the export's salt yet");
    return true;
  }

  finish(key: ExportKey, mode: Exclude<Mode, 'restoring'>): Promise<boolean> {
    const { exportId } = key;
    return this.storage.mode.change((now, sinceUs) =>
      isLoading(now, key)
        ? [true, { mode, sinceUs, exportId }]
        : [now.mode !== 'restoring' && now.exportId === exportId],
    );
  }

  /** The registry ends with a new salt, which shuts out rows that are still on their way. */
  async abort(): Promise<boolean> {
    const { mode, store } = this.storage;
    const nextSalt = await mode.change<string | undefined>((now) => {
      if (now.mode !== 'restoring' || now.nextSalt) return [now.nextSalt];
      const salt = newSalt();
      return [salt, { ...now, nextSalt: salt }];
    });
    if (nextSalt === undefined) return true;
    if (nextSalt === this.salt) {
      return mode.change((now, sinceUs) =>
        now.nextSalt === nextSalt ? [true, { mode: 'normal', sinceUs }] : [false],
      );
    }
    if (this.salt !== (await this.currentSalt()))
      throw new Unavailable('this node does not have the new salt yet');
    // A call that died while it changed the salt may have left the fences at the new one.
    await this.admit(this.salt);
    await Promise.all(store.databases.map((db) => this.deletePage(db)));
    if (await this.isEmpty()) await this.useSalt(nextSalt);
    return false;
  }

  /** False if the registry has names under another salt. Every process restarts once it sees the new one. */
  private async useSalt(salt: string): Promise<boolean> {
    const ownSalt = await this.currentSalt();
    // This shuts out every writer with the old salt. One may have been faster.
    await this.admit(salt);
    if (salt === ownSalt) return true;
    if (await this.isEmpty()) return this.storage.restoredSalt.change(() => [true, salt]);
    await this.admit(ownSalt);
    return false;
  }

  private async currentSalt(): Promise<string> {
    return (await this.storage.restoredSalt.read()) ?? this.salt;
  }

  private async admit(salt: string): Promise<void> {
    const pass = passOf({ ...this.storage.catalog, salt });
    await Promise.all(
      this.storage.store.databases.map((db) =>
        db.run('UPDATE slots SET pass = ? WHERE pass <> ?', [pass, pass]),
      ),
    );
  }

  private async isEmpty(): Promise<boolean> {
    const found = await Promise.all(
      this.storage.store.databases.flatMap((db) =>
        Object.values(TABLES).map((table) => db.query(`SELECT 1 FROM ${table} LIMIT 1`)),
      ),
    );
    return found.flat().length === 0;
  }

  /** Through the fence, so that a slow call deletes nothing once the registry is in use again. */
  private async deletePage(db: Database): Promise<void> {
    const isOurs = new Fence(db, this.storage.catalog).rowsSlotIs(
      'absent',
      'copying',
      'ready',
      'open',
      'frozen',
      'moved',
    );
    for (const table of Object.values(TABLES)) {
      const [last] = await db.query<{ id: string }>(
        `SELECT HEX(t.id) AS id FROM ${table} t ORDER BY t.id LIMIT 1 OFFSET ${DELETE_PAGE}`,
      );
      await db.run(`DELETE FROM ${table} WHERE id <= UNHEX(?) AND ${isOurs}`, [last?.id ?? 'f'.repeat(32)]);
    }
    await db.purge?.();
  }
}
