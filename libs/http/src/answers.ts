// What the API answers, for its description. The compiler holds each schema to the type that the client has for it.
import type * as api from '@dibs/client';
import { REASONS, RULE_KINDS } from '@dibs/names';
import { exportedRow, IMPORT_CLASSES, MODES, STATES } from '@dibs/registry';
import { z } from 'zod';

const text = z.string();
const time = z.iso.datetime();
const next = text.optional().describe('Pass it on for the next page.');
const listOf = (name: string, item: z.ZodType): z.ZodObject => z.object({ [name]: z.array(item) });

export const record = z.object({
  nameId: text.regex(/^[0-9a-f]{32}$/),
  username: text.nullable(),
  ownerId: text.nullable(),
  state: z.enum(STATES),
  version: z.int(),
  createdAt: time,
  heldUntil: time.optional(),
  renamedTo: text.optional(),
  locked: z.literal(true).optional(),
}) satisfies z.ZodType<api.NameRecord>;

export const problem = z.object({
  title: text,
  status: z.int(),
  code: text.describe('Stable.'),
  detail: text,
  record: record.optional(),
  retryAfter: z.int().optional(),
  challenge: z.looseObject({}).optional().describe("ALTCHA's."),
}) satisfies z.ZodType<api.Problem>;

export const check = z.object({
  username: text,
  available: z.boolean(),
  reason: z.enum(REASONS).optional(),
  message: text.optional(),
  yours: z.boolean().optional(),
  suggestions: z.array(text).optional(),
}) satisfies z.ZodType<api.CheckResult>;
export const batch = listOf(
  'results',
  z.union([
    check,
    z.object({ username: text, error: z.literal('unavailable') }),
  ]) satisfies z.ZodType<api.BatchResult>,
);

export const policy = z.object({
  minLength: z.int(),
  minLengthCjk: z.int(),
  maxLength: z.int(),
  separators: text,
  scripts: z.array(text),
}) satisfies z.ZodType<api.Syntax>;
export const owned = listOf('usernames', record).extend({ next });
export const erased = z.object({ erased: z.int() });
export const reservation = z.object({
  username: text.nullable(),
  expiresAt: time,
}) satisfies z.ZodType<api.Reservation>;
export const grant = reservation.extend({ ownerId: text, grant: text }) satisfies z.ZodType<api.Grant>;

const versions = z.array(
  record.extend({
    action: text,
    at: time,
    actor: text.optional(),
    reason: text.optional(),
    renamedFrom: text.optional(),
  }),
);
export const history = z.object({
  history: versions,
  next: z.int().optional(),
}) satisfies z.ZodType<api.History>;
export const explanation = z.object({
  username: text,
  key: text,
  nameId: text,
  slot: z.int(),
  shard: text,
  layers: z.record(text, text),
  history: versions,
}) satisfies z.ZodType<api.Explanation>;

export const rule = z.object({
  kind: z.enum(RULE_KINDS),
  pattern: text,
  note: text.optional(),
  addedAt: time,
}) satisfies z.ZodType<api.StoredRule>;
export const rules = listOf('rules', rule);
export const preview = z.object({
  usernames: z.array(z.object({ username: text, matches: z.boolean() })),
  scanned: z.int(),
  matched: z.int(),
  examples: z.array(text),
  next,
}) satisfies z.ZodType<api.RulePreview>;

export const imported = listOf(
  'results',
  z.object({ class: z.enum(IMPORT_CLASSES), reason: text.optional() }) satisfies z.ZodType<api.ImportResult>,
);
export const verification = z.object({
  id: text,
  source: text,
  beganAt: time,
  asOf: text,
  repair: z.boolean(),
  names: z.int().nullable(),
  missing: z.int(),
  extra: z.int(),
  otherOwner: z.int(),
  repaired: z.int(),
  unreadable: z.int(),
  accepted: z.int(),
  clean: z.boolean(),
}) satisfies z.ZodType<api.Verification>;
export const reconciled = listOf(
  'results',
  z
    .object({
      kind: z.enum(['missing', 'extra', 'other_owner']),
      removal: z.boolean(),
      repaired: z.boolean(),
    })
    .nullable() satisfies z.ZodType<api.Reconciled>,
);
export const migration = z.object({
  mode: z.enum(MODES),
  since: time.optional(),
  verifications: z.array(verification),
}) satisfies z.ZodType<api.MigrationStatus>;
export const exportHead = z.object({
  keyVersion: z.int(),
  salt: text,
  rules: z.array(rule),
  migrating: z.literal(true).optional(),
  sinceUs: z.int().describe('Pass it on with each page.'),
}) satisfies z.ZodType<api.ExportHead>;
export const exportPage = z.object({
  rows: z.array(exportedRow),
  halves: z.array(z.object({ nameId: text, version: z.int(), otherId: text, otherVersion: z.int() })),
  next,
}) satisfies z.ZodType<api.ExportPage>;
export const restored = z.object({ restored: z.int() });
export const restoreBegun = restored.extend({ done: z.boolean().describe('It has been restored already.') });
export const aborted = z.object({ done: z.boolean() });

const snapshot = z.object({
  version: z.int(),
  createdAt: time,
  full: z.boolean(),
  count: z.int(),
  capacity: z.int(),
}) satisfies z.ZodType<api.SnapshotSummary>;
export const snapshots = listOf(
  'snapshots',
  z.union([snapshot, z.object({ version: z.int(), refused: text })]) satisfies z.ZodType<api.SnapshotInfo>,
);
export const job = z.object({
  id: text,
  full: z.boolean(),
  progress: z.number(),
  state: z.enum(['waiting', 'running', 'done', 'failed']),
  snapshot: snapshot.optional(),
  error: text.optional(),
});
export const status = z.looseObject({
  mode: z.enum(['embedded', 'cluster']),
  registryId: text,
  shards: z.array(z.looseObject({ number: z.int(), address: text })),
});
