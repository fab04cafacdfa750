import { setTimeout as sleep } from 'node:timers/promises';
import type { ClusterShard } from '../cluster';
import { untilLogsKeepUp } from '../log/pace';
import { rangesOf, slotsIn } from '../slots/slot-map';
import { type Moved, moveSlots } from './mover';
import type { Pace } from './pages';
import { StampedSlots } from './stamped-slots';
import { namesPerSlot } from './survey';

/** A run that is killed repeats at most one group for each pair of shards. */
const GROUP_NAMES = 50_000;
const GROUP_SLOTS_MAX = 128;

export interface Pair {
  readonly from: ClusterShard;
  readonly to: ClusterShard;
  readonly slots: readonly number[];
}

/** Moves the slots of all pairs of shards at once. After a failure the others end their group, so that none is left frozen. */
export async function movePairs(
  pairs: readonly Pair[],
  run: number,
  {
    rate,
    beforeCommit,
    onMoved,
  }: { rate: number | undefined; beforeCommit: () => Promise<void>; onMoved: (slots: number) => void },
): Promise<Moved[]> {
  const [groups, failures] = [[] as Moved[], [] as unknown[]];
  let dueAt = 0;
  const withinRate = async (rows: number): Promise<void> => {
    if (!rate) return;
    dueAt = Math.max(dueAt, performance.now()) + (1000 * rows) / rate;
    await sleep(dueAt - performance.now());
  };

  async function movePair({ from, to, slots }: Pair): Promise<void> {
    const pace: Pace = (rows) => Promise.all([untilLogsKeepUp([to]), withinRate(rows)]);
    const size = Math.min(
      GROUP_SLOTS_MAX,
      Math.ceil(GROUP_NAMES / (1 + (await namesPerSlot(from, rangesOf(slots))))),
    );
    for (const waiting = [...slots]; waiting.length > 0 && failures.length === 0;) {
      const group = rangesOf(waiting.splice(0, size));
      groups.push(
        await moveSlots(
          new StampedSlots(from, group, run),
          new StampedSlots(to, group, run),
          pace,
          beforeCommit,
        ),
      );
      onMoved(slotsIn(group).length);
    }
  }
  await Promise.all(pairs.map((pair) => movePair(pair).catch((error: unknown) => failures.push(error))));
  if (failures.length > 0) throw failures[0];
  return groups;
}
