import type { Mapping } from './sources/mapping';

/** How one source was read, for the operator to check. */
export interface Reading extends Mapping {
  readonly source: string;
  /** The first rows, as they were understood. */
  readonly examples: readonly { line: number; username: string; ownerId: string; createdAt: string | null }[];
}
