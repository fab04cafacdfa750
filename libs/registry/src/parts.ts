import type { Keying, NameId, Policy } from '@dibs/names';
import type { Ledger } from './ledger';
import type { Periods } from './ownership/periods';

/** Spares a shard the inserts of many rivals. It only delays: the shard still decides. */
export interface Gate {
  /** Notes an attempt, and says whether there was another just before it. */
  contested(id: NameId): boolean;
  /** True at once for the rival that goes first; false, after a short wait, for the others. */
  enter(id: NameId): Promise<boolean>;
}

export interface RegistryParts extends Keying {
  readonly ledger: Ledger;
  readonly policy: Policy;
  readonly periods: Periods;
  /** Takes an owner who is being erased out of the word rules. */
  readonly forgetOwner?: (ownerId: string) => Promise<void>;
  readonly gate?: Gate | undefined;
}
