import type { Staff, State, WriteKind } from '@dibs/contract';
import type { NameId } from '@dibs/names';

/** All that a shard knows of one name. Times are microseconds on that shard's clock. */
export interface Row {
  readonly id: NameId;
  readonly username: string | null;
  readonly ownerId: string | null;
  readonly state: State;
  /** When the name becomes free by itself, if ever. */
  readonly expiresAtUs: number | null;
  readonly createdAtUs: number;
  /** `max(previous + 1, clock)`: orders all writes of one id. */
  readonly version: number;
  /** What wrote this version, which decides its event. */
  readonly lastWrite: WriteKind;
  /** The fingerprint of the call that wrote this version, if it had an idempotency key. */
  readonly request: string | null;
  readonly details: Details;
  /** Written in bulk, by a slot move, an import or a restore, so it makes no event. */
  readonly copied?: boolean;
}

/** What few rows have. It is stored as JSON, so these names are part of the shard schema. */
export interface Details {
  /** Of a reservation's token, or a grant's. */
  readonly tokenHash?: string;
  /** A locked hold does not expire, and has this long left when it is unlocked. */
  readonly lock?: { readonly remainingUs: number | null };
  /** The latest renames along this chain of names. */
  readonly renamedAtUs?: readonly number[];
  readonly renamedTo?: string;
  /** Read it through `isHeldBySupport`. */
  readonly heldBySupport?: boolean;
  /** Proof that a rename from this row committed. Every later write keeps it. */
  readonly receipt?: Receipt;
  /** On a pending row: all that anyone needs to finish the rename, or to undo it. */
  readonly intent?: RenameIntent;
  /** On the version that a rename made active: the old name. */
  readonly from?: FormerName;
  /** On a generated name, until it is known to be its owner's only one. */
  readonly tentative?: true;
  /** On a version that support staff wrote. */
  readonly staff?: Staff;
  /** On the memo of a keyed erase: its answer. */
  readonly erased?: number;
}

export interface FormerName {
  readonly nameId: string;
  readonly username: string | null;
  readonly version: number;
}

export interface Receipt {
  readonly nameId: string;
  readonly pendingVersion: number;
  /** The version of the old row that committed. */
  readonly heldVersion: number;
}

export interface RenameIntent {
  readonly from: FormerName;
  readonly holdUs: number | null;
  readonly request: string | null;
  /** What the pending row replaced, unless the name was free. Without a state, it is the owner's hold. */
  readonly replaced?: Pick<Row, 'username' | 'expiresAtUs' | 'createdAtUs' | 'details'> &
    Partial<Pick<Row, 'state' | 'ownerId'>>;
}

/** One version of one name. */
export type Pointer = Pick<Row, 'id' | 'version'>;

/** What one read found: a row or none, and the shard's time, by which the row may have expired. */
export interface Sighting<Found extends Row | undefined = Row | undefined> {
  readonly row: Found;
  readonly nowUs: number;
}

/** The row, unless the name is free. */
export function occupant({ row, nowUs }: Sighting): Row | undefined {
  if (!row || row.state === 'free') return undefined;
  return row.expiresAtUs === null || row.expiresAtUs > nowUs ? row : undefined;
}

/** Support took this name from its owner. The write that did so shows it by its signature, and later ones by a flag. */
export function isHeldBySupport({ state, lastWrite, details: { heldBySupport, staff } }: Row): boolean {
  if (state !== 'held') return false;
  return heldBySupport ?? (staff !== undefined && (lastWrite === 'release' || lastWrite === 'rename_away'));
}

export function nextVersion({ row, nowUs }: Sighting): number {
  return Math.max((row?.version ?? 0) + 1, nowUs);
}

/** A row as it looked when it was written. */
export function atCommit(row: Row): Sighting<Row> {
  return { row, nowUs: row.version };
}
