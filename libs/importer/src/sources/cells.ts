// What exports write around a value, or in place of one.
const MISSING = /^(NULL|null|\\N|<null>|\(null\)|\[NULL\]|#N\/A)$/;
const WRAPPED = /^(?:="(.*)"|(?:ObjectId|UUID|NumberLong|NumberInt|Long|ISODate)\(["']?([\w:.+-]*)["']?\))$/;
/** Python's bytes, SQL's quotes, and the apostrophe with which Auth0 and others keep a spreadsheet from running a cell. */
const AROUND_EVERY_VALUE = [/^b?'(.*)'$/, /^'(.*)$/];

const NOT_MARKED = /^(|0|0\.0|f|false|n|no|none|nat|否|\0|\\0|b'0'|(0000-00-00|0001-01-01|1970-01-01).*)$/i;
const DELETED_STATE =
  /^(soft.?)?(deleted|removed|erased|deactivated|closed|archived|deprovisioned)$|删除|刪除|注销|註銷/i;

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

/** A field such as `deleted_at` marks by being set, and one such as `status` by its word. */
export function marksDeletion(value: string, isState: boolean): boolean {
  return isState ? DELETED_STATE.test(value) : !NOT_MARKED.test(value);
}
