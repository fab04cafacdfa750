import type { ClusterShard } from '../cluster';
import type { Statement } from '../drivers/database';
import { slotIsIn, type SlotState } from '../slots/fence';
import { type SlotRanges, slotsIn } from '../slots/slot-map';

/** Another run has taken over, or the slots were reopened. Nothing was changed. */
export class Overtaken extends Error {
  constructor() {
    super('another run has taken over');
  }
}

/** Some slots of one shard, for one reshard run. Each statement needs that run's fencing token to be on them still. */
export class StampedSlots {
  constructor(
    readonly shard: ClusterShard,
    readonly slots: SlotRanges,
    private readonly run: number,
  ) {}

  /** Writes this run's higher fencing token to every slot, so that an older run's statements fail. */
  static async stamp({ db }: ClusterShard, run: number): Promise<void> {
    await db.run('UPDATE slots SET run = ? WHERE run < ?', [run, run]);
  }

  /** All the slots change, or none does. `then` commits with them. */
  async change(
    from: readonly SlotState[],
    to: SlotState,
    { handover, peer, then }: { handover?: string; peer?: number; then?: Statement[] } = {},
  ): Promise<void> {
    const set = `state = '${to}', handover = ?, peer = ?, changed_at_us = ${this.shard.db.dialect.nowUs}`;
    await this.commit(set, [handover ?? null, peer ?? null], from, then);
  }

  /** Runs the statements in one transaction, with the slots in one of these states. */
  while(states: readonly SlotState[], ...statements: Statement[]): Promise<void> {
    return this.commit(`changed_at_us = ${this.shard.db.dialect.nowUs}`, [], states, statements);
  }

  private async commit(
    set: string,
    values: (string | number | null)[],
    states: readonly SlotState[],
    then?: Statement[],
  ): Promise<void> {
    const sql = `UPDATE slots SET ${set} WHERE ${slotIsIn(this.slots)} AND run = ${this.run} AND state IN ('${states.join("', '")}')`;
    const guard: Statement = [sql, values.length > 0 ? values : undefined, slotsIn(this.slots).length];
    if (!(await this.shard.db.allOrNothing([guard], then))) throw new Overtaken();
  }
}
