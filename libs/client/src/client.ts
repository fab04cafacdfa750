import DataLoader from 'dataloader';
import type { BatchResult, CheckResult, NameRecord, Reservation, Syntax } from './api';
import { type CallOptions, DibsError, isDotSegment, Transport } from './transport';

/** Half of what the server takes, so that a burst does not hold up its other callers for long. */
const TOGETHER_MAX = 500;
/** So that a full batch stays under the server's 1 MiB, however its characters are escaped. */
const TOGETHER_LENGTH_MAX = 255;

/** Anything else could fail the whole batch. Plain JavaScript may pass whatever a form gave it. */
function fitsBatch(username: unknown): boolean {
  return typeof username === 'string' && username.length <= TOGETHER_LENGTH_MAX;
}

/** For your backend, with the service key. A refusal, such as `taken`, is thrown as a `DibsError`. */
export class DibsClient extends Transport {
  private readonly together = new DataLoader(
    (usernames: readonly string[]) => this.checkTogether(usernames),
    {
      cache: false,
      maxBatchSize: TOGETHER_MAX,
    },
  );

  /** With a key, checks without options that are made at the same moment share one request. */
  async check(
    username: string,
    {
      client,
      ...query
    }: { suggest?: number; ownerId?: string; token?: string } & Pick<CallOptions, 'client'> = {},
  ): Promise<CheckResult> {
    const isPlain = [client, ...Object.values(query)].every((option) => option === undefined);
    const shared =
      this.key && isPlain && fitsBatch(username) ? await this.together.load(username) : undefined;
    return shared && 'available' in shared
      ? shared
      : this.call('GET /v1/check', { query: { username, ...query } }, { client });
  }

  /** A name that gets no answer here is then asked alone, which gives it its own repeats and its own error. */
  private async checkTogether(usernames: readonly string[]): Promise<(BatchResult | undefined)[]> {
    return usernames.length === 1 ? [undefined] : this.checkAll(usernames);
  }

  async checkAll(usernames: readonly string[]): Promise<BatchResult[]> {
    return [...(await this.call('POST /v1/check', { body: { usernames } })).results];
  }

  policy(): Promise<Syntax> {
    return this.call('GET /v1/policy', {});
  }

  register(
    username: string,
    ownerId: string,
    { reclaim, grant, ...options }: { reclaim?: boolean; grant?: string } & CallOptions = {},
  ): Promise<NameRecord> {
    return this.call('POST /v1/usernames', { body: { username, ownerId, reclaim, grant } }, options);
  }

  /** The record in whatever state it is, or undefined if the name is free. */
  lookUp(username: string): Promise<NameRecord | undefined> {
    return this.call('GET /v1/usernames/{name}', { params: { name: username } }).catch((error: unknown) => {
      if (error instanceof DibsError && ['not_found', 'gone'].includes(error.code))
        return error.problem.record;
      throw error;
    });
  }

  async namesOf(ownerId: string): Promise<NameRecord[]> {
    const records: NameRecord[] = [];
    let after: string | undefined;
    do {
      const page = await (isDotSegment(ownerId)
        ? this.call('GET /v1/owners/usernames', { query: { ownerId, after } })
        : this.call('GET /v1/owners/{ownerId}/usernames', { params: { ownerId }, query: { after } }));
      records.push(...page.usernames);
      after = page.next;
    } while (after);
    return records;
  }

  reserve(
    username: string,
    token: string,
    { ttlSeconds, ownerId, ...options }: { ttlSeconds?: number; ownerId?: string } & CallOptions = {},
  ): Promise<Reservation> {
    return this.call('POST /v1/reservations', { body: { username, token, ttlSeconds, ownerId } }, options);
  }

  confirm(username: string, token: string, ownerId: string, options?: CallOptions): Promise<NameRecord> {
    return this.call('POST /v1/reservations/confirm', { body: { username, token, ownerId } }, options);
  }

  cancel(username: string, token: string, options?: CallOptions): Promise<void> {
    return this.call('POST /v1/reservations/cancel', { body: { username, token } }, options);
  }

  rename(username: string, to: string, ownerId: string, options?: CallOptions): Promise<NameRecord> {
    return this.call(
      'POST /v1/usernames/{name}/rename',
      { params: { name: username }, body: { ownerId, to } },
      options,
    );
  }

  release(
    username: string,
    ownerId: string,
    { hold, ...options }: { hold?: boolean } & CallOptions = {},
  ): Promise<NameRecord> {
    return this.call(
      'POST /v1/usernames/{name}/release',
      { params: { name: username }, body: { ownerId, hold } },
      options,
    );
  }

  /** Returns how many names stay blocked. */
  async erase(ownerId: string, options?: CallOptions): Promise<number> {
    const { erased } = await (isDotSegment(ownerId)
      ? this.call('POST /v1/owners/erase', { body: { ownerId } }, options)
      : this.call('POST /v1/owners/{ownerId}/erase', { params: { ownerId } }, options));
    return erased;
  }
}
