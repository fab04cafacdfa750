// A JSON value as fields, by their dotted paths.
import { parse } from 'lossless-json';

/** The cell of a field that holds an object or an array. */
export const NESTED = '{…}';

type Json = Readonly<Record<string, unknown>>;

/** How drivers and exports write one value as an object. Each gives that value, or undefined if the object is not of its kind. */
const WRAPPERS: readonly ((object: Json, keys: string) => unknown)[] = [
  // MongoDB.
  (object, keys) =>
    /^\$(oid|date|uuid|number(Long|Int|Double|Decimal))$/.test(keys) ? object[keys] : undefined,
  ({ $binary }) =>
    isObject($binary) && $binary.subType === '04' ? uuidOf(String($binary.base64)) : undefined,
  // Firestore's times.
  (object, keys) =>
    /^_?nano(second)?s,_?seconds$/.test(keys) ? (object._seconds ?? object.seconds) : undefined,
  // Go's sql.NullTime and its kin.
  (object, keys) =>
    /^\w+,Valid$/.test(keys) ? (object.Valid ? object[keys.replace(',Valid', '')] : null) : undefined,
  // A BIT column, through Node.
  ({ type, data }) =>
    type === 'Buffer' && Array.isArray(data) && data.length === 1 ? (data[0] as unknown) : undefined,
];

/** Numbers stay as they were written. Undefined if it is not JSON. */
export function parsed(json: string): unknown {
  try {
    return parse(json, null, (digits) => digits);
  } catch {
    return undefined;
  }
}

export function isObject(value: unknown): value is Json {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function flattened(
  value: unknown,
  path = '',
  into = new Map<string, string | undefined>(),
): Map<string, string | undefined> {
  if (typeof value === 'string' || typeof value === 'boolean') return into.set(path, String(value));
  const entries = Object.entries(value ?? {}) as [string, unknown][];
  if (path) {
    const wrapped = entries.length <= 2 && isObject(value) ? unwrapped(value) : undefined;
    if (wrapped !== undefined) return flattened(wrapped, path, into);
    into.set(path, entries.length > 0 ? NESTED : undefined);
  }
  for (const entry of entries) {
    // Cognito lists attributes as pairs, in no fixed order.
    const [, pair] = entry;
    const [key, inner] =
      Array.isArray(value) && isObject(pair) && typeof pair.Name === 'string' && 'Value' in pair
        ? [pair.Name, pair.Value]
        : entry;
    flattened(inner, path ? `${path}.${key}` : key, into);
  }
  return into;
}

function unwrapped(object: Json): unknown {
  const keys = Object.keys(object).sort().join();
  return WRAPPERS.map((unwrap) => unwrap(object, keys)).find((inner) => inner !== undefined);
}

function uuidOf(base64: string): string {
  return Buffer.from(base64, 'base64')
    .toString('hex')
    .replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}
