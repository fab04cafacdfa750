import { hash, randomBytes } from 'node:crypto';

/** Sixteen bytes, one per character: strings make cheap map keys. Routing, caches and the filter accept nothing else. */
export type NameId = string & { readonly brand: 'NameId' };

/** Any number of ids, one after another. A scan of billions cannot afford a string for each. */
export type PackedIds = string & { readonly brand: 'PackedIds' | 'NameId' };

export const ID_BYTES = 16;
export const SLOT_COUNT = 4096;

/** 128 random bits as ASCII, short enough that salt and a usual key fit one SHA-256 block. */
export function newSalt(): string {
  return randomBytes(16).toString('base64url');
}

export function idOf(salt: string, key: string): NameId {
  return hash('sha256', salt + key, 'binary').slice(0, ID_BYTES) as NameId;
}

/** The id's first 12 bits. */
export function slotOf(id: NameId): number {
  return (id.charCodeAt(0) << 4) | (id.charCodeAt(1) >> 4);
}

export function idToHex(id: NameId): string {
  return Buffer.from(id, 'latin1').toString('hex');
}

export function idFromHex(hex: string): NameId {
  const bytes = Buffer.from(hex, 'hex');
  if (bytes.length !== ID_BYTES) throw new RangeError('a name id is 32 hexadecimal digits');
  return bytes.toString('latin1') as NameId;
}

export function packIds(ids: readonly NameId[]): PackedIds {
  return ids.join('') as PackedIds;
}

export function unpackIds(packed: PackedIds): NameId[] {
  const ids: NameId[] = [];
  for (let at = 0; at < packed.length; at += ID_BYTES) ids.push(packed.slice(at, at + ID_BYTES) as NameId);
  return ids;
}
