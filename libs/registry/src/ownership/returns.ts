// When an owner may have a name of their own again: by a rename, by a reclaim, or by repeating a registration.
import type { NameId, Refusal } from '@dibs/names';
import type { Call } from '../request';
import { isHeldBySupport, type Row } from '../row';

/** A name that a caller wants, and what the policy says of it. */
export interface Wanted {
  readonly id: NameId;
  readonly username: string;
  readonly refusal: Refusal | undefined;
  /** What the same policy says of another spelling. */
  readonly judge: (username: string) => Refusal | undefined;
}

/**
 * The refusal that stands, for the owner of the row `own`. They keep a name that the policy has come to refuse, also
 * in other capitals. Any other spelling, and any fault that the old text did not have, is judged like a new name.
 */
export function refusalFor(own: Row | undefined, { username, refusal, judge }: Wanted): Refusal | undefined {
  const had = own?.username;
  if (!refusal || !had) return refusal;
  const isSameText = username.length === had.length && username.toLowerCase() === had.toLowerCase();
  return isSameText && judge(had)?.reason === refusal.reason ? undefined : refusal;
}

/** Whether this call may end the row's hold for this owner. What support took away, only support gives back. */
export function mayEndHold(row: Row | undefined, ownerId: string, { staff }: Call): boolean {
  return row?.state === 'held' && row.ownerId === ownerId && (staff !== undefined || !isHeldBySupport(row));
}
