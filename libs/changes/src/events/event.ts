import { DATA_VERSION, type EventTopic, type NameEvent, type WriteKind } from '@dibs/contract';
import { isoTime, recordOf, type Row } from '@dibs/registry';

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

/** Made from the row alone, so a change that is delivered twice gives the same event twice. */
export function eventOf(row: Row, registryId: string): NameEvent | undefined {
  const type = row.copied ? undefined : TOPIC_OF_WRITE[row.lastWrite];
  // A version that is recovered from the history may have been erased since.
  if (!type || (row.username === null && type !== 'username.erased')) return undefined;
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
