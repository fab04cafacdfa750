import { z } from 'zod';
import { calls } from '../call';
import {
  fields,
  idCursor,
  label,
  model,
  named,
  nextPage,
  ownerId,
  reason,
  type Shape,
  text,
  time,
  usernames,
} from '../fields';

export const RULE_KINDS = ['reserved', 'protected', 'offensive', 'exception'] as const;
const NOTE_MAX = 200;
/** In all lists together. */
export const LISTED_RULES_MAX = 250_000;
/** So many of the newest parts are kept. */
export const LIST_PARTS_MAX = 50;

export const ruleKind = named(
  'RuleKind',
  z.enum(RULE_KINDS, { error: `must be one of ${RULE_KINDS.join(', ')}` }),
);
const wordRule = fields({
  kind: ruleKind,
  pattern: text,
  ownerId: ownerId.optional().describe('Of a protected name: the owner who may have it.'),
});
/** An operator's addition to the word lists. */
export type WordRule = Shape<typeof wordRule>;

export const storedRule = model('StoredRule', { ...wordRule.shape, note: text.optional(), addedAt: time });
export type StoredRule = Shape<typeof storedRule>;

export const matchedRule = model('MatchedRule', {
  ...wordRule.shape,
  list: text.optional().describe('The list that it is in, if any.'),
  builtIn: z.literal(true).optional(),
});
/** The rule that decides about a name. */
export type MatchedRule = Shape<typeof matchedRule>;

export const listName = label(100);
const patterns = z
  .array(text, 'must be an array of strings')
  .max(LISTED_RULES_MAX, `must have at most ${LISTED_RULES_MAX} items`);
const listHead = { kind: ruleKind, name: listName, importedAt: time };

export const ruleList = model('RuleList', { ...listHead, patterns });
/** Rules of one kind that are loaded, replaced and removed together. */
export type RuleList = Shape<typeof ruleList>;

const listSummary = model('RuleListSummary', { ...listHead, rules: z.int() });
export type RuleListSummary = Shape<typeof listSummary>;

const rulePreview = model('RulePreview', {
  usernames: z.array(
    model('TriedName', {
      username: text,
      matches: z.boolean(),
      rule: matchedRule.optional().describe('The one that decides about this name now.'),
    }),
  ),
  scanned: z.int().describe('Of the stored names.'),
  matched: z.int(),
  examples: z.array(text),
  next: nextPage,
});
export type RulePreview = Shape<typeof rulePreview>;

export const WORD_RULE_CALLS = calls('register-api', 'admin', {
  'GET /v1/admin/rules': {
    summary: 'List the word rules, and the lists of them',
    role: 'viewer',
    answer: model('StoredRules', { rules: z.array(storedRule), lists: z.array(listSummary) }),
  },
  'POST /v1/admin/rules': {
    summary: 'Add a word rule',
    body: wordRule.extend({
      note: text.max(NOTE_MAX, `must have at most ${NOTE_MAX} characters`).optional(),
    }),
    answer: storedRule,
    statuses: [201, 200],
    problems: ['too_many_rules'],
  },
  'DELETE /v1/admin/rules/{kind}/{pattern}': {
    summary: 'Remove a word rule',
    query: z.object({ reason: reason.optional() }),
    statuses: [204],
  },
  'POST /v1/admin/rules/preview': {
    summary: 'Try a word rule',
    role: 'viewer',
    body: wordRule.extend({ usernames: usernames.default([]), after: idCursor }),
    answer: rulePreview,
  },

  'GET /v1/admin/lists/{kind}/{list}': { summary: 'Read a list of rules', role: 'viewer', answer: ruleList },
  'PUT /v1/admin/lists/{kind}/{list}': {
    summary: 'Load a list of rules, or replace it',
    body: fields({
      parts: z
        .array(text)
        .max(LIST_PARTS_MAX, `must have at most ${LIST_PARTS_MAX} items`)
        .default([])
        .describe('The ids of parts, which come before `patterns`.'),
      patterns: patterns.default([]),
      importedAt: time.optional().describe('For a restore.'),
    }),
    answer: listSummary,
    statuses: [201, 200],
    problems: ['too_many_rules'],
  },
  'DELETE /v1/admin/lists/{kind}/{list}': { summary: 'Remove a list of rules', statuses: [204] },
  'POST /v1/admin/lists/parts': {
    summary: 'Send a part of a list that is too long for one body',
    body: fields({ patterns }),
    answer: model('ListPart', { id: text }),
  },
});
