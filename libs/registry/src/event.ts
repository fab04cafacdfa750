import { DATA_VERSION, type EventTopic, type NameEvent, WRITE_KINDS, type WriteKind } from '@dibs/contract';
import { isoTime, recordOf } from './record';
import type { Row } from './row';

/** Every kind is listed, so that a new one cannot go without an event by accident. */
const TOPIC_OF_WRITE: Record<WriteKind, EventTopic | null> = {
  register: 'username.registered',
  rename: 'username.renamed',
  release: 'username.released',
  transfer: 'username.transferred',
  erase: 'username.erased',
  ...{ reserve: null, extend: null, cancel: null, grant: null, import: null, expire: null },
  ...{ rename_begin: null, rename_away: null, undo: null, lock: null, unlock: null, memo: null },
};

export const WRITES_WITH_EVENTS = WRITE_KINDS.filter((kind) => TOPIC_OF_WRITE[kind]);

/** Made from the row alone, so a change that is delivered twice gives the same event twice. */
export function eventOf(row: Row, registryId: string): NameEvent | undefined {
  // A version that is recovered from the history may have been erased since.
  return row.copied || (row.username === null && row.lastWrite !== 'erase')
    ? undefined
    : eventAbout(row, registryId);
}

/** The event of this version as it is stored now, also if it has been moved or erased. */
export function eventAbout(row: Row, registryId: string): NameEvent | undefined {
  const type = TOPIC_OF_WRITE[row.lastWrite];
  if (!type) return undefined;
  const { from } = row.details;
  const data = { ...recordOf(row), from: from && { ...from, ownerId: row.ownerId } };
  return {
    specversion: '1.0',
    id: `${data.nameId}-${data.version}`,
    source: `urn:dibs:${registryId}`,
    type,
    subject: data.nameId,
    time: isoTime(row.version),
    datacontenttype: 'application/json',
    dataversion: DATA_VERSION,
    data,
  };
}
