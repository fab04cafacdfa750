import type { Explanation } from '@dibs/contract';
import { idOf, idToHex, type NameId, parseName, slotOf } from '@dibs/names';
import { historyEntryOf, occupant } from '@dibs/registry';
import type { Layers } from './layers';

const HISTORY_MAX = 50;

/** Asks every layer, and changes none. */
export async function explain(
  { salt, policy, filter, cache, store }: Layers,
  isCached: (id: NameId) => boolean,
  input: string,
): Promise<Explanation> {
  const name = parseName(input);
  const id = idOf(salt, name.key);
  const stored = await Promise.all([
    store.read(id),
    store.history(id, { limit: HISTORY_MAX }),
    store.shardOf(id),
  ]).catch((error: unknown) => error as Error);
  const [seen, earlier = [], shard = 'a shard that does not answer'] = Array.isArray(stored) ? stored : [];
  return {
    ...name,
    nameId: idToHex(id),
    slot: slotOf(id),
    shard,
    layers: {
      policy: policy.refusal(name)?.reason ?? 'allowed',
      filter: filter.mightContain(id) ? 'cannot rule it out' : 'absent',
      local: isCached(id) ? 'taken' : 'not cached',
      ...(cache && { redis: (await cache.get(id)) ?? 'not cached' }),
      shard: seen ? (occupant(seen)?.state ?? 'free') : (stored as Error).message,
    },
    history: [...(seen?.row ? [seen.row] : []), ...earlier].map(historyEntryOf),
  };
}
