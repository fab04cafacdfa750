import { z } from 'zod';
import { model, type Shape, text } from './fields';
import { nameRecord } from './records';

/** Why the policy refuses a name. */
export const POLICY_REASONS = [
  'reserved',
  'offensive',
  'too_short',
  'too_long',
  'invalid_character',
  'invalid_format',
  'mixed_script',
  'lookalike',
] as const;
export const REASONS = ['taken', ...POLICY_REASONS] as const;
/** Why a name is not available, for programs. */
export type Reason = (typeof REASONS)[number];

/** The codes that go with each status. */
const PROBLEMS = {
  400: ['bad_request'],
  401: ['unauthorized'],
  403: ['forbidden', 'not_owner'],
  404: ['not_found'],
  408: ['timeout'],
  409: [
    'taken',
    'too_many_rules',
    'key_exists',
    'too_many_keys',
    'not_verified',
    'not_empty',
    'unfinished',
    'not_restoring',
    'other_key',
    'embedded',
  ],
  410: ['gone', 'cursor_expired'],
  413: ['too_large'],
  414: ['too_large'],
  415: ['unsupported_media_type'],
  422: [...POLICY_REASONS, 'invalid_grant', 'idempotency_key_reused'],
  423: ['locked'],
  429: ['rename_limit', 'challenge_required', 'rate_limited'],
  431: ['too_large'],
  500: ['internal'],
  503: ['unavailable', 'migrating', 'restoring', 'starting'],
} as const;
export type ProblemCode = (typeof PROBLEMS)[keyof typeof PROBLEMS][number];

export const PROBLEM_STATUSES: readonly { status: number; code: ProblemCode }[] = Object.entries(
  PROBLEMS,
).flatMap(([status, codes]) => codes.map((code) => ({ status: Number(status), code })));

/** Any call can meet these. */
export const COMMON_PROBLEMS: readonly ProblemCode[] = [
  ...(['bad_request', 'unauthorized', 'forbidden', 'not_found', 'timeout', 'too_large'] as const),
  ...(['unsupported_media_type', 'internal', 'unavailable', 'migrating', 'restoring'] as const),
];

export const problem = model('Problem', {
  title: text,
  status: z.int(),
  code: text.describe('Stable.'),
  detail: text,
  record: nameRecord.optional(),
  retryAfter: z.int().optional().describe('In seconds, with rename_limit and rate_limited.'),
  challenge: z
    .custom<object>()
    .meta({ type: 'object' })
    .optional()
    .describe("ALTCHA's, with challenge_required."),
});
/** An RFC 9457 problem. */
export type Problem = Shape<typeof problem>;
