// An export's lines have these shapes too, so their names are a stored format.
import { z } from 'zod';
import { calls } from '../call';
import {
  batchOf,
  cursorOf,
  fields,
  flag,
  label,
  model,
  named,
  nameId,
  nextPage,
  numberCursor,
  ownerId,
  type Shape,
  text,
} from '../fields';
import { nameState, WRITE_KINDS } from '../records';
import { auditEntry } from './audit';
import { storedKey } from './keys';
import { ruleList, storedRule } from './word-rules';

/** The size of the column. 0.1.0 stored some names that are longer than any name may be. */
const USERNAME_LENGTH_MAX = 2048;
const DETAILS_LENGTH_MAX = 12_000;

const table = named('Table', z.enum(['names', 'history'], 'must be names or history'));
export type Table = Shape<typeof table>;

export const exportSalt = text.regex(/^[\w-]{22}$/, "must be an export's salt");

export const exportedRow = named(
  'ExportedRow',
  fields({
    nameId,
    username: label(USERNAME_LENGTH_MAX).nullable(),
    ownerId: ownerId.nullable(),
    state: nameState,
    version: z.int().min(1),
    createdAtUs: z.int(),
    expiresAtUs: z.int().nullable(),
    lastWrite: named('WriteKind', z.enum(WRITE_KINDS)),
    request: label(44).optional(),
    details: z
      .looseObject({})
      .refine((details) => JSON.stringify(details).length <= DETAILS_LENGTH_MAX, 'is too long')
      .optional(),
  }),
);
export type ExportedRow = Shape<typeof exportedRow>;

export const exportedRule = named('ExportedRule', fields(storedRule.shape).partial({ addedAt: true }));
export type ExportedRule = Shape<typeof exportedRule>;

const renameHalf = model('RenameHalf', { nameId, version: z.int(), otherId: nameId, otherVersion: z.int() });
/** One name's version is half of a rename. It belongs in an export only if that has the other name this far. */
export type RenameHalf = Shape<typeof renameHalf>;

const head = model('ExportHead', {
  keyVersion: z.int(),
  salt: text,
  rules: z.array(storedRule),
  lists: z.array(ruleList).optional(),
  keys: z.array(storedKey).optional(),
  migrating: z.literal(true).optional().describe('The registry does not have every name yet.'),
  sinceUs: z.int().describe('Pass it on with each page.'),
});
export type ExportHead = Shape<typeof head>;

const page = model('ExportPage', { rows: z.array(exportedRow), halves: z.array(renameHalf), next: nextPage });
export type ExportPage = Shape<typeof page>;

const exportKey = fields({ salt: exportSalt, exportId: label(64).optional() });
/** An export is known by its salt, and by a digest of its lines. */
export type ExportKey = Shape<typeof exportKey>;

const rules = z.array(exportedRule).default([]);
const restored = model('Restored', {
  restored: z.int(),
  done: z.boolean().optional().describe('The export has been restored already.'),
});
const restoreStep = { answer: restored, problems: ['not_restoring'] } as const;

export const BACKUP_CALLS = calls('register-api', 'admin', {
  'GET /v1/admin/export': { summary: "An export's first line", answer: head },
  'GET /v1/admin/keying': {
    summary: 'What the ids are made with, for an import or a verify',
    answer: model('Keying', { keyVersion: z.int(), salt: text }),
  },
  'GET /v1/admin/export/rows': {
    summary: 'A page of an export',
    query: z.object({
      table,
      after: cursorOf(/^[0-9a-f]{32}-\d{1,16}$/).optional(),
      until: nameId.optional(),
      sinceUs: numberCursor.optional(),
    }),
    answer: page,
  },
  'POST /v1/admin/restore/begin': {
    ...restoreStep,
    summary: "Take an export's salt",
    body: exportKey.extend({ keyVersion: z.int().default(1) }),
    problems: ['not_empty', 'unfinished', 'other_key'],
  },
  'POST /v1/admin/restore/rows': {
    ...restoreStep,
    summary: "Load some of an export's rows",
    body: exportKey.extend({
      rows: batchOf(named('ExportEntry', fields({ table, row: exportedRow }))),
      rules,
      audit: batchOf(auditEntry).default([]),
    }),
  },
  'POST /v1/admin/restore/finish': {
    ...restoreStep,
    summary: 'End a restore',
    body: exportKey.extend({ rules, migrating: flag.default(false), keys: batchOf(storedKey).default([]) }),
  },
  'POST /v1/admin/restore/abort': {
    summary: 'Delete a part of an unfinished restore. Repeat it until it is done',
    answer: model('Aborted', { done: z.boolean() }),
  },
});
