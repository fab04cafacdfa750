// The feed stores only which version of which name each event is about. The event is made from that version when it is
// read, so the feed holds no text of its own, and an erase has nothing more to find.
import { setTimeout as sleep } from 'node:timers/promises';
import type { EventPage } from '@dibs/contract';
import { eventAbout } from './event';
import type { Pointer, Row } from './row';
import { type NameStore, onlyUnavailable, Unavailable } from './store';

export const EVENTS_KEPT_US = 7 * 24 * 3600 * 1e6;
const PAGE = 500;
const POLL_MS = 100;
const WAITING_MAX = 1000;

/** Pointers, numbered from 1 without gaps, in the order in which they could be read. */
export interface FeedLog {
  append(pointers: readonly Pointer[]): Promise<void>;
  /** The number before the oldest that is kept. */
  start(): Promise<number>;
  last(): Promise<number>;
  /** Undefined unless the log has all that came after this number. */
  after(number: number, limit: number): Promise<Pointer[] | undefined>;
  forgetOld(): Promise<void>;
}

/** The events of the last days, for callers without Kafka. */
export class Feed {
  private waiting = 0;
  /** All who wait share one look at the log. */
  private nextLook: Promise<number> | undefined;

  constructor(
    private readonly log: FeedLog,
    private readonly store: NameStore,
    private readonly registryId: string,
  ) {}

  /** Undefined if the cursor is too old, or is another registry's. With no event, it waits while `mayWait` says so. */
  async read(cursor: string | undefined, mayWait: () => boolean): Promise<EventPage | undefined> {
    const prefix = `${this.registryId.slice(0, 8)}-`;
    if (cursor?.startsWith(prefix) === false) return undefined;
    const from = cursor ? Number(cursor.slice(prefix.length)) : await this.log.start();
    let pointers = await this.log.after(from, PAGE);
    if (pointers?.length === 0 && (await this.untilPast(from, mayWait)))
      pointers = await this.log.after(from, PAGE);
    // The oldest event can expire between two reads.
    if (!pointers) return cursor ? undefined : this.read(cursor, mayWait);

    const versions = await Promise.all(
      pointers.map((pointer) => this.store.readVersion(pointer).catch(onlyUnavailable)),
    );
    const failure = versions.find((version) => version instanceof Unavailable);
    const rows = versions.slice(0, failure && versions.indexOf(failure)) as (Row | undefined)[];
    if (failure && rows.length === 0) throw failure;
    return {
      events: rows.flatMap((row) => (row && eventAbout(row, this.registryId)) ?? []),
      next: `${prefix}${from + rows.length}`,
    };
  }

  private async untilPast(number: number, mayWait: () => boolean): Promise<boolean> {
    if (mayWait() && this.waiting >= WAITING_MAX) throw new Unavailable('too many callers wait for events');
    this.waiting++;
    try {
      while (mayWait()) {
        this.nextLook ??= sleep(POLL_MS)
          .then(() => this.log.last())
          .finally(() => (this.nextLook = undefined));
        if ((await this.nextLook) > number) return true;
      }
      return false;
    } finally {
      this.waiting--;
    }
  }
}
