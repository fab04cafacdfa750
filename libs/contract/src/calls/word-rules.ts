import { z } from 'zod';
import { calls } from '../call';
import { fields, idCursor, model, named, nextPage, type Shape, text, time, usernames } from '../fields';

export const RULE_KINDS = ['reserved', 'offensive', 'exception'] as const;
const NOTE_MAX = 200;

export const ruleKind = named(
  'RuleKind',
  z.enum(RULE_KINDS, { error: `must be one of ${RULE_KINDS.join(', ')}` }),
);
const wordRule = fields({ kind: ruleKind, pattern: text });
/** An operator's addition to the word lists. */
export type WordRule = Shape<typeof wordRule>;

export const storedRule = model('StoredRule', { ...wordRule.shape, note: text.optional(), addedAt: time });
export type StoredRule = Shape<typeof storedRule>;

const rulePreview = model('RulePreview', {
  usernames: z.array(model('TriedName', { username: text, matches: z.boolean() })),
  scanned: z.int().describe('Of the stored names.'),
  matched: z.int(),
  examples: z.array(text),
  next: nextPage,
});
export type RulePreview = Shape<typeof rulePreview>;

export const WORD_RULE_CALLS = calls('register-api', 'admin', {
  'GET /v1/admin/rules': {
    summary: 'List the word rules',
    answer: model('StoredRules', { rules: z.array(storedRule) }),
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
  'DELETE /v1/admin/rules/{kind}/{pattern}': { summary: 'Remove a word rule', statuses: [204] },
  'POST /v1/admin/rules/preview': {
    summary: 'Try a word rule',
    body: wordRule.extend({ usernames: usernames.default([]), after: idCursor }),
    answer: rulePreview,
  },
});
