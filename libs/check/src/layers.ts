import type { Phase } from '@dibs/contract';
import type { Filter } from '@dibs/filter';
import type { Keying, Policy } from '@dibs/names';
import type { NameStore } from '@dibs/registry';
import type { Marks } from './caches/marks';

/** What a check asks, in this order. */
export interface Layers extends Keying {
  readonly policy: Policy;
  readonly filter: Filter;
  readonly cache?: Pick<Marks, 'get' | 'offer'>;
  readonly store: Pick<NameStore, 'read' | 'history' | 'shardOf' | 'likelyShardOf'>;
  readonly maxStalenessMs: number;
  readonly phase: () => Phase;
}
