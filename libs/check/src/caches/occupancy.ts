import { occupant, type Sighting } from '@dibs/registry';

/** `expiring` is occupied for now, and so must not be copied into a cache that would outlive it. */
export type Occupancy = 'free' | 'occupied' | 'expiring';

export function occupancyOf(seen: Sighting): Occupancy {
  const row = occupant(seen);
  if (!row) return 'free';
  return row.expiresAtUs === null ? 'occupied' : 'expiring';
}
