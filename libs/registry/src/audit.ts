// An entry is written before its action begins, so no action can stand without one. It is taken back only if the action
// is known to have changed nothing.
import { randomUUID } from 'node:crypto';
import type { AuditEntry, AuditPage } from '@dibs/contract';
import { digestOf } from './request';

/** Work that comes in many calls gets an entry this often. */
const SPELL_MS = 600_000;

export type Act = Omit<AuditEntry, 'id' | 'at' | 'outcome'> & {
  /** The same for each repeat of one call, which then has one entry. */
  readonly id?: string | undefined;
};

export interface AuditQuery {
  readonly since?: string | undefined;
  readonly actor?: string | undefined;
  readonly after?: string | undefined;
}

export interface AuditLog {
  /** False if there is an entry with this id already. */
  begin(id: string, act: Act): Promise<boolean>;
  end(id: string, act: Act): Promise<void>;
  /** Unless it has ended. */
  withdraw(id: string): Promise<void>;
  page(query: AuditQuery): Promise<AuditPage>;
  /** An export's entries, as they are. */
  restore(entries: readonly AuditEntry[]): Promise<void>;
  forgetRestored(): Promise<void>;
}

export class Audit {
  /** When each key's current spell of an action ends. */
  private readonly spells = new Map<string, number>();

  constructor(readonly log: AuditLog) {}

  /** `isRefusal` says whether an error of `work` means that it changed nothing. */
  async record<T>(
    act: Act,
    work: () => Promise<T>,
    isRefusal: (error: unknown) => boolean = () => false,
  ): Promise<T> {
    const id = act.id ?? randomUUID();
    const isNew = await this.log.begin(id, act);
    // If either of these fails, the entry stays unknown, which is true enough.
    const result = await work().catch(async (error: unknown) => {
      if (isNew && isRefusal(error)) await this.log.withdraw(id).catch(() => undefined);
      throw error;
    });
    await this.log.end(id, act).catch(() => undefined);
    return result;
  }

  /** For one of an action's many calls, such as an import's batch. */
  async recordSpell<T>(act: Act, work: () => Promise<T>): Promise<T> {
    if ((this.spells.get(`${act.key ?? ''} ${act.action}`) ?? 0) > performance.now()) return work();
    // Calls that come at once share an entry.
    const id = digestOf(act.key, act.action, Math.floor(Date.now() / SPELL_MS));
    const result = await this.record({ ...act, id }, work);
    this.beginSpell(act);
    return result;
  }

  /** When an entry that has just been written stands for the calls that follow. */
  beginSpell({ key = '', action }: Pick<Act, 'key' | 'action'>): void {
    this.spells.set(`${key} ${action}`, performance.now() + SPELL_MS);
  }
}
