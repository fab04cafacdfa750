/** Times are `performance.now()` of the one process that made all the calls. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

const CLAIMS = ['register', 'reserve', 'grant', 'confirm', 'rename', 'set', 'transfer'] as const;

/** One HTTP call. Status 0 means that no answer came. */
export interface Call extends Span {
  readonly kind:
    'check' | 'lookUp' | (typeof CLAIMS)[number] | 'cancel' | 'release' | 'lock' | 'unlock' | 'erase';
  /** For a rename or a set, the name that it wants. For an erase, the owner's name. */
  readonly name: string;
  /** For a rename or a set, the name that it leaves. */
  readonly from?: string | undefined;
  /** Each claim has an owner of its own, which is also its token. For a look-up, the owner in the answer. */
  readonly owner?: string | undefined;
  /** For a transfer, the owner who loses the name. */
  readonly giver?: string | undefined;
  /** The Idempotency-Key, which repeats share. */
  readonly key?: string | undefined;
  readonly status: number;
  readonly available?: boolean | undefined;
  readonly nameId?: string | undefined;
  readonly version?: number | undefined;
}

export interface PublishedEvent {
  readonly id: string;
  readonly type: string;
  readonly username: string;
  readonly owner: string;
}

export interface History {
  readonly calls: readonly Call[];
  readonly events: readonly PublishedEvent[];
  /** From the start of each fault until the cluster had healed. */
  readonly outages?: readonly Span[];
}

export const succeeded = ({ status }: Call): boolean => status >= 200 && status < 300;
/** It may or may not have had its effect, now or later. */
export const isUnknown = ({ status }: Call): boolean => status === 0 || status >= 500;
export const isClaim = ({ kind }: Call): boolean => CLAIMS.some((claim) => claim === kind);
export const within = (inner: Span, outer: Span): boolean =>
  inner.start >= outer.start && inner.end <= outer.end;

export function groupBy<T>(
  items: readonly T[],
  keyOf: (item: T) => string | undefined,
): Map<string | undefined, T[]> {
  const groups = new Map<string | undefined, T[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item)) ?? [];
    group.push(item);
    groups.set(keyOf(item), group);
  }
  return groups;
}
