import { hash } from 'node:crypto';
import type { Staff } from '@dibs/contract';

/** What a write brings besides its arguments: its idempotency key, and who signed it. */
export interface Call {
  /** From `fingerprintOf`. */
  readonly request?: string | undefined;
  /** Support staff skip the policy and the rename limit, never uniqueness. */
  readonly staff?: Staff | undefined;
}

const REQUEST_KEY_LENGTH = 22;

/** 128 bits of a hash. */
export function digestOf(...parts: unknown[]): string {
  return hash('sha256', JSON.stringify(parts), 'base64url').slice(0, REQUEST_KEY_LENGTH);
}

/** A digest of the key, then one of key and content. The key is not stored, so nothing can be guessed from either. */
export function fingerprintOf(idempotencyKey: string, content: unknown): string {
  return digestOf(idempotencyKey) + digestOf(idempotencyKey, content);
}

export function keyPartOf(fingerprint: string): string {
  return fingerprint.slice(0, REQUEST_KEY_LENGTH);
}
