// Calls for a site that gives each owner one name, and keeps a copy of it.
import { z } from 'zod';
import { calls } from '../call';
import { BATCH_MAX, fields, flag, model, named, ownerId, type Shape, text, token } from '../fields';
import { POLICY_REASONS, REASONS } from '../problems';
import { nameRecord } from '../records';

const HINTS_MAX = 10;
const HINT_LENGTH_MAX = 320;

const wanted = fields({ username: text, token: token.optional(), grant: text.optional() });
const hinted = fields({
  hints: z
    .array(
      text.max(HINT_LENGTH_MAX, `must have at most ${HINT_LENGTH_MAX} characters`),
      'must be an array of strings',
    )
    .max(HINTS_MAX, `must have at most ${HINTS_MAX} items`)
    .describe('Such as a display name or an e-mail address, the best first.'),
  ascii: flag.default(false),
});
const setting = {
  answer: nameRecord,
  statuses: [201, 200],
  problems: [...REASONS, 'locked', 'invalid_grant', 'rename_limit'],
} as const;
const generating = { answer: nameRecord, statuses: [201, 200], problems: POLICY_REASONS } as const;

const error = named('EntryError', z.enum(['unavailable', 'migrating', 'too_many_names'])).optional();
const resolution = model('Resolution', {
  usernames: z.array(
    model('ResolvedName', {
      username: text,
      record: nameRecord.optional().describe('The active name that this one is, or now leads to.'),
      error,
    }),
  ),
  owners: z.array(model('ResolvedOwner', { ownerId: text, records: z.array(nameRecord).optional(), error })),
});
export type Resolution = Shape<typeof resolution>;

export const OWNER_CALLS = calls('register-api', 'service', {
  'PUT /v1/owners/{ownerId}/username': {
    ...setting,
    summary: "Make this the owner's one name",
    body: named('WantedName', wanted),
  },
  'POST /v1/owners/{ownerId}/username/generate': {
    ...generating,
    summary: 'Give an owner a name that is made from hints',
    body: named('Hints', hinted),
  },
  // URLs drop the ids `.` and `..` from a path.
  'PUT /v1/owners/username': {
    ...setting,
    summary: "Set an owner's name, with the id in the body",
    body: wanted.extend({ ownerId }),
  },
  'POST /v1/owners/username/generate': {
    ...generating,
    summary: 'Generate a name, with the id in the body',
    body: hinted.extend({ ownerId }),
  },
  'POST /v1/resolve': {
    summary: 'Find the current names of many names and owners',
    orStaff: 'viewer',
    body: fields({
      usernames: z.array(text, 'must be an array of strings').default([]),
      ownerIds: z.array(ownerId, 'must be an array of strings').default([]),
    }).refine(
      ({ usernames, ownerIds }) => usernames.length + ownerIds.length <= BATCH_MAX,
      `must have at most ${BATCH_MAX} names and owners in all`,
    ),
    answer: resolution,
  },
});
