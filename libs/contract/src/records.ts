import { z } from 'zod';
import { model, named, nameId, type Shape, text, time } from './fields';

export const STATES = ['reserved', 'pending', 'active', 'held', 'free'] as const;
export type State = (typeof STATES)[number];
export const nameState = named('State', z.enum(STATES));

/** What wrote a version of a name. Shards and exports store these words. */
export const WRITE_KINDS = [
  ...['reserve', 'extend', 'cancel', 'grant', 'register', 'import'],
  ...['rename_begin', 'rename_away', 'rename', 'undo'],
  ...['release', 'transfer', 'lock', 'unlock', 'erase', 'expire', 'memo'],
] as const;
export type WriteKind = (typeof WRITE_KINDS)[number];

export const nameRecord = model('NameRecord', {
  nameId,
  username: text.nullable(),
  ownerId: text.nullable(),
  state: nameState,
  version: z.int(),
  createdAt: time,
  heldUntil: time.optional().describe('When a hold or a reservation ends, unless it lasts for ever.'),
  renamedTo: text
    .optional()
    .describe('The name that its owner has now in its place. In a history: the one that they took then.'),
  locked: z.literal(true).optional(),
});
/** A name, as callers and event consumers see it. */
export type NameRecord = Shape<typeof nameRecord>;

export const historyEntry = named(
  'HistoryEntry',
  nameRecord.extend({
    action: text,
    at: time,
    actor: text.optional(),
    reason: text.optional(),
    renamedFrom: text.optional(),
  }),
);
export type HistoryEntry = Shape<typeof historyEntry>;
