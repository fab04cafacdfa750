import type { Phase } from '@dibs/contract';
import { Unavailable } from './store';

/** Which phase a registry is in. The catalog stores it under these names. */
export interface PhaseState {
  readonly mode: Phase;
  readonly sinceUs: number;
  /** The export that is being restored, or that last was. */
  readonly exportId?: string | undefined;
  /** While a restore is being aborted: the salt that the emptied registry gets. */
  readonly nextSalt?: string | undefined;
}

/** The registry does not have all names yet, so it cannot call one free. */
export class Incomplete extends Unavailable {
  constructor(readonly phase: Exclude<Phase, 'normal'>) {
    super(`the registry is ${phase}`);
  }
}

export function refuseWhileRestoring(phase: Phase): void {
  if (phase === 'restoring') throw new Incomplete(phase);
}
