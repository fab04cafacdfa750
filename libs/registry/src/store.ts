import type { Table } from '@dibs/contract';
import type { NameId, PackedIds } from '@dibs/names';
import type { Pointer, Row, Sighting } from './row';

/** dibs cannot know. After a write this means that the outcome is unknown, so the caller repeats it. */
export class Unavailable extends Error {}

/** For `catch`: gives an outage as a value, and throws any other error on. */
export function onlyUnavailable(error: unknown): Unavailable {
  if (error instanceof Unavailable) return error;
  throw error;
}

export type NewRow = Omit<Row, 'createdAtUs' | 'version'> & { readonly createdAtUs?: number | undefined };

/** A shard refuses a write whose version is older than this. So a version is never long before its commit. */
export const VERSION_AGE_MAX_US = 30_000_000;

export type Replacement = readonly [previous: Row, next: Row];

/** Where one of these is a name's current version, writes a new one, which sends it to the history. */
export type Supersede = (versions: readonly Pointer[]) => Promise<unknown>;

export interface Page {
  readonly limit: number;
  readonly after?: NameId | undefined;
  /** The last id to list. */
  readonly until?: NameId | undefined;
  /** Only this owner's rows. */
  readonly ownerId?: string;
  /** Only the rows that support has locked. */
  readonly locked?: true;
  /** The history has many rows for one id. Those of `after` go on from `afterVersion`. */
  readonly table?: Table;
  readonly afterVersion?: number | undefined;
}

export interface HistoryPage {
  readonly limit: number;
  /** A version. */
  readonly before?: number;
  /** Only what a call with this idempotency key wrote. */
  readonly requestKey?: string;
}

/** Rows that have been pending, or expired, for so long. */
export interface Overdue {
  readonly kind: 'pending' | 'expired';
  readonly forUs: number;
  readonly limit: number;
}

/**
 * Where names are decided. Every call reaches the primary, checks in the same statement that the shard
 * holds the slot, waits for one that is moving, and ends in bounded time; otherwise it throws `Unavailable`. A returned write is durable.
 */
export interface NameStore {
  read(id: NameId): Promise<Sighting>;

  /** Like `read`. All the calls of this turn of the event loop, up to 1,000, share one statement on each shard. */
  readInBulk(id: NameId): Promise<Sighting>;

  /** One version of a name, current or past, in bulk like that. */
  readVersion(version: Pointer): Promise<Row | undefined>;

  /** These owners' rows in any state, with one statement on each shard. There may be more if `limit` or more come. */
  rowsOf(ownerIds: readonly string[], limit: number): Promise<Sighting<Row>[]>;

  /** Of any number of rivals one gets the row, stamped with the shard's time. The rest get undefined. */
  insert(row: NewRow): Promise<Row | undefined>;

  /** Succeeds only while `previous` is the current version, which goes to the history. On false, read again. */
  replace(previous: Row, next: Row): Promise<boolean>;

  /** Like `replace` for each, in fewer transactions. */
  replaceAll(replacements: readonly Replacement[]): Promise<boolean[]>;

  /** Rows in any state, in id order. Only an owner's are asked of every shard. */
  list(page: Page): Promise<Sighting<Row>[]>;

  /** The versions that a name had before its current one, newest first. */
  history(id: NameId, page: HistoryPage): Promise<Row[]>;

  /** Like `insert`, in bulk with the other calls of this turn of the event loop, and with no event. A row that has a version keeps it. */
  load(table: Table, row: NewRow | Row): Promise<Row | undefined>;

  /** Blanks this owner's past versions and moved-away copies, and unsigns the transfers from them. Returns 0 if there were none. */
  eraseTraces(ownerId: string, supersede: Supersede): Promise<number>;

  /** Up to `limit` rows from each shard that answers. Among many holds, an expired row may show only in a later call. */
  overdue(since: Overdue): Promise<Sighting<Row>[]>;

  /** The time on the shard whose clock is furthest behind. */
  earliestNowUs(): Promise<number>;

  /** For operators. */
  shardOf(id: NameId): Promise<string>;

  /** Without asking any shard, so it may be unknown or out of date. */
  likelyShardOf(id: NameId): string | undefined;

  /** Every id of these slots that is not `free`, in pages. */
  idsIn(firstSlot: number, lastSlot: number): AsyncIterable<PackedIds>;
}
