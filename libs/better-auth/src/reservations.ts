import { createHmac } from 'node:crypto';
import type { CallOptions, DibsClient } from 'dibs';
import { isRefusal } from './errors';
import type { Tables } from './tables';

/** A request that is still at work after this long has probably failed unseen. */
const ABANDONED_MS = 30_000;
/** Beyond these, a reservation is left to lapse. */
const OPEN_MAX = 10_000;

interface Open {
  readonly username: string;
  readonly token: string;
  readonly request: object | undefined;
  readonly at: number;
}

/** Keeps a name while its user is being stored, and gives it up if that fails. */
export class Reservations {
  private readonly open = new Set<Open>();

  constructor(
    private readonly dibs: DibsClient,
    private readonly tables: Tables,
    private readonly secret: string,
    private readonly ttlSeconds: number,
  ) {}

  /** The same for each try by one person, so that their own reservation never stands in their way. */
  tokenFor(person: string): string {
    return createHmac('sha256', this.secret).update(`dibs ${person.toLowerCase()}`).digest('base64url');
  }

  /** Gives the name as dibs spells it. An owner needs no reservation for a name that is theirs already. */
  async reserve(
    typed: string,
    token: string,
    request: object | undefined,
    options: CallOptions & { ownerId?: string },
  ): Promise<string> {
    // Noted first, since a reservation whose answer is lost has been made all the same.
    const open = { username: typed, token, request, at: Date.now() };
    if (this.open.size < OPEN_MAX) this.open.add(open);
    try {
      return (
        (await this.dibs.reserve(typed, token, { ...options, ttlSeconds: this.ttlSeconds })).username ?? typed
      );
    } catch (error) {
      if (!isRefusal(error)) throw error;
      this.open.delete(open);
      const { ownerId } = options;
      const own = ownerId === undefined ? undefined : await this.dibs.check(typed, { ownerId });
      if (!own?.yours) throw error;
      return own.username;
    }
  }

  /** The user has been stored with this token, so their row now answers for the name. */
  handOver(token: string, request: object | undefined): void {
    for (const open of this.open)
      if (open.token === token && open.request === request) this.open.delete(open);
  }

  /** Those of a request that has ended, or else the abandoned ones. */
  async cancelUnused(request?: object): Promise<void> {
    const isDue = (open: Open): boolean =>
      request ? open.request === request : open.at < Date.now() - ABANDONED_MS;
    for (const open of [...this.open].filter(isDue)) {
      // A write that seemed to fail may have been committed.
      if ((await this.tables.unconfirmed(open.token)).length === 0)
        await this.dibs.cancel(open.username, open.token);
      this.open.delete(open);
    }
  }
}
