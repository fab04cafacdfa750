// Checks are most of all requests, so they are plain Fastify routes: Nest's pipeline would cost more than a check.
import {
  type Availability,
  type CheckCounts,
  suggest,
  SUGGESTIONS_MAX,
  type Verdict,
} from '@dibs/availability';
import type { BatchResult, CheckResult } from '@dibs/client';
import type { Limiter } from '@dibs/limits';
import type { Language, Policy } from '@dibs/names';
import { Unavailable } from '@dibs/registry';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { Keys, Role } from './access';
import type { CallerFinder } from './callers';
import { fields, languageOf, ownerId, parse, text, token, usernames } from './input';
import { ProblemError } from './problem';

export interface CheckParts {
  readonly availability: Availability;
  readonly policy: Policy;
  readonly counts: CheckCounts;
  readonly limiter: Limiter;
}

export const checkQuery = z.object({
  username: text,
  ownerId: ownerId.optional(),
  token: token.optional(),
  suggest: text
    .refine(
      (count) => /^\d+$/.test(count) && +count <= SUGGESTIONS_MAX,
      `must be from 0 to ${SUGGESTIONS_MAX}`,
    )
    .meta({ type: 'integer', minimum: 0, maximum: SUGGESTIONS_MAX })
    .transform(Number)
    .optional(),
});
export const explainQuery = z.object({ username: text });
export const batchBody = fields({ usernames });

const DENIALS = {
  challenge_required: { en: 'Solve the challenge to go on checking names.', zh: '请先完成验证，再继续查询' },
  rate_limited: { en: 'Too many checks. Try again in a minute.', zh: '查询过于频繁，请一分钟后再试' },
};

export function mountChecks(
  fastify: FastifyInstance,
  keys: Keys,
  { availability, policy, counts, limiter }: CheckParts,
  findCaller: CallerFinder,
): void {
  function resultOf({ username, refusal, layer, yours }: Verdict, language: Language): CheckResult {
    counts.add(layer);
    return {
      username,
      available: !refusal,
      reason: refusal?.reason,
      message: refusal?.message[language],
      yours,
    };
  }

  async function admit(request: FastifyRequest, role: Role, checks: number): Promise<void> {
    const caller = findCaller(request.raw, role);
    if (caller === undefined || limiter.tryAdmit(caller, checks)) return;
    const denial = await limiter.review(caller, checks, request.headers['dibs-solution']?.toString());
    if (!denial) return;
    const { code, ...extra } = denial;
    throw new ProblemError(429, code, DENIALS[code][languageOf(request)], extra);
  }

  async function check(request: FastifyRequest, reply: FastifyReply): Promise<CheckResult> {
    const beganAt = performance.now();
    const role = keys.roleOf(request);
    const query = parse(checkQuery, request.query);
    const namesCaller = query.ownerId !== undefined || query.token !== undefined;
    // Without a key this would tell anyone who owns a name.
    if (namesCaller) keys.require('service', role);
    await admit(request, role, 1);

    const verdict = await (namesCaller
      ? availability.checkFor(query, query.username)
      : availability.check(query.username));
    counts.time(beganAt);
    if (role !== 'anyone') reply.header('dibs-layer', verdict.layer);
    const result = resultOf(verdict, languageOf(request));
    if (!query.suggest || result.available) return result;
    return { ...result, suggestions: await suggest(availability, policy.syntax, verdict, query.suggest) };
  }

  async function checkAll(request: FastifyRequest): Promise<{ results: BatchResult[] }> {
    const role = keys.roleOf(request);
    keys.require('service', role);
    const { usernames } = parse(batchBody, request.body);
    await admit(request, role, usernames.length);
    const language = languageOf(request);
    const verdicts = await availability.checkAll(usernames);
    return {
      results: verdicts.map((verdict, index) =>
        verdict instanceof Unavailable
          ? { username: usernames[index] ?? '', error: 'unavailable' }
          : resultOf(verdict, language),
      ),
    };
  }

  fastify.get('/v1/check', check);
  fastify.post('/v1/check', checkAll);
  fastify.get('/v1/admin/explain', (request) => {
    keys.require('admin', keys.roleOf(request));
    return availability.explain(parse(explainQuery, request.query).username);
  });
  fastify.get('/v1/policy', () => policy.syntax);
}
