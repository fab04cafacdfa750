import type { NameRecord } from '@dibs/contract';
import { TAKEN } from '@dibs/names';
import { type Erasure, type Outcome, Registry, type Rejection, Resolver, type Row } from '@dibs/registry';
import { Runtime } from '@dibs/runtime';
import { Inject, Injectable } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Counter } from 'prom-client';
import { ProblemError } from '../problem';
import { languageOf } from '../validation';

const DETAILS = {
  not_found: 'Nobody has this username.',
  not_owner: 'This owner does not have this username.',
  locked: 'Support has locked this username.',
  invalid_grant: 'The grant has expired, has been used, or is for another name or owner.',
  idempotency_key_reused: 'This Idempotency-Key was used for another request on this name.',
};
const RENAME_LIMIT = {
  en: 'This username was changed too often. Try again later.',
  zh: '改名过于频繁，请稍后再试',
};

export function problemOf(rejection: Rejection, { request }: FastifyReply): ProblemError {
  const language = languageOf(request);
  switch (rejection.outcome) {
    case 'taken':
      return new ProblemError('taken', TAKEN.message[language]);
    case 'refused':
      return new ProblemError(rejection.refusal.reason, rejection.refusal.message[language]);
    case 'rename_limit':
      return new ProblemError('rename_limit', RENAME_LIMIT[language], {
        retryAfter: Math.ceil(rejection.waitUs / 1e6),
      });
    default:
      return new ProblemError(rejection.outcome, DETAILS[rejection.outcome]);
  }
}

/** Counts each write's outcome, and turns it into an answer. */
@Injectable()
export class Writes {
  private readonly counter: Counter<'operation' | 'outcome'>;

  constructor(
    @Inject(Runtime) runtime: Runtime,
    @Inject(Registry) registry: Registry,
    @Inject(Resolver) private readonly resolver: Resolver,
  ) {
    runtime.counter(
      'dibs_duplicate_keys_total',
      'Registrations whose insert found a row.',
      () => registry.registrations.duplicates,
    );
    this.counter = new Counter({
      name: 'dibs_writes_total',
      help: 'Writes that were answered, by operation and outcome.',
      labelNames: ['operation', 'outcome'],
      registers: [runtime.metrics],
    });
  }

  async counted<Result extends Outcome | Erasure>(
    operation: string,
    write: Promise<Result>,
  ): Promise<Result> {
    const result = await write;
    this.counter.inc({ operation, outcome: result.outcome });
    return result;
  }

  /** Throws the problem for a write that is rejected. One that is a repeat answers 200, never 201. */
  async row(operation: string, reply: FastifyReply, write: Promise<Outcome>): Promise<Row> {
    const result = await this.counted(operation, write);
    if (!('row' in result)) throw problemOf(result, reply);
    if (result.outcome === 'replayed') reply.status(200);
    return result.row;
  }

  async record(...args: Parameters<Writes['row']>): Promise<NameRecord> {
    return this.resolver.recordOf(await this.row(...args));
  }
}
