// A keyed write's fingerprint hashes its path and its parsed body. So here and in support.ts, a path's spelling and
// the order and defaults of a body's fields are stored formats. A new field goes last, and has no default.
import { z } from 'zod';
import { calls } from '../call';
import {
  fields,
  flag,
  idCursor,
  model,
  nextPage,
  ownerId,
  reason,
  type Shape,
  text,
  time,
  token,
} from '../fields';
import { REASONS } from '../problems';
import { nameRecord } from '../records';

export const reservation = model('Reservation', { username: text.nullable(), expiresAt: time });
export type Reservation = Shape<typeof reservation>;

const write = { keyed: true, answer: nameRecord } as const;
const claim = { ...write, statuses: [201, 200], problems: REASONS } as const;
const ttlSeconds = z
  .int('must be a whole number above 0')
  .min(1)
  .describe('At most DIBS_RESERVATION_TTL_MAX.');
const reserved = fields({ username: text, token });
const listing = {
  orStaff: 'viewer',
  answer: model('OwnedNames', { usernames: z.array(nameRecord), next: nextPage }),
} as const;
const erasing = {
  ...write,
  orStaff: 'support',
  answer: model('Erased', { erased: z.int() }),
  problems: ['locked'],
} as const;

export const NAME_CALLS = calls('register-api', 'service', {
  'POST /v1/usernames': {
    ...claim,
    summary: 'Register a name',
    body: fields({ username: text, ownerId, reclaim: flag.default(false), grant: text.optional() }),
    problems: [...REASONS, 'locked', 'invalid_grant'],
  },
  'GET /v1/usernames/{name}': {
    summary: 'Look a name up',
    orStaff: 'viewer',
    answer: nameRecord,
    problems: ['gone'],
  },
  'POST /v1/usernames/{name}/rename': {
    ...write,
    summary: 'Rename',
    body: fields({ ownerId, to: text, token: token.optional(), grant: text.optional() }),
    problems: [...REASONS, 'invalid_grant', 'not_owner', 'locked', 'rename_limit'],
  },
  'POST /v1/usernames/{name}/release': {
    ...write,
    summary: 'Release a name',
    body: fields({ ownerId, hold: flag.default(true) }),
    problems: ['not_owner', 'locked'],
  },

  'POST /v1/reservations': {
    ...claim,
    summary: 'Reserve a name, or extend that',
    body: reserved.extend({
      ttlSeconds: ttlSeconds.optional(),
      ownerId: ownerId.optional().describe('Who asks. Only a protected name depends on it.'),
    }),
    answer: reservation,
  },
  'POST /v1/reservations/confirm': {
    ...claim,
    summary: 'Confirm a reservation',
    body: reserved.extend({ ownerId }),
  },
  'POST /v1/reservations/cancel': {
    summary: 'Cancel a reservation',
    keyed: true,
    body: reserved,
    statuses: [204],
  },

  'GET /v1/owners/{ownerId}/usernames': {
    ...listing,
    summary: "List an owner's names",
    query: z.object({ after: idCursor }),
  },
  'POST /v1/owners/{ownerId}/erase': { ...erasing, summary: 'Erase an owner' },
  // URLs drop the ids `.` and `..` from a path, so each call by owner has a second form.
  'GET /v1/owners/usernames': {
    ...listing,
    summary: "List an owner's names, with the id in the query",
    query: z.object({ ownerId, after: idCursor }),
  },
  'POST /v1/owners/erase': {
    ...erasing,
    summary: 'Erase an owner, with the id in the body',
    body: fields({
      ownerId,
      reason: reason.optional().describe('For the audit log, which keeps it: name a ticket, not the person.'),
    }),
  },
});
