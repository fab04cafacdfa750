import { labelFault, OWNER_ID_MAX } from '@dibs/contract';
import { type Moment, momentOf } from './dates';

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
  /** The source marks the account as deleted. */
  readonly deleted?: boolean;
}

export type Cells = Readonly<Record<'username' | 'owner' | 'created', string>>;

const IS_NESTED = /^\{(…|\s*".*)\}$/;
const SPREADSHEETS_OWN = /^(#(NAME\?|VALUE!|REF!|DIV\/0!|NUM!|NULL!|#+)|\d{4}-\d\d-\d\dT[\d:.]+Z)$/;
const NO_OWNER = /^(|None|NaN|nan|undefined)$/;
/** As pandas writes the ids of a column that has a gap. With so few digits, none was rounded. */
const WHOLE_NUMBER = /^(\d{1,15})\.00?$/;
const REFORMATTED_NUMBER =
  /^-?(\d+\.\d+(e[+-]?\d+)?|\d(,\d+)?e[+-]\d+|\d{1,3}([,.'’ \xa0\u202f]\d{3})+([.,]\d+)?|\d+,\d+)$/i;

export function entryOf(line: number, { username, owner, created: time }: Cells, fault?: string): Entry {
  const ownerId = owner.replace(WHOLE_NUMBER, '$1');
  const created = momentOf(time);
  const entry = { line, username, ownerId, fault: fault ?? faultOf(username, ownerId) };
  return created === 'unreadable'
    ? { ...entry, undated: `the time ${time.slice(0, 60)} is not understood` }
    : { ...entry, created };
}

function faultOf(username: string, ownerId: string): string | undefined {
  if (username === '') return 'it has no username';
  if (NO_OWNER.test(ownerId)) return 'it has no owner id';
  if (/[\r\n]/.test(username + ownerId)) return 'it spans several lines: a quote may be missing';
  if (IS_NESTED.test(username) || IS_NESTED.test(ownerId)) return 'a field holds JSON, not one value';
  if (SPREADSHEETS_OWN.test(username) || SPREADSHEETS_OWN.test(ownerId))
    return 'a spreadsheet has made a date or an error of a field';
  if (username.includes('\ufffd')) return 'the username was garbled before it was saved';
  if (REFORMATTED_NUMBER.test(ownerId))
    return 'the owner id was saved as a formatted number, and may have been rounded: export it as text';
  const fault = labelFault(ownerId, OWNER_ID_MAX);
  return fault && `the owner id ${fault}`;
}
