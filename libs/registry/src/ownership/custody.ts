// What may happen to a name that somebody has. Like claims.ts, each rule looks at one row.
import { active, after, amended, blank, type Draft } from '../draft';
import type { Call } from '../request';
import { isHeldBySupport, occupant, type Sighting } from '../row';
import type { Outcome } from './outcome';
import { mayEndHold, type Wanted } from './returns';

export interface Release {
  /** Only support staff may leave it out. */
  readonly ownerId?: string | undefined;
  /** False frees the name at once. */
  readonly hold?: boolean | undefined;
}

export function release(
  seen: Sighting,
  { ownerId, hold = true }: Release,
  holdUs: number | null,
  call: Call,
): Outcome | Draft {
  const row = occupant(seen);
  if (!row) {
    const last = seen.row;
    const isRepeat = last?.lastWrite === 'release' && (ownerId ?? last.ownerId) === last.ownerId;
    return isRepeat ? { outcome: 'replayed', row: last } : { outcome: 'not_found' };
  }
  if (ownerId !== undefined && row.ownerId !== ownerId) return { outcome: 'not_owner' };
  if (row.details.lock) return { outcome: 'locked' };
  if (row.state === 'reserved') return blank('cancel');
  if (!hold && row.state === 'held' && ownerId !== undefined && !mayEndHold(row, ownerId, call))
    return { outcome: 'not_owner' };
  // The event needs the text, so it stays. The expiry makes the sweeper remove it later.
  if (!hold)
    return amended(row, 'release', {
      state: 'free',
      expiresAtUs: seen.nowUs,
      details: { renamedTo: undefined },
    });
  if (row.state !== 'held')
    return amended(row, 'release', { state: 'held', expiresAtUs: after(seen.nowUs, holdUs) });
  // The hold goes on as it was, but its owner can no longer come back to it.
  const seizes = call.staff && row.ownerId !== null && !isHeldBySupport(row);
  return seizes ? amended(row, 'release') : { outcome: 'replayed', row };
}

export interface Transfer {
  readonly to: string;
  /** If given, the name moves only while it is this owner's. */
  readonly from?: string | undefined;
}

/** One write, so the name is never free in between. A lock stays on. */
export function transfer(seen: Sighting, { username }: Wanted, { from, to }: Transfer): Outcome | Draft {
  const row = occupant(seen);
  if (!row || row.state === 'reserved') return { outcome: 'not_found' };
  if (row.state === 'active' && row.ownerId === to) return { outcome: 'replayed', row };
  if (from !== undefined && row.ownerId !== from) return { outcome: 'not_owner' };
  return active('transfer', row.username ?? username, to, {
    lock: row.details.lock && { remainingUs: null },
  });
}

export function setLock(seen: Sighting, locked: boolean): Outcome | Draft {
  const row = occupant(seen);
  if (!row || row.state === 'reserved') return { outcome: 'not_found' };
  const { lock } = row.details;
  if (locked === (lock !== undefined)) return { outcome: 'replayed', row };
  if (lock)
    return amended(row, 'unlock', {
      expiresAtUs: after(seen.nowUs, lock.remainingUs),
      details: { lock: undefined },
    });
  const remainingUs = after(-seen.nowUs, row.expiresAtUs);
  return amended(row, 'lock', { expiresAtUs: null, details: { lock: { remainingUs } } });
}
