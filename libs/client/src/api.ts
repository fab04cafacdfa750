// The client takes only types from the contract, so it loads none of its code.
import type { BATCH_MAX as CONTRACT_BATCH_MAX, BodyOf, Difference, Signature } from '@dibs/contract';

export type {
  Account,
  AuditEntry,
  AuditPage,
  BatchResult,
  Caller,
  CheckResult,
  ChecksStatus,
  Contested,
  EventPage,
  Explanation,
  ExportedRow,
  ExportHead,
  ExportPage,
  Failed,
  FilterStatus,
  Grant,
  HealthProblem,
  History,
  HistoryEntry,
  ImportClass,
  ImportResult,
  MatchedRule,
  MigrationStatus,
  NamedKey,
  NameEvent,
  NameRecord,
  NewKey,
  NodeStatus,
  Problem,
  QueueStatus,
  RebuildJob,
  Reservation,
  ReshardStatus,
  Resolution,
  RuleList,
  RuleListSummary,
  RulePreview,
  Sample,
  ShardStatus,
  Signature,
  SnapshotInfo,
  SnapshotSummary,
  Staff,
  Status,
  StoredRule,
  Syntax,
  Table,
  Verification,
  WordRule as Rule,
} from '@dibs/contract';

export const BATCH_MAX: typeof CONTRACT_BATCH_MAX = 1000;

/** What each of the support desk's writes takes, besides an actor and a reason. */
export type SupportActions = {
  readonly [Action in 'assign' | 'rename' | 'release' | 'transfer' | 'lock' | 'unlock']: Omit<
    BodyOf<`POST /v1/admin/usernames/{name}/${Action}`>,
    keyof Signature
  >;
};

/** Null if the name does not differ after all. */
export type Reconciled = Difference | null;

/** Ids are uniform, so a `next` says what share of the names comes before it. */
export function shareBefore(next: string): number {
  return parseInt(next.slice(0, 12), 16) / 16 ** 12;
}
