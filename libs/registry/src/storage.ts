import type { RuleList, StoredKey, StoredRule } from '@dibs/contract';
import type { Keying } from '@dibs/names';
import type { AuditLog } from './audit';
import type { FeedLog } from './feed';
import type { Verifications } from './migration/verification';
import type { PhaseState } from './phase';
import type { NameStore } from './store';

/** A small value that every node of a registry follows. */
export interface SharedDocument<T> {
  /** As this process last saw it. */
  readonly current: T;
  /** Calls `listener` now, and at each change. */
  watch(listener: (value: T) => void): void;
  /** From the shard that decides. */
  read(): Promise<T>;
  /** `edit` may run more than once. It gives the answer, and the next value unless nothing changes. */
  change<Answer>(edit: (value: T, nowUs: number) => [answer: Answer, next?: T]): Promise<Answer>;
}

/** What a restore does to all shards at once. */
export interface RestoreTarget {
  isEmpty(): Promise<boolean>;
  /** From now on, the shards refuse every process that has another salt. */
  admit(salt: string): Promise<void>;
  /** Deletes some rows of each shard, unless it has come to refuse this process. */
  deleteSome(): Promise<void>;
}

/** Where the parts of a long list wait for the call that loads it. */
export interface ListParts {
  /** Returns the part's id. */
  add(patterns: readonly string[]): Promise<string>;
  /** Undefined once newer parts have pushed it out. */
  read(id: string): Promise<string[] | undefined>;
}

/** All that the use cases need of a registry's databases, whether SQLite or MySQL. The salt is as this process has it. */
export interface Storage extends Keying {
  readonly registryId: string;
  readonly store: NameStore;
  readonly feed: FeedLog;
  readonly phase: SharedDocument<PhaseState>;
  readonly wordRules: SharedDocument<StoredRule[]>;
  readonly ruleLists: SharedDocument<RuleList[]>;
  readonly listParts: ListParts;
  readonly keys: SharedDocument<StoredKey[]>;
  readonly audit: AuditLog;
  /** A restore replaces the salt that the registry was made with. Every process then restarts. */
  readonly restoredSalt: SharedDocument<string | undefined>;
  readonly restoreTarget: RestoreTarget;
  readonly verifications: Verifications;
  /** Waits until every node that still answers has seen a change to a document. */
  untilFollowed(): Promise<void>;
  /** Bulk writes call it between batches. It waits a little while the change logs lag. */
  pace(): Promise<void>;
}
