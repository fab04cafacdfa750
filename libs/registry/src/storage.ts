import type { StoredRule } from '@dibs/contract';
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

/** All that the use cases need of a registry's databases, whether SQLite or MySQL. */
export interface Storage {
  /** As this process has it. */
  readonly salt: string;
  readonly store: NameStore;
  readonly phase: SharedDocument<PhaseState>;
  readonly wordRules: SharedDocument<StoredRule[]>;
  /** A restore replaces the salt that the registry was made with. Every process then restarts. */
  readonly restoredSalt: SharedDocument<string | undefined>;
  readonly restoreTarget: RestoreTarget;
  readonly verifications: Verifications;
  /** Waits until every node that still answers has seen a change to a document. */
  untilFollowed(): Promise<void>;
  /** Bulk writes call it between batches. It waits a little while the change logs lag. */
  pace(): Promise<void>;
}
