import type { BatchResult, CheckResult, NameRecord, Reservation, Syntax } from './api';
import { type CallOptions, DibsError, isDotSegment, nameSegment, queryOf, Transport } from './transport';

const at = (username: string): string => `/v1/usernames/${nameSegment(username)}`;
const of = (ownerId: string): string => `/v1/owners/${encodeURIComponent(ownerId)}`;

/** For your backend, with the service key. A refusal, such as `taken`, is thrown as a `DibsError`. */
export class DibsClient extends Transport {
  check(
    username: string,
    {
      client,
      ...query
    }: { suggest?: number; ownerId?: string; token?: string } & Pick<CallOptions, 'client'> = {},
  ): Promise<CheckResult> {
    return this.call('GET', `/v1/check${queryOf({ username, ...query })}`, undefined, { client });
  }

  async checkAll(usernames: readonly string[]): Promise<BatchResult[]> {
    return (await this.call<{ results: BatchResult[] }>('POST', '/v1/check', { usernames })).results;
  }

  policy(): Promise<Syntax> {
    return this.call('GET', '/v1/policy');
  }

  register(
    username: string,
    ownerId: string,
    { reclaim, grant, ...options }: { reclaim?: boolean; grant?: string } & CallOptions = {},
  ): Promise<NameRecord> {
    return this.call('POST', '/v1/usernames', { username, ownerId, reclaim, grant }, options);
  }

  /** The record in whatever state it is, or undefined if the name is free. */
  lookUp(username: string): Promise<NameRecord | undefined> {
    return this.call<NameRecord>('GET', at(username)).catch((error: unknown) => {
      if (error instanceof DibsError && ['not_found', 'gone'].includes(error.code))
        return error.problem.record;
      throw error;
    });
  }

  async namesOf(ownerId: string): Promise<NameRecord[]> {
    const records: NameRecord[] = [];
    let after: string | undefined;
    do {
      const page: { usernames: NameRecord[]; next?: string } = await this.call(
        'GET',
        isDotSegment(ownerId)
          ? `/v1/owners/usernames${queryOf({ ownerId, after })}`
          : `${of(ownerId)}/usernames${queryOf({ after })}`,
      );
      records.push(...page.usernames);
      after = page.next;
    } while (after);
    return records;
  }

  reserve(
    username: string,
    token: string,
    { ttlSeconds, ...options }: { ttlSeconds?: number } & CallOptions = {},
  ): Promise<Reservation> {
    return this.call('POST', '/v1/reservations', { username, token, ttlSeconds }, options);
  }

  confirm(username: string, token: string, ownerId: string, options?: CallOptions): Promise<NameRecord> {
    return this.call('POST', '/v1/reservations/confirm', { username, token, ownerId }, options);
  }

  cancel(username: string, token: string, options?: CallOptions): Promise<void> {
    return this.call('POST', '/v1/reservations/cancel', { username, token }, options);
  }

  rename(username: string, to: string, ownerId: string, options?: CallOptions): Promise<NameRecord> {
    return this.call('POST', `${at(username)}/rename`, { ownerId, to }, options);
  }

  release(
    username: string,
    ownerId: string,
    { hold, ...options }: { hold?: boolean } & CallOptions = {},
  ): Promise<NameRecord> {
    return this.call('POST', `${at(username)}/release`, { ownerId, hold }, options);
  }

  /** Returns how many names stay blocked. */
  async erase(ownerId: string, options?: CallOptions): Promise<number> {
    const [path, body] = isDotSegment(ownerId) ? ['/v1/owners/erase', { ownerId }] : [`${of(ownerId)}/erase`];
    return (await this.call<{ erased: number }>('POST', path, body, options)).erased;
  }
}
