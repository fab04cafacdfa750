import { STATUS_CODES } from 'node:http';
import { type Problem, PROBLEM_STATUSES, type ProblemCode } from '@dibs/contract';
import { Incomplete, Unavailable } from '@dibs/registry';
import { Runtime } from '@dibs/runtime';
import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException, Inject } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { LRUCache } from 'lru-cache';

export const PROBLEM_TYPE = 'application/problem+json; charset=utf-8';

export class ProblemError extends Error {
  constructor(
    readonly code: ProblemCode,
    detail: string,
    readonly extra: Pick<Problem, 'record' | 'retryAfter' | 'challenge'> = {},
    readonly status = PROBLEM_STATUSES.find((one) => one.code === code)?.status ?? 500,
  ) {
    super(detail);
  }

  get body(): Problem {
    const { status, code, message: detail, extra } = this;
    return { title: STATUS_CODES[status] ?? 'Error', status, code, detail, ...extra };
  }

  get headers(): Record<string, string> {
    if (this.status === 401) return { 'www-authenticate': 'Bearer' };
    return this.status === 429 || this.status === 503
      ? { 'retry-after': String(this.extra.retryAfter ?? 1) }
      : {};
  }
}

/** A request that was refused before it reached a route. */
export function requestProblem(status: number, detail: string): ProblemError {
  const hint = status === 415 ? '. Send Content-Type: application/json.' : '';
  const code = PROBLEM_STATUSES.find((one) => one.status === status)?.code ?? 'bad_request';
  return new ProblemError(code, detail + hint, {}, status);
}

export function sendProblem(reply: FastifyReply, problem: ProblemError): void {
  reply.status(problem.status).headers(problem.headers).type(PROBLEM_TYPE).send(JSON.stringify(problem.body));
}

/** The one place where a thrown error becomes an answer. */
@Catch()
export class ProblemFilter implements ExceptionFilter {
  /** An outage fails every request in the same way, and is logged once in a while. */
  private readonly logged = new LRUCache<string, true>({ max: 100, ttl: 10_000 });

  constructor(@Inject(Runtime) private readonly runtime: Runtime) {}

  catch(error: unknown, host: ArgumentsHost): void {
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    sendProblem(reply, this.problemOf(error, reply.request.id));
  }

  problemOf(err: unknown, requestId: string): ProblemError {
    if (err instanceof ProblemError) return err;
    if (err instanceof HttpException && err.getStatus() < 500)
      return requestProblem(err.getStatus(), err.message);
    if (err instanceof Incomplete)
      return new ProblemError(err.phase, `This registry is ${err.phase}, and does not have every name yet.`);
    if (err instanceof Unavailable) {
      if (!this.logged.has(err.message)) {
        this.logged.set(err.message, true);
        this.runtime.log.warn({ requestId, cause: err.message }, 'answering 503');
      }
      return new ProblemError('unavailable', 'dibs cannot answer just now. Repeat the request.');
    }
    this.runtime.log.error({ requestId, err }, 'a request failed');
    return new ProblemError('internal', 'dibs failed. Its log has the cause.');
  }
}

/** The value, or a 404 if there is none. */
export function found<T>(value: T | undefined, detail: string): T {
  if (value === undefined) throw new ProblemError('not_found', detail);
  return value;
}
