// Moving an existing site in. The CLI reads the sources, and sends what it found in batches.
import { z } from 'zod';
import { calls } from '../call';
import { batchOf, fields, flag, label, model, named, ownerId, type Shape, text, time } from '../fields';

/**
 * `migrating`: another system is the authority, and its writes are mirrored in.
 * `restoring`: an export is being loaded, and nothing else may be written.
 */
export const PHASES = ['normal', 'migrating', 'restoring'] as const;
export type Phase = (typeof PHASES)[number];

export const IMPORT_CLASSES = ['imported', 'grandfathered', 'alreadyThere', 'lost', 'unreadable'] as const;
export type ImportClass = (typeof IMPORT_CLASSES)[number];

const count = z.int().min(0);

const account = named('Account', fields({ username: text, ownerId, createdAtUs: z.int().optional() }));
/** A row of another system. */
export type Account = Shape<typeof account>;

const suspect = named('Suspect', account.partial({ ownerId: true }));
/** A name without an owner is one that the source lacks. */
export type Suspect = Shape<typeof suspect>;

const importResult = model('ImportResult', {
  class: z.enum(IMPORT_CLASSES),
  reason: text.optional(),
  displaced: z
    .object({ username: text.nullable(), ownerId: text.nullable() })
    .optional()
    .describe('The account of an earlier import that this older one took the name from.'),
});
export type ImportResult = Shape<typeof importResult>;

const difference = model('Difference', {
  kind: z.enum(['missing', 'extra', 'other_owner']),
  removal: z.boolean().describe('A repair takes the name, or its hold, from whoever has it.'),
  repaired: z.boolean(),
});
export type Difference = Shape<typeof difference>;

const verification = model('Verification', {
  id: text,
  source: text,
  beganAt: time,
  asOf: text.describe('Names that were written after this are not compared.'),
  repair: z.boolean(),
  names: count.nullable().describe('How many the source has. Null until the run has ended.'),
  missing: count,
  extra: count,
  otherOwner: count,
  repaired: count,
  unreadable: count.describe("The source's rows that could not be compared."),
  accepted: count.describe('How many of those the operator accepts.'),
  clean: z.boolean().describe('It ended, with no difference and no unaccepted unreadable row.'),
});
/** One comparison of the registry with a source. */
export type Verification = Shape<typeof verification>;

export const migrationStatus = model('MigrationStatus', {
  mode: named('Phase', z.enum(PHASES)),
  since: time.optional(),
  verifications: z.array(verification).describe('The latest few, newest first.'),
});
export type MigrationStatus = Shape<typeof migrationStatus>;

const step = { answer: migrationStatus };

export const MIGRATION_CALLS = calls('register-api', 'admin', {
  'POST /v1/admin/import': {
    summary: 'Import a batch of accounts',
    body: fields({ accounts: batchOf(account), dryRun: flag.default(false) }),
    answer: model('ImportResults', { results: z.array(importResult) }),
  },
  'GET /v1/admin/migration': { ...step, summary: 'The phase, and the last verifications', role: 'viewer' },
  'POST /v1/admin/migration/begin': { ...step, summary: 'Begin a migration' },
  'POST /v1/admin/migration/finish': { ...step, summary: 'Finish a migration', problems: ['not_verified'] },
  'POST /v1/admin/verifications': {
    summary: 'Begin a verification',
    body: fields({
      source: label(500),
      repair: flag.default(false),
      asOf: z.iso.datetime({ offset: true, error: 'must be an ISO time with a zone' }).optional(),
    }),
    answer: verification,
    statuses: [201],
  },
  'POST /v1/admin/verifications/{id}/names': {
    summary: 'Compare, and maybe repair, some names. One that does not differ gives null',
    body: fields({ names: batchOf(suspect), dryRun: flag.default(false) }),
    answer: model('Differences', { results: z.array(z.union([difference, z.null()])) }),
  },
  'POST /v1/admin/verifications/{id}/end': {
    summary: 'End a verification',
    body: fields({ names: count, unreadable: count.default(0), accepted: count.default(0) }),
    answer: verification,
  },
});
