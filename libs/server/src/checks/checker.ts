import type { IncomingMessage } from 'node:http';
import { type Availability, type CheckCounts, type Limiter, suggest, type Verdict } from '@dibs/check';
import {
  type AnswerOf,
  type BatchResult,
  CALLS,
  type CheckResult,
  type Layer,
  type Role,
} from '@dibs/contract';
import type { Policy } from '@dibs/names';
import { Incomplete, Unavailable } from '@dibs/registry';
import { type Keys, requireAccess } from '../access';
import { ProblemError } from '../problem';
import { turnWithRoom } from '../turns';
import { languageOf, parse } from '../validation';
import { callerFinder, type CallerFinder } from './callers';

export interface CheckParts {
  readonly availability: Availability;
  readonly policy: Policy;
  readonly counts: CheckCounts;
  readonly limiter: Limiter;
  readonly callers: { readonly trustedProxies: readonly string[]; readonly corsOrigins: readonly string[] };
}

const ONE = CALLS['GET /v1/check'];
const MANY = CALLS['POST /v1/check'];
const ACCESS_FOR_FIELD = Object.entries(ONE.accessFor);

const DENIALS = {
  challenge_required: { en: 'Solve the challenge to go on checking names.', zh: '请先完成验证，再继续查询' },
  rate_limited: { en: 'Too many checks. Try again in a minute.', zh: '查询过于频繁，请一分钟后再试' },
};

/** The two check calls. They take their role and schema from the contract, like the calls that Nest serves. */
export class Checker {
  private readonly findCaller: CallerFinder;

  constructor(
    private readonly keys: Keys,
    private readonly parts: CheckParts,
  ) {
    this.findCaller = callerFinder(parts.callers.trustedProxies);
  }

  /** Only a caller with a key is told the layer. */
  async one(request: IncomingMessage, fields: object): Promise<{ result: CheckResult; layer?: Layer }> {
    const { availability, policy, counts } = this.parts;
    const beganAt = performance.now();
    const role = this.keys.roleOf(request);
    const query = parse(ONE.query, fields);
    for (const [field, needed] of ACCESS_FOR_FIELD) if (field in query) requireAccess(needed, role);
    const review = this.admit(request, role, 1);
    if (review) await review;

    const namesCaller = query.ownerId !== undefined || query.token !== undefined;
    const pending = namesCaller
      ? availability.checkFor(query, query.username)
      : availability.check(query.username);
    const verdict = pending instanceof Promise ? await pending : pending;
    counts.time(beganAt);
    const suggestions =
      query.suggest && verdict.refusal
        ? await suggest(availability, policy, verdict, query.suggest)
        : undefined;
    return {
      result: this.resultOf(request, verdict, suggestions),
      layer: role === 'anyone' ? undefined : verdict.layer,
    };
  }

  async many(request: IncomingMessage, body: unknown): Promise<AnswerOf<'POST /v1/check'>> {
    const role = this.keys.roleOf(request);
    requireAccess(MANY, role);
    const { usernames } = parse(MANY.body, body);
    await this.admit(request, role, usernames.length);
    await turnWithRoom(usernames.length);
    const verdicts = await this.parts.availability.checkAll(usernames);
    return {
      results: verdicts.map((verdict, index) =>
        verdict instanceof Unavailable
          ? this.unanswered(usernames[index] ?? '', verdict)
          : this.resultOf(request, verdict),
      ),
    };
  }

  /** During a migration or a restore, a free name is meant to get no answer. */
  countFailure(cause: unknown): void {
    if (!(cause instanceof Incomplete)) this.parts.counts.failed.inc();
  }

  private unanswered(username: string, cause: Unavailable): BatchResult {
    this.countFailure(cause);
    return { username, error: 'unavailable' };
  }

  private resultOf(
    request: IncomingMessage,
    { username, refusal, layer, yours }: Verdict,
    suggestions?: string[],
  ): CheckResult {
    this.parts.counts.add(layer);
    // JSON.stringify is slower for each field that it must leave out.
    if (!refusal)
      return yours === undefined ? { username, available: true } : { username, available: true, yours };
    const message = refusal.message[languageOf(request)];
    return { username, available: false, reason: refusal.reason, message, yours, suggestions };
  }

  /** Undefined if the caller may go on at once. The promise rejects if they may not go on at all. */
  private admit(request: IncomingMessage, role: Role, checks: number): Promise<void> | undefined {
    const { limiter } = this.parts;
    const caller = this.findCaller(request, role);
    if (caller === undefined || limiter.tryAdmit(caller, checks)) return undefined;
    return limiter.review(caller, checks, request.headers['dibs-solution']?.toString()).then((denial) => {
      if (!denial) return;
      const { code, ...extra } = denial;
      throw new ProblemError(code, DENIALS[code][languageOf(request)], extra);
    });
  }
}
