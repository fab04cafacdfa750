import { Unavailable } from './store';

/**
 * `migrating`: another system is the authority, and its writes are mirrored in.
 * `restoring`: an export is being loaded, and nothing else may be written.
 */
export const MODES = ['normal', 'migrating', 'restoring'] as const;
export type Mode = (typeof MODES)[number];

/** The registry does not have all names yet, so it cannot call one free. */
export class Incomplete extends Unavailable {
  constructor(readonly mode: Mode) {
    super(`the registry is ${mode}`);
  }
}

export function refuseWhileRestoring(mode: Mode): void {
  if (mode === 'restoring') throw new Incomplete(mode);
}
