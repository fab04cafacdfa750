// Who may take a name. Each rule looks at one row, and gives either an answer or the row's next version.
import { active, amended, blank, type Draft } from '../draft';
import { type Call, digestOf } from '../request';
import { isHeldBySupport, occupant, type Row, type Sighting } from '../row';
import type { Outcome } from './outcome';
import type { Periods } from './periods';
import { mayEndHold, refusalFor, type Wanted } from './returns';

export interface Claim {
  readonly ownerId: string;
  /** Take back one's own held name. */
  readonly reclaim?: boolean | undefined;
  /** From support, for a name that the policy refuses. */
  readonly grant?: string | undefined;
  /** Of the caller's reservation. Once that has expired, the claim is an ordinary one. */
  readonly token?: string | undefined;
  /** See `Owners.generate`. */
  readonly tentative?: true;
}

export function registration(username: string, { ownerId, tentative }: Claim): Draft {
  return active('register', username, ownerId, { tentative });
}

export function register(seen: Sighting, wanted: Wanted, claim: Claim, call: Call): Outcome | Draft {
  const { username, refusal } = wanted;
  const row = occupant(seen);
  const { ownerId, reclaim, grant, token } = claim;
  const draft = registration(username, claim);
  if (row?.ownerId === ownerId) {
    const excused = !refusalFor(row, wanted);
    if (row.state === 'active' && excused) return { outcome: 'replayed', row };
    if (isGranted(row, ownerId, grant)) return active('register', row.username, ownerId);
    if (reclaim && excused && mayEndHold(row, ownerId, call)) {
      return row.details.lock
        ? { outcome: 'locked' }
        : { ...draft, details: { renamedAtUs: row.details.renamedAtUs } };
    }
  }
  if (refusal) return grant ? { outcome: 'invalid_grant' } : { outcome: 'refused', refusal };
  return !row || isReservedBy(row, token) ? draft : { outcome: 'taken' };
}

export function reserve(
  seen: Sighting,
  { username, refusal }: Wanted,
  token: string,
  ttlUs: number,
  periods: Periods,
): Outcome | Draft {
  if (refusal) return { outcome: 'refused', refusal };
  const row = occupant(seen);
  if (row && !isReservedBy(row, token)) return { outcome: 'taken' };

  const expiresAtUs = Math.min(
    seen.nowUs + ttlUs,
    (row?.createdAtUs ?? seen.nowUs) + periods.reservationMaxUs,
  );
  if (!row)
    return {
      lastWrite: 'reserve',
      username,
      ownerId: null,
      state: 'reserved',
      expiresAtUs,
      details: { tokenHash: digestOf(token) },
    };
  return expiresAtUs > (row.expiresAtUs ?? Infinity)
    ? amended(row, 'extend', { expiresAtUs })
    : { outcome: 'replayed', row };
}

export function cancel(seen: Sighting, token: string): Outcome | Draft {
  const row = occupant(seen);
  return row && isReservedBy(row, token) ? blank('cancel') : { outcome: 'not_found' };
}

/** A grant is a reservation for one owner. A second one to that owner replaces the first. */
export function grant(
  seen: Sighting,
  { username, refusal }: Wanted,
  ownerId: string,
  token: string,
  ttlUs: number,
): Outcome | Draft {
  if (refusal) return { outcome: 'refused', refusal };
  const row = occupant(seen);
  if (row && (row.state !== 'reserved' || row.ownerId !== ownerId)) return { outcome: 'taken' };
  const details = { tokenHash: digestOf(token) };
  return {
    lastWrite: 'grant',
    username,
    ownerId,
    state: 'reserved',
    expiresAtUs: seen.nowUs + ttlUs,
    details,
  };
}

/** Whether the name is this caller's, or is being kept for them. */
export function isTheirs(
  row: Row,
  { ownerId, token }: { ownerId?: string | undefined; token?: string | undefined },
): boolean {
  return (row.ownerId === ownerId && !isHeldBySupport(row)) || hasToken(row, token);
}

export function isGranted(row: Row, ownerId: string, grant: string | undefined): boolean {
  return row.state === 'reserved' && row.ownerId === ownerId && hasToken(row, grant);
}

export function isReservedBy(row: Row, token: string | undefined): boolean {
  return row.ownerId === null && hasToken(row, token);
}

function hasToken(row: Row, token: string | undefined): boolean {
  return token !== undefined && row.details.tokenHash === digestOf(token);
}
