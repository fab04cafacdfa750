import { SLOT_COUNT } from '@dibs/names';
import { z } from 'zod';

const slot = z.int().min(0).lt(SLOT_COUNT);

/** A set of slots as inclusive ranges. */
export const slotRanges = z.array(z.tuple([slot, slot]));
export type SlotRanges = z.infer<typeof slotRanges>;

export function rangesOf(slots: Iterable<number>): SlotRanges {
  const ranges: SlotRanges = [];
  for (const slot of [...new Set(slots)].sort((a, b) => a - b)) {
    const last = ranges.at(-1);
    if (last?.[1] === slot - 1) last[1] = slot;
    else ranges.push([slot, slot]);
  }
  return ranges;
}

export function slotsIn(ranges: SlotRanges): number[] {
  return ranges.flatMap(([first, last]) =>
    Array.from({ length: last - first + 1 }, (_, index) => first + index),
  );
}
