import type { NameId } from '@dibs/names';

export interface Difference {
  readonly id: NameId;
  readonly kind: 'missing' | 'extra' | 'other_owner';
  /** A repair takes the name, or its hold, from whoever has it. */
  readonly removal: boolean;
  readonly repaired: boolean;
}

/** One comparison of the registry with a source. */
export interface Verification {
  readonly id: string;
  readonly source: string;
  readonly beganAt: string;
  /** Names that were written after this are not compared. */
  readonly asOf: string;
  readonly repair: boolean;
  /** How many the source has. Null until the run has ended. */
  readonly names: number | null;
  readonly missing: number;
  readonly extra: number;
  readonly otherOwner: number;
  readonly repaired: number;
  /** The source's rows that could not be compared, and how many of those the operator accepts. */
  readonly unreadable: number;
  readonly accepted: number;
  /** It ended, found no difference, and met no more unreadable rows than were accepted. */
  readonly clean: boolean;
}

export type VerificationEnd = Pick<Verification, 'unreadable' | 'accepted'> & { readonly names: number };

export interface Verifications {
  /** Returns the run's id. */
  begin(source: string, repair: boolean, asOfUs?: number): Promise<string>;
  record(id: string, differences: readonly Difference[]): Promise<void>;
  end(id: string, counts: VerificationEnd): Promise<void>;
  /** Gives a function that says how long ago the run's source was read. */
  sourceAge(id: string): Promise<() => number>;
  find(id: string): Promise<Verification | undefined>;
  /** Newest first. */
  latest(count: number): Promise<Verification[]>;
}
