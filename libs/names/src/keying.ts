import { idOf, type NameId } from './id';
import type { Name } from './key';
import { likenessOf } from './likeness';

/** A registry is made with one of these keys, and keeps it. Its catalog, snapshots and exports record the number. */
export const KEY_VERSIONS = { exact: 1, strict: 2 } as const;
export type KeyKind = keyof typeof KEY_VERSIONS;
export const KEY_KINDS = Object.keys(KEY_VERSIONS) as KeyKind[];

/** Undefined for a key of a later release. */
export function keyKindOf(keyVersion: number): KeyKind | undefined {
  return KEY_KINDS.find((kind) => KEY_VERSIONS[kind] === keyVersion);
}

/** All that a registry's ids depend on. */
export interface Keying {
  readonly salt: string;
  readonly keyVersion: number;
}

/** Names that have the same one are one name. An imported name of separators alone keeps its exact key. */
export function keyOf({ keyVersion }: Pick<Keying, 'keyVersion'>, { key }: Name): string {
  return (keyVersion === KEY_VERSIONS.strict && likenessOf(key)) || key;
}

export function idOfName(keying: Keying, name: Name): NameId {
  return idOf(keying.salt, keyOf(keying, name));
}
