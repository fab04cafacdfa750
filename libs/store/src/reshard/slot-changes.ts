import { timeOn } from '../drivers/database';
import { type Change, changedSince } from '../names/written-since';
import { idIsIn, type SlotState } from '../slots/fence';
import type { StampedSlots } from './stamped-slots';

/** Follows the writes to some slots of one shard. */
export class SlotChanges {
  private previous: { nowUs: number; at: number } | undefined;

  constructor(
    private readonly side: StampedSlots,
    private readonly state: SlotState,
  ) {}

  /** Every name that was written since the previous call began, and some that were written before. `isClosed` says that no write can be under way. */
  async next(isClosed: boolean): Promise<Change[]> {
    const { db } = this.side.shard;
    const nowUs = await timeOn(db);
    const now = { nowUs, at: performance.now() };
    const { previous = now } = this;
    // This waits for the writes that have passed the fence, however slow, so that none commits unseen with an old version.
    if (!isClosed) await this.side.while([this.state]);

    // The second is the earlier one if the shard's clock was set back.
    const sinceUs = Math.min(previous.nowUs, nowUs - Math.ceil(1000 * (now.at - previous.at)));
    const pages: Change[][] = [];
    for await (const page of changedSince(db, sinceUs, idIsIn(this.side.slots))) pages.push(page);
    this.previous = now;
    return pages.flat();
  }
}
