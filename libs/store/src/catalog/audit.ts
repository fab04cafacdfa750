import type { AuditEntry, AuditPage } from '@dibs/contract';
import { type Act, type AuditLog, type AuditQuery, isoTime } from '@dibs/registry';
import type { Database, Statement, Value } from '../drivers/database';

const PAGE = 200;
const COLUMNS = 'id, at_us, actor, is_done, is_restored, facts, owner_id, former_owner_id, personal';

interface Columns {
  id: string;
  at_us: number;
  actor: string;
  is_done: number;
  /** JSON, like `personal`, which is all that an erase takes out besides the owners. */
  facts: string;
  owner_id: string | null;
  former_owner_id: string | null;
  personal: string | null;
}

/** The audit log is on the first shard, which never leaves the registry. */
export class AuditTable implements AuditLog {
  constructor(private readonly db: Database) {}

  begin(id: string, act: Act): Promise<boolean> {
    return this.db.allOrNothing([this.insertOf(id, act, false)]);
  }

  async end(id: string, act: Act): Promise<void> {
    // A twin of this call may have withdrawn it.
    if ((await this.db.run('UPDATE audit SET is_done = 1 WHERE id = ?', [id])) === 0)
      await this.db.allOrNothing([this.insertOf(id, act, true)]);
  }

  async withdraw(id: string): Promise<void> {
    await this.db.run('DELETE FROM audit WHERE id = ? AND is_done = 0', [id]);
  }

  async page({ since, actor, after }: AuditQuery): Promise<AuditPage> {
    const [beforeUs = Number.MAX_SAFE_INTEGER, beforeId = ''] = after?.split('.') ?? [];
    const rows = await this.db.query<Columns>(
      `SELECT ${COLUMNS} FROM audit ${this.db.dialect.useIndex(actor === undefined ? 'audit_by_time' : 'audit_by_actor')}
      WHERE at_us BETWEEN ? AND ? AND (at_us < ? OR id < ?) ${actor === undefined ? '' : 'AND actor = ?'} ORDER BY at_us DESC, id DESC LIMIT ${PAGE + 1}`,
      [
        since ? Date.parse(since) * 1000 : 0,
        +beforeUs,
        +beforeUs,
        beforeId,
        ...(actor === undefined ? [] : [actor]),
      ],
    );
    const last = rows.length > PAGE ? rows[PAGE - 1] : undefined;
    return { entries: rows.slice(0, PAGE).map(entryOf), next: last && `${last.at_us}.${last.id}` };
  }

  async restore(entries: readonly AuditEntry[]): Promise<void> {
    const values = entries.flatMap(({ id, at, outcome, ...act }) => [
      id,
      Date.parse(at) * 1000,
      ...contentOf(act, outcome === 'done', true),
    ]);
    await this.db.run(
      `REPLACE INTO audit (${COLUMNS}) VALUES ${entries.map(() => '(?, ?, ?, ?, ?, ?, ?, ?, ?)').join()}`,
      values,
    );
  }

  async forgetRestored(): Promise<void> {
    await this.db.run('DELETE FROM audit WHERE is_restored = 1');
  }

  private insertOf(id: string, act: Act, isDone: boolean): Statement {
    return [
      `INSERT INTO audit (${COLUMNS}) VALUES (?, ${this.db.dialect.nowUs}, ?, ?, ?, ?, ?, ?, ?)`,
      [id, ...contentOf(act, isDone, false)],
    ];
  }
}

/** Who did what, and when, stays. */
export async function eraseFromAudit(db: Database, ownerId: string): Promise<void> {
  for (const column of ['owner_id', 'former_owner_id'])
    await db.run(
      `UPDATE audit SET owner_id = NULL, former_owner_id = NULL, personal = NULL WHERE ${column} = ?`,
      [ownerId],
    );
}

function contentOf(act: Act, isDone: boolean, isRestored: boolean): Value[] {
  const { actor, key, action, nameId, ownerId, formerOwnerId, username, to, detail, reason } = act;
  const [facts, personal] = [
    JSON.stringify({ key, action, nameId }),
    JSON.stringify({ username, to, detail, reason }),
  ];
  return [actor, Number(isDone), Number(isRestored), facts, ownerId ?? null, formerOwnerId ?? null, personal];
}

function entryOf({
  id,
  at_us,
  actor,
  is_done,
  facts,
  owner_id,
  former_owner_id,
  personal,
}: Columns): AuditEntry {
  return {
    id,
    at: isoTime(at_us),
    actor,
    ...(JSON.parse(facts) as Pick<AuditEntry, 'key' | 'action' | 'nameId'>),
    outcome: is_done ? 'done' : 'unknown',
    ownerId: owner_id ?? undefined,
    formerOwnerId: former_owner_id ?? undefined,
    ...(JSON.parse(personal ?? '{}') as object),
  };
}
