import type { Refusal } from '@dibs/names';
import type { Row } from '../row';

/** `replayed` changed nothing: the name was already as the caller wants it, or this call was made before. */
export interface Success {
  readonly outcome: 'written' | 'replayed';
  readonly row: Row;
}

export type Rejection =
  | {
      readonly outcome:
        'taken' | 'not_found' | 'not_owner' | 'locked' | 'invalid_grant' | 'idempotency_key_reused';
    }
  | { readonly outcome: 'refused'; readonly refusal: Refusal }
  | { readonly outcome: 'rename_limit'; readonly waitUs: number };

export type Outcome = Success | Rejection;

/** An erase that meets a lock halfway has a count too, since it has erased the other names. */
export type Erasure = { readonly outcome: 'erased' | 'locked'; readonly count: number } | Rejection;
