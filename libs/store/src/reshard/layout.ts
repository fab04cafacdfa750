import { SLOT_COUNT } from '@dibs/names';
import { rangesOf, type SlotRanges } from '../slots/slot-map';

/** The shard of each slot. */
export type Layout = readonly number[];

export interface Move {
  readonly from: number;
  readonly to: number;
  readonly slots: SlotRanges;
}

/** Spreads the slots evenly over `shards`. A slot moves only off a shard that has too many, to one that has too few. */
export function evenLayout(current: Layout, shards: readonly number[]): Layout {
  const countOf = (shard: number): number => current.filter((one) => one === shard).length;
  // Those that have most keep the remainder.
  const room = new Map(
    shards
      .toSorted((a, b) => countOf(b) - countOf(a) || a - b)
      .map((shard, place) => [
        shard,
        Math.floor(SLOT_COUNT / shards.length) + (place < SLOT_COUNT % shards.length ? 1 : 0),
      ]),
  );
  const take = (shard: number): boolean =>
    (room.get(shard) ?? 0) > 0 && Boolean(room.set(shard, (room.get(shard) ?? 0) - 1));
  const kept = current.map((shard) => (take(shard) ? shard : undefined));
  return kept.map((shard) => shard ?? shards.find(take) ?? NaN);
}

export function movesBetween(current: Layout, wanted: Layout): Move[] {
  const slotsByPair = new Map<string, { from: number; to: number; slots: number[] }>();
  for (const [slot, from] of current.entries()) {
    const to = wanted[slot] ?? from;
    if (from === to) continue;
    const pair = slotsByPair.get(`${from} ${to}`) ?? { from, to, slots: [] };
    pair.slots.push(slot);
    slotsByPair.set(`${from} ${to}`, pair);
  }
  return [...slotsByPair.values()].map(({ from, to, slots }) => ({ from, to, slots: rangesOf(slots) }));
}

export function differing(a: Layout, b: Layout): number {
  return a.filter((shard, slot) => shard !== b[slot]).length;
}
