import type { ExportKey, InputOf } from '@dibs/contract';
import { newSalt } from '@dibs/names';
import type { Ledger } from '../ledger';
import type { NamedKeys } from '../named-keys';
import type { PhaseState } from '../phase';
import type { Storage } from '../storage';
import { Unavailable } from '../store';
import type { WordRules } from '../word-rules';
import { rowOfExported } from './exported';

/**
 * `begun` also when it takes up a restore of the same export, and `restored` if that has finished. `unfinished` means
 * that a restore of another export has not.
 */
type Beginning = 'begun' | 'restored' | 'not_empty' | 'unfinished' | 'other_key';

const isLoading = ({ mode, exportId, nextSalt }: PhaseState, key: ExportKey): boolean =>
  mode === 'restoring' && exportId === key.exportId && nextSalt === undefined;

/** The life of a restore. A registry is empty when one begins, so until it finishes every row is the export's. */
export class Restore {
  constructor(
    private readonly storage: Storage,
    private readonly ledger: Ledger,
    private readonly wordRules: WordRules,
    private readonly namedKeys: NamedKeys,
  ) {}

  async begin({ keyVersion, ...key }: InputOf<'POST /v1/admin/restore/begin'>['body']): Promise<Beginning> {
    if (keyVersion !== this.storage.keyVersion) return 'other_key';
    const { phase } = this.storage;
    const { exportId } = key;
    const isEmpty = await this.storage.restoreTarget.isEmpty();
    let before: PhaseState | undefined;
    const beginning = await phase.change<Beginning>((now, sinceUs) => {
      const isSame = exportId !== undefined && now.exportId === exportId;
      if (now.mode === 'restoring')
        return [isLoading(now, key) && (isSame || isEmpty) ? 'begun' : 'unfinished'];
      if (!isEmpty) return [isSame ? 'restored' : 'not_empty'];
      before = now;
      return ['begun', { mode: 'restoring', sinceUs, exportId }];
    });
    if (beginning !== 'begun' || (await this.useSalt(key.salt))) return beginning;
    // A signup was faster.
    await phase.change((_, sinceUs) => [undefined, before ?? { mode: 'normal', sinceUs }]);
    return 'not_empty';
  }

  /** Returns how many of the rows were new, or undefined unless this export is being restored. */
  async load({
    rows,
    rules,
    audit,
    ...key
  }: InputOf<'POST /v1/admin/restore/rows'>['body']): Promise<number | undefined> {
    await this.storage.pace();
    if (!isLoading(await this.storage.phase.read(), key)) return undefined;
    if (key.salt !== this.storage.salt)
      throw new Unavailable("this node does not have the export's salt yet");
    if (rules.length > 0) await this.wordRules.restore(rules);
    if (audit.length > 0) await this.storage.audit.restore(audit);
    const stored = rows.map(({ table, row }) => this.ledger.load(table, rowOfExported(row)));
    return (await Promise.all(stored)).filter(Boolean).length;
  }

  /** False unless this export was being restored. */
  async finish({
    migrating,
    keys,
    ...last
  }: InputOf<'POST /v1/admin/restore/finish'>['body']): Promise<boolean> {
    const { exportId } = last;
    // The keys come last, so that a restore which is aborted leaves none.
    if ((await this.load({ ...last, rows: [], audit: [] })) !== undefined) await this.namedKeys.restore(keys);
    return this.end((now, sinceUs) =>
      isLoading(now, last)
        ? [true, { mode: migrating ? 'migrating' : 'normal', sinceUs, exportId }]
        : [now.mode !== 'restoring' && now.exportId === exportId],
    );
  }

  /** Does a part, and returns true once none is left. It ends with a new salt, which shuts out rows still on their way. */
  async abort(): Promise<boolean> {
    const { phase } = this.storage;
    const nextSalt = await phase.change<string | undefined>((now) => {
      if (now.mode !== 'restoring' || now.nextSalt) return [now.nextSalt];
      const salt = newSalt();
      return [salt, { ...now, nextSalt: salt }];
    });
    if (nextSalt === undefined) return true;
    if (nextSalt === this.storage.salt) {
      await this.storage.audit.forgetRestored();
      return this.end((now, sinceUs) =>
        now.nextSalt === nextSalt ? [true, { mode: 'normal', sinceUs }] : [false],
      );
    }
    if (this.storage.salt !== (await this.currentSalt()))
      throw new Unavailable('this node does not have the new salt yet');
    // A call that died while it changed the salt may have left the fences at the new one.
    await this.storage.restoreTarget.admit(this.storage.salt);
    await this.storage.restoreTarget.deleteSome();
    if (await this.storage.restoreTarget.isEmpty()) await this.useSalt(nextSalt);
    return false;
  }

  private async end(edit: (now: PhaseState, nowUs: number) => [boolean, PhaseState?]): Promise<boolean> {
    const hasEnded = await this.storage.phase.change(edit);
    if (hasEnded) await this.storage.untilFollowed();
    return hasEnded;
  }

  /** False if the registry has names under another salt. Every process restarts once it sees the new one. */
  private async useSalt(salt: string): Promise<boolean> {
    const ownSalt = await this.currentSalt();
    // This shuts out every writer with the old salt. One may have been faster.
    await this.storage.restoreTarget.admit(salt);
    if (salt === ownSalt) return true;
    if (await this.storage.restoreTarget.isEmpty())
      return this.storage.restoredSalt.change(() => [true, salt]);
    await this.storage.restoreTarget.admit(ownSalt);
    return false;
  }

  private async currentSalt(): Promise<string> {
    return (await this.storage.restoredSalt.read()) ?? this.storage.salt;
  }
}
