import DataLoader from 'dataloader';
import type { BatchResult, CheckResult, EventPage, NameRecord, Reservation, Resolution, Syntax } from './api';
import { type CallOptions, DibsError, isDotSegment, Transport } from './transport';

/** Half of what the server takes, so that a burst does not hold up its other callers for long. */
const TOGETHER_MAX = 500;
/** So that a full batch stays under the server's 1 MiB, however its characters are escaped. */
const TOGETHER_LENGTH_MAX = 255;

/** Anything else could fail the whole batch. Plain JavaScript may pass whatever a form gave it. */
function fitsBatch(username: unknown): boolean {
  return typeof username === 'string' && username.length <= TOGETHER_LENGTH_MAX;
}

/** What lets an owner have a name that is kept for them. */
interface Entitlement {
  readonly token?: string | undefined;
  readonly grant?: string | undefined;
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
      language,
      ...query
    }: { suggest?: number; ownerId?: string; token?: string } & Pick<CallOptions, 'client' | 'language'> = {},
  ): Promise<CheckResult> {
    const isPlain = [client, language, ...Object.values(query)].every((option) => option === undefined);
    const shared =
      this.key && isPlain && fitsBatch(username) ? await this.together.load(username) : undefined;
    return shared && 'available' in shared
      ? shared
      : this.call('GET /v1/check', { query: { username, ...query } }, { client, language });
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

  /** Makes this the owner's one name, by registering or renaming as needed. It is safe to repeat at any time. */
  setUsername(
    ownerId: string,
    username: string,
    { token, grant, ...options }: Entitlement & CallOptions = {},
  ): Promise<NameRecord> {
    const body = { username, token, grant };
    return isDotSegment(ownerId)
      ? this.call('PUT /v1/owners/username', { body: { ...body, ownerId } }, options)
      : this.call('PUT /v1/owners/{ownerId}/username', { params: { ownerId }, body }, options);
  }

  /** Gives the owner a name that is made from such hints as a display name or an e-mail address, unless they have one. */
  generateUsername(
    ownerId: string,
    hints: readonly string[],
    { ascii, ...options }: { ascii?: boolean | undefined } & CallOptions = {},
  ): Promise<NameRecord> {
    const body = { hints, ascii };
    return isDotSegment(ownerId)
      ? this.call('POST /v1/owners/username/generate', { body: { ...body, ownerId } }, options)
      : this.call('POST /v1/owners/{ownerId}/username/generate', { params: { ownerId }, body }, options);
  }

  /** The current names of up to 1,000 names and owners, in order. */
  resolve(
    body: { usernames?: readonly string[]; ownerIds?: readonly string[] },
    options?: CallOptions,
  ): Promise<Resolution> {
    return this.call('POST /v1/resolve', { body }, options);
  }

  /** The events after a cursor, or from the oldest on. If there are none yet, it waits for up to `wait` seconds. */
  events({
    after,
    wait,
    ...options
  }: { after?: string | undefined; wait?: number } & CallOptions = {}): Promise<EventPage> {
    return this.call('GET /v1/events', { query: { after, wait } }, options, (wait ?? 0) * 1000);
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

  rename(
    username: string,
    to: string,
    ownerId: string,
    { token, grant, ...options }: Entitlement & CallOptions = {},
  ): Promise<NameRecord> {
    return this.call(
      'POST /v1/usernames/{name}/rename',
      { params: { name: username }, body: { ownerId, to, token, grant } },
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
  async erase(
    ownerId: string,
    { reason, ...options }: { reason?: string | undefined } & CallOptions = {},
  ): Promise<number> {
    const { erased } = await (isDotSegment(ownerId) || reason !== undefined
      ? this.call('POST /v1/owners/erase', { body: { ownerId, reason } }, options)
      : this.call('POST /v1/owners/{ownerId}/erase', { params: { ownerId } }, options));
    return erased;
  }
}
