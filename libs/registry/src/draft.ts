import type { WriteKind } from '@dibs/contract';
import { type Details, isHeldBySupport, type Row } from './row';

/** The next version of a row, as a rule decides it. It is a new row unless it brings `createdAtUs`. */
export interface Draft extends Pick<
  Row,
  'username' | 'ownerId' | 'state' | 'expiresAtUs' | 'lastWrite' | 'details'
> {
  readonly createdAtUs?: number | undefined;
}

export function active(
  lastWrite: WriteKind,
  username: string | null,
  ownerId: string | null,
  details: Details = {},
): Draft {
  return { lastWrite, username, ownerId, state: 'active', expiresAtUs: null, details };
}

/** A row without text or owner. */
export function blank(lastWrite: WriteKind, state: 'free' | 'held' = 'free'): Draft {
  return { lastWrite, username: null, ownerId: null, state, expiresAtUs: null, details: {} };
}

/** The row with some changes, and without what described only its last write. */
export function amended(row: Row, lastWrite: WriteKind, changes: Partial<Draft> = {}): Draft {
  const { username, ownerId, state, expiresAtUs, createdAtUs } = row;
  const { tokenHash, lock, renamedAtUs, renamedTo } = row.details;
  const heldBySupport = isHeldBySupport(row) || undefined;
  const details = { tokenHash, lock, renamedAtUs, renamedTo, heldBySupport, ...changes.details };
  return { lastWrite, username, ownerId, state, expiresAtUs, createdAtUs, ...changes, details };
}

/** Null stands for ever. */
export function after(nowUs: number, periodUs: number | null): number | null {
  return periodUs === null ? null : nowUs + periodUs;
}
