import type { Cluster, ClusterShard } from '../cluster';
import { slotIsIn } from '../slots/fence';
import { rangesOf, type SlotRanges } from '../slots/slot-map';

/** A living mover renews a freeze well within this. */
export const REOPEN_AFTER_MS = 2000;
export const HEAL_INTERVAL_MS = 500;

/** Anyone may do this once the source is marked moved for that handover. */
export async function openHandedOver(
  { db }: ClusterShard,
  handover: string,
  slots: SlotRanges,
): Promise<void> {
  await db.run(
    `UPDATE slots SET state = 'open' WHERE ${slotIsIn(slots)} AND state = 'ready' AND handover = '${handover}'`,
  );
}

/** Reopens the slots of this shard that a mover left: where they were if the move had not committed, else here. */
export async function heal(cluster: Cluster, shard: ClusterShard, afterMs = REOPEN_AFTER_MS): Promise<void> {
  const { db } = shard;
  // A time in the future dates from before the clock was set back.
  const isLeft = `ABS(${db.dialect.nowUs} - changed_at_us) >= ${afterMs * 1000}`;
  const left = await db.query<{ state: string; handover: string; peer: number }>(
    `SELECT DISTINCT state, handover, peer FROM slots WHERE state IN ('frozen', 'ready') AND ${isLeft}`,
  );
  if (left.some(({ state }) => state === 'frozen'))
    await db.run(`UPDATE slots SET state = 'open' WHERE state = 'frozen' AND ${isLeft}`);

  for (const { handover, peer } of left.filter(({ state }) => state === 'ready')) {
    const source = cluster.shards.find(({ number }) => number === peer);
    const slots = await source?.db.query<{ slot: number; state: string }>(
      "SELECT slot, state FROM slots WHERE state = 'frozen' OR (state = 'moved' AND handover = ?)",
      [handover],
    );
    if (!slots) continue;
    const moved = slots.filter(({ state }) => state === 'moved');
    await openHandedOver(shard, handover, rangesOf(moved.map(({ slot }) => slot)));
    // The source has reopened the rest, so they are only a copy, which an erase may change.
    await db.run(
      `UPDATE slots SET state = 'copying' WHERE state = 'ready' AND handover = ? AND NOT ${slotIsIn(rangesOf(slots.map(({ slot }) => slot)))}`,
      [handover],
    );
  }
}
