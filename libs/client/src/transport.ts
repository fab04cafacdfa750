import type { AnswerOf, Problem, RequestOf, Route } from '@dibs/contract';
import pRetry from 'p-retry';

const TIMEOUT_MS = 15_000;

/** The server answered with a problem. */
export class DibsError extends Error {
  /** Stable, such as `taken`. */
  readonly code: string;

  constructor(readonly problem: Problem) {
    super(problem.detail);
    this.code = problem.code;
  }
}

export interface ClientOptions {
  /** How often a call is repeated after a 503 or no answer. The default is 3. */
  readonly retries?: number;
  /** The language of messages, as in Accept-Language. */
  readonly language?: string;
}

export interface CallOptions {
  /** One is made for each write. Give your own to make it safe to repeat from another process too. */
  readonly idempotencyKey?: string | undefined;
  /** The end user's address, whose checks are then limited like anonymous ones. */
  readonly client?: string | undefined;
  /** For this call, in place of the client's own. */
  readonly language?: string | undefined;
  /** Ends the call and its repeats. */
  readonly signal?: AbortSignal | undefined;
}

/** Not randomUUID(), which a page served over plain HTTP lacks. */
function randomKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join('-');
}

/** URLs drop the segments `.` and `..`, however they are encoded. */
export function isDotSegment(text: string): boolean {
  return text === '.' || text === '..';
}

interface Parts {
  readonly params?: Readonly<Record<string, string>>;
  readonly query?: Readonly<Record<string, string | number | undefined>>;
  readonly body?: object;
}

function urlOf(template: string, { params = {}, query = {} }: Parts): string {
  const path = template.replace(/\{(\w+)\}/g, (_, part: string) => {
    const value = String(params[part]);
    // dibs trims names, so a space keeps the dots, and an empty name, in the URL.
    const isDropped = part !== 'ownerId' && (isDotSegment(value) || value === '');
    return encodeURIComponent(isDropped ? ` ${value}` : value);
  });
  const given = Object.entries(query).flatMap(([name, value]): [string, string][] =>
    value === undefined ? [] : [[name, String(value)]],
  );
  return given.length > 0 ? `${path}?${new URLSearchParams(given).toString()}` : path;
}

/** Sends calls, and repeats those whose outcome is unknown. Every attempt of a write has the same Idempotency-Key. */
export class Transport {
  constructor(
    private readonly url: string,
    protected readonly key?: string,
    private readonly options: ClientOptions = {},
  ) {}

  protected async call<R extends Route>(
    route: R,
    request: RequestOf<R>,
    { idempotencyKey = randomKey(), client, language = this.options.language, signal }: CallOptions = {},
    waitMs = 0,
  ): Promise<AnswerOf<R>> {
    const [method, template = ''] = route.split(' ');
    const [path, { body }] = [urlOf(template, request as Parts), request as Parts];
    const { retries = 3 } = this.options;
    const headers = {
      ...(this.key && { authorization: `Bearer ${this.key}` }),
      ...(body && { 'content-type': 'application/json' }),
      ...(method === 'POST' && { 'idempotency-key': idempotencyKey }),
      ...(language && { 'accept-language': language }),
      ...(client && { 'dibs-client': client }),
    };
    return pRetry(
      () =>
        this.attempt<AnswerOf<R>>(path, {
          method,
          headers,
          body: body && JSON.stringify(body),
          signal: AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS + waitMs), ...(signal ? [signal] : [])]),
        }),
      {
        retries,
        signal,
        minTimeout: 250,
        maxTimeout: 2000,
        randomize: true,
        shouldRetry: ({ error }) => !(error instanceof DibsError) || error.code === 'unavailable',
      },
    );
  }

  private async attempt<T>(path: string, init: RequestInit): Promise<T> {
    const { origin } = new URL(this.url);
    try {
      const response = await fetch(this.url.replace(/\/$/, '') + path, init);
      if (response.status === 204) return undefined as T;
      const answer = await response.json();
      if (!response.ok) throw new DibsError(answer as Problem);
      return answer as T;
    } catch (cause) {
      if (cause instanceof DibsError) throw cause;
      throw new Error(
        cause instanceof SyntaxError
          ? `${origin} answered, but not as dibs would`
          : `no answer from ${origin}`,
        { cause },
      );
    }
  }
}
