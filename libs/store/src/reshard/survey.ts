// What the shards hold at this moment.
import { SLOT_COUNT } from '@dibs/names';
import type { Cluster, ClusterShard } from '../cluster';
import { idIsIn, type SlotState } from '../slots/fence';
import { rangesOf, type SlotRanges, slotsIn } from '../slots/slot-map';
import type { Layout } from './layout';

/** Enough to be right within a few percent. */
const SAMPLE_NAMES = 2000;

/** NaN for a slot that is changing hands. */
export async function layoutOf({ shards }: Cluster): Promise<Layout> {
  const layout = Array<number>(SLOT_COUNT).fill(NaN);
  for (const shard of shards)
    for (const slot of slotsIn(await slotsInStates(shard, ['open', 'frozen']))) layout[slot] = shard.number;
  return layout;
}

export async function slotsInStates({ db }: ClusterShard, states: readonly SlotState[]): Promise<SlotRanges> {
  const rows = await db.query<{ slot: number }>(
    `SELECT slot FROM slots WHERE state IN ('${states.join("', '")}')`,
  );
  return rangesOf(rows.map(({ slot }) => slot));
}

/** Ids are uniform, so a few slots speak for all, unless they have few names. */
export async function namesPerSlot({ db }: ClusterShard, slots: SlotRanges): Promise<number> {
  for (let size = 1; ; size *= 8) {
    const sample = slotsIn(slots).slice(0, size);
    const [{ names } = { names: 0 }] = await db.query<{ names: number }>(
      `SELECT COUNT(*) AS names FROM username_index WHERE ${idIsIn(rangesOf(sample))}`,
    );
    if (names >= SAMPLE_NAMES || sample.length < size) return names / sample.length;
  }
}

export async function bytesOf({ db }: ClusterShard): Promise<number> {
  const [size] = await db.query<{ bytes: number }>(
    'SELECT CAST(SUM(data_length + index_length) AS SIGNED) AS bytes FROM information_schema.tables WHERE table_schema = DATABASE()',
  );
  return size?.bytes ?? 0;
}
