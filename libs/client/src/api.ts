import type { ChecksStatus } from '@dibs/availability';
import type { Reason } from '@dibs/names';
import type {
  Difference,
  HistoryEntry,
  Mode,
  NameRecord,
  Release,
  StoredRule,
  Transfer,
  Verification,
} from '@dibs/registry';

export type { ChecksStatus, Explanation } from '@dibs/availability';
export type { Rule, Syntax } from '@dibs/names';
export type {
  Account,
  ExportedRow,
  ExportPage,
  HistoryEntry,
  ImportClass,
  ImportResult,
  NameRecord,
  Staff,
  StoredRule,
  Table,
  Verification,
} from '@dibs/registry';

export const BATCH_MAX = 1000;

export interface CheckResult {
  readonly username: string;
  readonly available: boolean;
  readonly reason?: Reason;
  readonly message?: string;
  readonly yours?: boolean;
  readonly suggestions?: readonly string[];
}

export type BatchResult = CheckResult | { readonly username: string; readonly error: 'unavailable' };

export interface Reservation {
  readonly username: string | null;
  readonly expiresAt: string;
}

export interface Grant extends Reservation {
  readonly ownerId: string;
  /** The customer's registration must bring it. */
  readonly grant: string;
}

/** What each of the support desk's writes takes, besides an actor and a reason. */
export interface SupportActions {
  readonly assign: { readonly ownerId: string };
  readonly rename: { readonly ownerId: string; readonly to: string };
  readonly release: Release;
  readonly transfer: Transfer;
  readonly lock: object;
  readonly unlock: object;
}

export interface History {
  /** Newest first. */
  readonly history: readonly HistoryEntry[];
  /** Pass it as `before` for the next page. */
  readonly next?: number;
}

export interface RulePreview {
  /** The names that were given to try. */
  readonly usernames: readonly { readonly username: string; readonly matches: boolean }[];
  /** Of the stored names. */
  readonly scanned: number;
  readonly matched: number;
  readonly examples: readonly string[];
  /** Pass it as `after` to read more stored names. */
  readonly next?: string;
}

/** Ids are uniform, so a `next` says what share of the names comes before it. */
export function shareBefore(next: string): number {
  return parseInt(next.slice(0, 12), 16) / 16 ** 12;
}

export interface MigrationStatus {
  readonly mode: Mode;
  readonly since?: string | undefined;
  /** The latest few, newest first. */
  readonly verifications: readonly Verification[];
}

/** Null if the name does not differ after all. */
export type Reconciled = Omit<Difference, 'id'> | null;

export interface ExportHead {
  readonly keyVersion: number;
  readonly salt: string;
  readonly rules: readonly StoredRule[];
  /** The registry does not have every name yet. */
  readonly migrating?: true | undefined;
  /** Pass it on with each page. */
  readonly sinceUs: number;
}

export interface ReshardStatus {
  readonly direction: 'forward' | 'rollback';
  /** Those that are not where they were before it began. */
  readonly movedSlots: number;
  readonly remainingSlots: number;
  readonly slotsByShard: Record<number, number>;
}

/** An RFC 9457 problem. */
export interface Problem {
  readonly title: string;
  readonly status: number;
  readonly code: string;
  readonly detail: string;
  /** With `gone`. */
  readonly record?: NameRecord;
  /** In seconds, with `rename_limit` and `rate_limited`. */
  readonly retryAfter?: number;
  /** An ALTCHA challenge, with `challenge_required`. */
  readonly challenge?: object;
}

export interface SnapshotSummary {
  readonly version: number;
  readonly createdAt: string;
  /** Made by a scan of the shards, not from the previous snapshot. */
  readonly full: boolean;
  readonly count: number;
  readonly capacity: number;
}

export type SnapshotInfo = SnapshotSummary | { readonly version: number; readonly refused: string };

export type RebuildJob = { readonly id: string; readonly full: boolean; readonly progress: number } & (
  | { readonly state: 'waiting' }
  | { readonly state: 'running' }
  | { readonly state: 'done'; readonly snapshot: SnapshotSummary }
  | { readonly state: 'failed'; readonly error: string }
);

export interface Failed {
  readonly error: string;
}

export interface ShardStatus {
  readonly heartbeatAgeMs?: number;
  /** How far the saved positions for events and marks are behind the shard; null before their first heartbeat. */
  readonly readerLagMs?: Record<string, number | null>;
}

export interface QueueStatus {
  readonly name: string;
  readonly waiting: number;
  readonly delayed: number;
  readonly active: number;
  readonly failed: number;
}

export interface FilterStatus {
  readonly snapshot: number;
  /** The lag is null until a heartbeat has vouched for the log. */
  readonly logs: readonly { readonly shard: number; readonly lagMs: number | null; readonly hole?: string }[];
}

export interface NodeStatus {
  readonly service: string;
  readonly name: string;
  readonly filter?: FilterStatus | undefined;
  readonly checks?: ChecksStatus;
  readonly contested?: readonly Contested[];
}

export interface Contested {
  readonly nameId: string;
  /** Registrations that came after the first, in the last few minutes. */
  readonly rivals: number;
  readonly username?: string | null;
}

export interface Status {
  readonly mode: 'embedded' | 'cluster';
  readonly registryId: string;
  readonly shards: readonly ({ readonly number: number; readonly address: string } & (
    ShardStatus | Failed
  ))[];
  readonly contested?: readonly Contested[];
  readonly migration: MigrationStatus | Failed;
  readonly reshard?: ReshardStatus | Failed | undefined;
  readonly snapshot?: SnapshotInfo | Failed | null;
  readonly queues?: readonly QueueStatus[] | Failed;
  readonly nodes?: readonly NodeStatus[] | Failed;
}
