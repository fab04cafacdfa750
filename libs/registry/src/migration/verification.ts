import type { Difference, Verification } from '@dibs/contract';
import type { NameId } from '@dibs/names';

export type Finding = Difference & { readonly id: NameId };

export type VerificationEnd = Pick<Verification, 'unreadable' | 'accepted'> & { readonly names: number };

/** The record of each comparison with a source. */
export interface Verifications {
  /** Returns the run's id. */
  begin(source: string, repair: boolean, asOfUs?: number): Promise<string>;
  record(id: string, findings: readonly Finding[]): Promise<void>;
  end(id: string, counts: VerificationEnd): Promise<void>;
  /** Gives a function that says how long ago the run's source was read. */
  sourceAge(id: string): Promise<() => number>;
  find(id: string): Promise<Verification | undefined>;
  /** Newest first. */
  latest(count: number): Promise<Verification[]>;
}
