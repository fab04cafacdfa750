import { Unavailable } from '@dibs/registry';
import type { Position } from '../catalog/roster';
import type { Database } from '../drivers/database';
import { rangesOf } from '../slots/slot-map';

export const HEARTBEAT_INTERVAL_MS = 200;
/** With the time that raising it takes. */
const BEAT_GAP_US = 1250 * HEARTBEAT_INTERVAL_MS;

export interface Pulse {
  readonly beat: number;
  /** How long ago it was raised, by the shard's clock. */
  readonly ageMs: number;
  readonly nowUs: number;
}

/** A counter on a shard that rises by one at a time, so that readers of the log can tell what they have missed. */
export class Heartbeat {
  constructor(
    private readonly db: Database,
    private readonly registryId: string,
  ) {}

  async read(): Promise<Pulse> {
    const [row] = await this.db.query<{ beat: number; beat_at_us: number; now_us: number }>(
      `SELECT beat, beat_at_us, ${this.db.dialect.nowUs} AS now_us FROM heartbeat WHERE registry_id = ?`,
      [this.registryId],
    );
    if (!row) throw new Unavailable(`shard ${this.db.label} belongs to another registry`);
    return { beat: row.beat, ageMs: (row.now_us - row.beat_at_us) / 1000, nowUs: row.now_us };
  }

  /** The earliest time that the shard's clock has shown since that heartbeat. Counting beats finds it even after a failover to a slower clock. */
  async earliestSince({ beat, beatAtUs }: Pick<Position, 'beat' | 'beatAtUs'>): Promise<number> {
    const now = await this.read();
    return Math.max(0, Math.min(beatAtUs, now.nowUs - (now.beat - beat) * BEAT_GAP_US));
  }

  /** Any number of processes may call this: one of them wins each beat. */
  async raiseIfDue(): Promise<void> {
    const pulse = await this.read();
    // A clock that was set back must not silence the heartbeat.
    if (Math.abs(pulse.ageMs) >= HEARTBEAT_INTERVAL_MS * 0.9) await this.raiseFrom(pulse);
  }

  /**
   * Returns once a beat that began after this call has committed. MySQL writes a change to the binlog before SELECT can
   * see it. But commits become visible in binlog order, so after this call SELECT sees all that the binlog had before it.
   */
  async barrier(): Promise<void> {
    // The first round may lose to a beat that was already under way.
    await this.raiseFrom(await this.read());
    await this.raiseFrom(await this.read());
  }

  /** The slots are read after the previous beat was seen, so the list is never older than the beat says. */
  private async raiseFrom({ beat, nowUs }: Pulse): Promise<void> {
    const [open] = await this.db.query<{ slots: number[] | null }>(
      "SELECT JSON_ARRAYAGG(slot) AS slots FROM slots WHERE state = 'open'",
    );
    await this.db.run(
      'UPDATE heartbeat SET beat = beat + 1, beat_at_us = ?, open_slots = ? WHERE registry_id = ? AND beat = ?',
      [nowUs, JSON.stringify(rangesOf(open?.slots ?? [])), this.registryId, beat],
    );
  }
}
