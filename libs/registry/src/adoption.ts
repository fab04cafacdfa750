import type { Mode } from './mode';
import type { Verifications } from './verification';

/** The switch between a registry's modes, which all its nodes follow. */
export interface ModeSwitch {
  read(): Promise<{ mode: Mode; sinceUs: number }>;
  /** Does nothing unless the registry is in the mode `from`. Returns the mode that it is in afterwards. */
  set(from: Mode, to: Mode): Promise<Mode>;
  /** By then every node that still answers has followed. */
  readonly followedAfterMs: number;
}

export interface Adoption {
  readonly mode: ModeSwitch;
  readonly verifications: Verifications;
  /** Waits a little while the logs lag. */
  pace(): Promise<void>;
}

/** An export is known by its salt, and by a digest of its lines. */
export interface ExportKey {
  readonly salt: string;
  readonly exportId?: string | undefined;
}

export interface Restoring {
  /** As this process has it. */
  readonly salt: string;
  /**
   * `begun` also when it takes up a restore of the same export, and `restored` if that has finished. `unfinished`
   * means that a restore of another export has not.
   */
  begin(key: ExportKey): Promise<'begun' | 'restored' | 'not_empty' | 'unfinished'>;
  /** Whether this export is the one that is being restored. */
  isLoading(key: ExportKey): Promise<boolean>;
  /** False unless this export was the one. */
  finish(key: ExportKey, mode: Exclude<Mode, 'restoring'>): Promise<boolean>;
  /** Does a part of emptying a registry whose restore has not finished. True once none is left to do. */
  abort(): Promise<boolean>;
}
