import type { NameId } from '@dibs/names';

export interface Filter {
  /** False is a promise: the name was free at most `maxStaleness` ago. True only means "ask further down". */
  mightContain(id: NameId): boolean;
}

/** The bounds of a filter's capacity. Past `max` it stays right, and gives more false positives. */
export interface Sizing {
  readonly min: number;
  readonly max?: number | undefined;
}

/** Room for half as many names again. That would be gigabytes in a large filter, which gets a twentieth, or 200 million. */
function spareFor(count: number): number {
  return Math.min(count / 2, Math.max(200e6, count / 20));
}

/** The capacity to build for when `count` names exist. */
export function capacityFor(count: number, { min, max = Infinity }: Sizing): number {
  return Math.min(max, Math.max(min, Math.ceil(count + spareFor(count))));
}

/** True a little before false positives would pass 1%, which leaves time for the scan. */
export function needsGrowth(count: number, capacity: number, { max = Infinity }: Sizing): boolean {
  return capacity < max && count + spareFor(count) / 5 > capacity;
}
