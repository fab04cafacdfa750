import { z } from 'zod';
import { calls } from '../call';
import {
  fields,
  model,
  named,
  nameId,
  ownerId,
  type Shape,
  text,
  token,
  usernames,
  wholeNumber,
} from '../fields';
import { REASONS } from '../problems';
import { historyEntry } from '../records';
import { matchedRule } from './word-rules';

export const SUGGESTIONS_MAX = 10;

/** In the order in which a check asks them. */
export const LAYERS = ['policy', 'filter', 'local', 'redis', 'shard'] as const;
export type Layer = (typeof LAYERS)[number];

const checkResult = model('CheckResult', {
  username: text,
  available: z.boolean(),
  reason: named('Reason', z.enum(REASONS)).optional(),
  message: text.optional(),
  yours: z.boolean().optional(),
  suggestions: z.array(text).optional(),
});
export type CheckResult = Shape<typeof checkResult>;

const batchResult = z.union([
  checkResult,
  model('Unanswered', { username: text, error: z.literal('unavailable') }),
]);
export type BatchResult = Shape<typeof batchResult>;

const syntax = model('Syntax', {
  minLength: z.int().describe('In code points.'),
  minLengthCjk: z.int().describe('For a name with Han, Hangul or Kana.'),
  maxLength: z.int(),
  separators: text,
  scripts: z.array(text).describe('ASCII stands for a to z. ASCII digits are always allowed.'),
});
/** Which characters a name may have, and how many. */
export type Syntax = Shape<typeof syntax>;

const explanation = model('Explanation', {
  username: text,
  key: text,
  nameId,
  slot: z.int(),
  shard: text,
  layers: z.record(text, text).describe('What each layer of this node says, in words.'),
  rule: matchedRule.optional().describe('The word rule that refuses it, or the exception that allows it.'),
  history: z.array(historyEntry).describe('The newest versions.'),
});
export type Explanation = Shape<typeof explanation>;

const withKey = { role: 'service', orStaff: 'viewer' } as const;
const checking = { problems: ['challenge_required', 'rate_limited'] } as const;

export const CHECK_CALLS = calls('check-api', 'service', {
  'GET /v1/check': {
    ...checking,
    summary: 'Say whether a name is free',
    role: 'anyone',
    // Without a key, these would tell anyone who owns a name.
    accessFor: { ownerId: withKey, token: withKey },
    crossOrigin: true,
    query: z.object({
      username: text,
      ownerId: ownerId.optional(),
      token: token.optional(),
      suggest: wholeNumber(SUGGESTIONS_MAX).optional(),
    }),
    answer: checkResult,
  },
  'POST /v1/check': {
    ...checking,
    ...withKey,
    summary: 'Check many names',
    body: fields({ usernames }),
    answer: model('BatchResults', { results: z.array(batchResult) }),
  },
  'GET /v1/policy': {
    summary: 'The syntax of names',
    role: 'anyone',
    crossOrigin: true,
    answer: syntax,
  },
  'GET /v1/admin/explain': {
    summary: 'What each layer says of a name',
    role: 'viewer',
    query: z.object({ username: text }),
    answer: explanation,
  },
});
