// The support desk. Each write is signed with an actor and a reason, which the name's history keeps.
import { z } from 'zod';
import { calls } from '../call';
import {
  fields,
  flag,
  label,
  model,
  named,
  numberCursor,
  ownerId,
  reason,
  type Shape,
  text,
} from '../fields';
import { REASONS } from '../problems';
import { historyEntry, nameRecord } from '../records';
import { reservation } from './names';

const DAY_SECONDS = 86_400;
const GRANT_MAX = 90 * DAY_SECONDS;
const grantSeconds = z.int(`must be a whole number from 1 to ${GRANT_MAX}`).min(1).max(GRANT_MAX);

const signed = fields({
  actor: label(128).optional().describe('Required with DIBS_ADMIN_KEY. A named key is its own actor.'),
  reason,
});
export type Signature = Shape<typeof signed>;
/** Who made a write at the desk, and why. */
export interface Staff {
  readonly actor: string;
  readonly reason: string;
}

const granted = named(
  'Grant',
  reservation.extend({ ownerId: text, grant: text.describe("The customer's registration must bring it.") }),
);
export type Grant = Shape<typeof granted>;

const history = model('History', {
  history: z.array(historyEntry).describe('Newest first.'),
  next: z.int().optional().describe('Pass it as `before` for the next page.'),
});
export type History = Shape<typeof history>;

const write = { keyed: true, signed: true, answer: nameRecord } as const;

export const SUPPORT_CALLS = calls('register-api', 'support', {
  'GET /v1/admin/usernames/{name}/history': {
    summary: "A name's versions",
    role: 'viewer',
    query: z.object({ before: numberCursor.optional() }),
    answer: history,
  },
  'POST /v1/admin/usernames/{name}/grant': {
    ...write,
    summary: 'Let one owner register a name',
    body: signed.extend({ ownerId, ttlSeconds: grantSeconds.default(7 * DAY_SECONDS) }),
    answer: granted,
    statuses: [201, 200],
    problems: REASONS,
  },
  'POST /v1/admin/usernames/{name}/assign': {
    ...write,
    summary: 'Register past the policy',
    body: signed.extend({ ownerId }),
    problems: [...REASONS, 'locked'],
  },
  'POST /v1/admin/usernames/{name}/rename': {
    ...write,
    summary: 'Rename past the policy',
    body: signed.extend({ ownerId, to: text }),
    problems: [...REASONS, 'not_owner', 'locked'],
  },
  'POST /v1/admin/usernames/{name}/release': {
    ...write,
    summary: "Release anyone's name",
    body: signed.extend({ ownerId: ownerId.optional(), hold: flag.default(true) }),
    problems: ['not_owner', 'locked'],
  },
  'POST /v1/admin/usernames/{name}/transfer': {
    ...write,
    summary: 'Move a name to another owner',
    body: signed.extend({ to: ownerId, from: ownerId.optional() }),
    problems: ['not_owner'],
  },
  'POST /v1/admin/usernames/{name}/lock': { ...write, summary: 'Lock a name', body: signed },
  'POST /v1/admin/usernames/{name}/unlock': { ...write, summary: 'Lift a lock', body: signed },
});
