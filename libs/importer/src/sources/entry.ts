import { labelFault, OWNER_ID_MAX } from '@dibs/contract';
import { type DateOrder, type Moment, momentOf } from './dates';

export interface SourceOptions {
  /** Names of columns, where the usual ones do not fit. With `header: false`, their numbers. */
  readonly usernameField?: string | undefined;
  readonly ownerField?: string | undefined;
  readonly createdField?: string | undefined;
  readonly header?: boolean | undefined;
  readonly encoding?: string | undefined;
  readonly dateOrder?: DateOrder | undefined;
}

/** One row of a source. */
export interface Entry {
  /** In a table, the row's number. */
  readonly line: number;
  readonly username: string;
  readonly ownerId: string;
  readonly created?: Moment | undefined;
  /** Why it has no time, if it seems to give one. The name and its owner are still good. */
  readonly undated?: string | undefined;
  /** Why it cannot be read. */
  readonly fault?: string | undefined;
}

export interface Cells {
  readonly username?: string | undefined;
  readonly owner?: string | undefined;
  readonly created?: string | undefined;
}

/** How MySQL's exports write a missing value. */
const NULL_MARK = '\\N';
/** How spreadsheets are told to keep zeros. */
const AS_TEXT = /^="(.*)"$/;
const REFORMATTED_NUMBER =
  /^-?(\d+\.\d+(e[+-]?\d+)?|\d(,\d+)?e[+-]\d+|\d{1,3}([,.'’ \xa0\u202f]\d{3})+([.,]\d+)?|\d+,\d+)$/i;

export function entryOf(line: number, cells: Cells, fault?: string): Entry {
  const clean = (cell = ''): string => (cell === NULL_MARK ? '' : cell.trim().replace(AS_TEXT, '$1'));
  const [username, ownerId, time] = [clean(cells.username), clean(cells.owner), clean(cells.created)];
  const created = momentOf(time);
  const entry = { line, username, ownerId, fault: fault ?? faultOf(username, ownerId) };
  return created === 'unreadable'
    ? { ...entry, undated: `the time ${time.slice(0, 60)} is not understood` }
    : { ...entry, created };
}

function faultOf(username: string, ownerId: string): string | undefined {
  if (username === '') return 'it has no username';
  if (ownerId === '' || ownerId === 'NULL') return 'it has no owner id';
  if (/[\r\n]/.test(username + ownerId)) return 'it spans several lines: a quote may be missing';
  if (username.includes('\ufffd')) return 'the username was garbled before it was saved';
  if (REFORMATTED_NUMBER.test(ownerId))
    return 'the owner id was saved as a formatted number, and may have been rounded: export it as text';
  const fault = labelFault(ownerId, OWNER_ID_MAX);
  return fault && `the owner id ${fault}`;
}
