// What exports write around a value, or in place of one.
import { momentOf } from './dates';

const MISSING = /^(NULL|null|\\N|<null>|\(null\)|\[NULL\]|#N\/A)$/;
const WRAPPED = /^(?:="(.*)"|(?:ObjectId|UUID|NumberLong|NumberInt|Long|ISODate)\(["']?([\w:.+-]*)["']?\))$/;
/** Python's bytes, SQL's quotes, and the apostrophe with which Auth0 and others keep a spreadsheet from running a cell. */
const AROUND_EVERY_VALUE = [/^b?'(.*)'$/, /^'(.*)$/];

const NOT_MARKED =
  /^(|-|0|0\.0|f|false|n|no|n\/a|none|nat|-?infinity|active|normal|否|正常|未.*|\0|\\0|b'0'|(0000|0001|1970|9999)-.*)$/i;
const MARKED = /^(t|true|y|yes|x|是|[1-9]\d*(\.\d+)?|b'1'|\{…\})$/i;
const DELETED_STATE =
  /^(soft.?)?(deleted|removed|erased|deactivated|closed|archived|deprovisioned)$|^[^未]*(删除|刪除|注销|註銷)/i;

export type Cleaner = (cell: string | undefined) => string;

/** For one field of a text format. A wrapper that a real value could have is taken off only if all the first values have it. */
export function cleanerFor(sample: readonly (string | undefined)[]): Cleaner {
  const bare: Cleaner = (cell = '') => {
    const text = cell.trim();
    return MISSING.test(text) ? '' : text.replace(WRAPPED, '$1$2');
  };
  const values = sample.map(bare).filter(Boolean);
  const wrapper =
    values.length > 0 && AROUND_EVERY_VALUE.find((one) => values.every((value) => one.test(value)));
  return wrapper ? (cell) => bare(cell).replace(wrapper, '$1') : bare;
}

export const trimmed: Cleaner = (cell = '') => cell.trim();

/** A field such as `deleted_at` marks by being set, and one such as `status` by its word. Undefined if the value could mean either. */
export function marksDeletion(value: string, isState: boolean): boolean | undefined {
  if (DELETED_STATE.test(value)) return true;
  if (isState || NOT_MARKED.test(value)) return false;
  return MARKED.test(value) || value === '\x01' || momentOf(value) !== 'unreadable' || undefined;
}
