import { randomBytes } from 'node:crypto';
import type { Position } from '../catalog/roster';
import type { Database } from '../drivers/database';
import { SCHEMA_VERSION } from '../schema';

export const CHECKPOINT_MS = 1000;
const LEASE_US = 5_000_000;

/**
 * A named reader's saved position in a shard's log, kept on that shard, and the right to move it.
 * Two holders at once would only repeat work, so the lease needs no fencing beyond its own row.
 */
export class Lease {
  /** It begins with the schema that this release knows, for `hasReaderBefore`. */
  private readonly holder = `${SCHEMA_VERSION}:${randomBytes(16).toString('hex')}`;

  constructor(
    private readonly db: Database,
    private readonly name: string,
  ) {}

  /** The saved position, if nobody else holds it. */
  async acquire(): Promise<Position | undefined> {
    const { nowUs } = this.db.dialect;
    await this.db.run(
      `INSERT IGNORE INTO log_readers (name, holder, lease_until_us, next_offset, beat, beat_at_us) VALUES (?, '', 0, 0, 0, 0)`,
      [this.name],
    );
    // A lease that ends too far ahead dates from before the clock was set back.
    const won = await this.db.run(
      `UPDATE log_readers SET holder = ?, lease_until_us = ${nowUs} + ${LEASE_US}
      WHERE name = ? AND (holder = ? OR lease_until_us NOT BETWEEN ${nowUs} AND ${nowUs} + 2 * ${LEASE_US})`,
      [this.holder, this.name, this.holder],
    );
    return won ? (await savedPositions(this.db)).get(this.name) : undefined;
  }

  /** Saves the position, and keeps the lease or gives it up. False if another reader has taken over. */
  async save({ offset, beat, beatAtUs }: Position, then: 'renew' | 'release'): Promise<boolean> {
    const until = then === 'renew' ? `${this.db.dialect.nowUs} + ${LEASE_US}` : '0';
    const saved = await this.db.run(
      `UPDATE log_readers SET lease_until_us = ${until}, next_offset = ?, beat = ?, beat_at_us = ? WHERE name = ? AND holder = ?`,
      [offset, beat, beatAtUs, this.name, this.holder],
    );
    return saved > 0;
  }
}

/** How far each reader was behind the shard when it last saved, or more if it is overdue. Null before its first heartbeat. */
export async function readerLagsMs(db: Database): Promise<Record<string, number | null>> {
  const readers = await db.query<{ name: string; lagUs: number; beat: number }>(
    `SELECT name, beat, GREATEST(lease_until_us - ${LEASE_US}, ${db.dialect.nowUs} - ${CHECKPOINT_MS * 1000}) - beat_at_us AS lagUs FROM log_readers`,
  );
  return Object.fromEntries(
    readers.map(({ name, beat, lagUs }) => [name, beat ? Math.max(0, Math.round(lagUs / 1000)) : null]),
  );
}

export async function savedPositions(db: Database): Promise<Map<string, Position>> {
  const readers = await db.query<Position & { name: string }>(
    'SELECT name, next_offset AS offset, beat, beat_at_us AS beatAtUs FROM log_readers',
  );
  return new Map(readers.map(({ name, ...position }) => [name, position]));
}

/** Whether the latest holder of some lease does not know this version of the schema. That shows which release runs. */
export async function hasReaderBefore(db: Database, version: number): Promise<boolean> {
  const leases = await db.query<{ holder: string }>("SELECT holder FROM log_readers WHERE holder <> ''");
  return leases.some(({ holder }) => Number(/^(\d+):/.exec(holder)?.[1] ?? 1) < version);
}
