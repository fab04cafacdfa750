/** A hold of null is for ever. */
export interface Periods {
  readonly reservationUs: number;
  /** From when a reservation was first made. */
  readonly reservationMaxUs: number;
  readonly renameHoldUs: number | null;
  readonly releaseHoldUs: number | null;
  /** So many renames along one chain of names, within the window. */
  readonly renamesMax: number;
  readonly renameWindowUs: number;
}
