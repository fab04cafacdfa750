import { parseName, TAKEN } from '@dibs/names';
import {
  type Call,
  fingerprintOf,
  type Outcome,
  type Registry,
  type Rejection,
  type Staff,
  type Success,
} from '@dibs/registry';
import type { Runtime } from '@dibs/runtime';
import type { FastifyRequest } from 'fastify';
import { Counter } from 'prom-client';
import { z } from 'zod';
import { languageOf, parse, text } from './input';
import { ProblemError } from './problem';

export const idempotencyKey = text.regex(/^[ -~]{1,255}$/, 'must be 1 to 255 printable ASCII characters');
const headers = z.object({ 'idempotency-key': idempotencyKey.optional() });

const PROBLEMS = {
  not_found: [404, 'Nobody has this username.'],
  not_owner: [403, 'This owner does not have this username.'],
  locked: [423, 'Support has locked this username.'],
  invalid_grant: [422, 'The grant has expired, has been used, or is for another name or owner.'],
  idempotency_key_reused: [422, 'This Idempotency-Key was used for another request on this name.'],
} as const;

export function idempotencyKeyOf(request: FastifyRequest): string | undefined {
  return request.headers['idempotency-key'] === undefined
    ? undefined
    : parse(headers, request.headers)['idempotency-key'];
}

/** `body` is the parsed one, so that spacing and the order of fields do not make another request. */
export function callOf(request: FastifyRequest, body: object & Partial<Staff>): Call {
  const key = idempotencyKeyOf(request);
  const { name = '', ownerId } = request.params as { name?: string; ownerId?: string };
  const { actor, reason } = body;
  return {
    request: key && fingerprintOf(key, [request.routeOptions.url, parseName(name).key, ownerId, body]),
    staff: actor && reason ? { actor, reason } : undefined,
  };
}

export function problemOf(rejection: Rejection, request: FastifyRequest): ProblemError {
  switch (rejection.outcome) {
    case 'taken':
      return new ProblemError(409, 'taken', TAKEN.message[languageOf(request)]);
    case 'refused':
      return new ProblemError(422, rejection.refusal.reason, rejection.refusal.message[languageOf(request)]);
    case 'rename_limit': {
      const retryAfter = Math.ceil(rejection.waitUs / 1e6);
      const detail = {
        en: 'This username was changed too often. Try again later.',
        zh: '改名过于频繁，请稍后再试',
      };
      return new ProblemError(429, 'rename_limit', detail[languageOf(request)], { retryAfter });
    }
    default: {
      const [status, detail] = PROBLEMS[rejection.outcome];
      return new ProblemError(status, rejection.outcome, detail);
    }
  }
}

/** Counts each write's outcome, and throws the problem for one that was rejected. */
export class Writes {
  private readonly counter: Counter<'operation' | 'outcome'>;

  constructor({ metrics }: Runtime, registry: Registry) {
    new Counter({
      name: 'dibs_duplicate_keys_total',
      help: 'Registrations whose insert found a row.',
      registers: [metrics],
      collect() {
        this.reset();
        this.inc(registry.duplicateKeys);
      },
    });
    this.counter = new Counter({
      name: 'dibs_writes_total',
      help: 'Writes that were answered, by operation and outcome.',
      labelNames: ['operation', 'outcome'],
      registers: [metrics],
    });
  }

  count<Result extends { outcome: string }>(operation: string, result: Result): Result {
    this.counter.inc({ operation, outcome: result.outcome });
    return result;
  }

  succeeded(operation: string, request: FastifyRequest, outcome: Outcome): Success {
    this.count(operation, outcome);
    if ('row' in outcome) return outcome;
    throw problemOf(outcome, request);
  }
}
