import type { HistoryEntry, NameRecord, Reservation } from '@dibs/contract';
import { idToHex } from '@dibs/names';
import type { Row } from './row';

export function isoTime(microseconds: number): string {
  return new Date(Math.floor(microseconds / 1000)).toISOString();
}

export function recordOf(row: Row): NameRecord {
  const { id, username, ownerId, state, version, createdAtUs, expiresAtUs, details } = row;
  return {
    nameId: idToHex(id),
    username,
    ownerId,
    state,
    version,
    createdAt: isoTime(createdAtUs),
    heldUntil: expiresAtUs === null || state === 'free' ? undefined : isoTime(expiresAtUs),
    renamedTo: details.renamedTo,
    locked: details.lock && true,
  };
}

export function historyEntryOf(row: Row): HistoryEntry {
  const { from, staff } = row.details;
  return {
    action: row.lastWrite,
    at: isoTime(row.version),
    ...staff,
    ...recordOf(row),
    renamedFrom: from?.username ?? undefined,
  };
}

export function reservationOf({ username, expiresAtUs, version }: Row): Reservation {
  return { username, expiresAt: isoTime(expiresAtUs ?? version) };
}
