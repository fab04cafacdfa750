// Most requests are checks, and Nest's guards and pipes take longer than a check does. So these two calls are plain
// Fastify routes, which take their path, role and schema from the contract like the rest.
import { type Availability, type CheckCounts, type Limiter, suggest, type Verdict } from '@dibs/check';
import { type AnswerOf, CALLS, type CheckResult, describeCall, type Role } from '@dibs/contract';
import type { Language, Policy } from '@dibs/names';
import { Unavailable } from '@dibs/registry';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import type { Keys } from '../access';
import { ProblemError } from '../problem';
import { languageOf, parse } from '../validation';
import type { CallerFinder } from './callers';

export interface CheckParts {
  readonly availability: Availability;
  readonly policy: Policy;
  readonly counts: CheckCounts;
  readonly limiter: Limiter;
  readonly callers: { readonly trustedProxies: readonly string[]; readonly corsOrigins: readonly string[] };
}

const ONE = CALLS['GET /v1/check'];
const MANY = CALLS['POST /v1/check'];
const ROLE_FOR_FIELD = Object.entries(ONE.roleFor);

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
    throw new ProblemError(code, DENIALS[code][languageOf(request)], extra);
  }

  async function check(request: FastifyRequest, reply: FastifyReply): Promise<CheckResult> {
    const beganAt = performance.now();
    const role = keys.roleOf(request);
    const query = parse(ONE.query, request.query);
    keys.require(ONE.role, role);
    for (const [field, needed] of ROLE_FOR_FIELD) if (field in query) keys.require(needed, role);
    const namesCaller = query.ownerId !== undefined || query.token !== undefined;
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

  async function checkAll(request: FastifyRequest): Promise<AnswerOf<'POST /v1/check'>> {
    const role = keys.roleOf(request);
    keys.require(MANY.role, role);
    const { usernames } = parse(MANY.body, request.body);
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

  fastify.get(describeCall('GET /v1/check').path, check);
  fastify.post(describeCall('POST /v1/check').path, checkAll);
}
