import type { Explanation } from '@dibs/contract';
import { idOfName, idToHex, keyOf, type NameId, parseName, slotOf } from '@dibs/names';
import { historyEntryOf, occupant } from '@dibs/registry';
import type { Layers } from './layers';

const HISTORY_MAX = 50;

/** Asks every layer, and changes none. */
export async function explain(
  layers: Layers,
  isCached: (id: NameId) => boolean,
  input: string,
): Promise<Explanation> {
  const { policy, filter, cache, store } = layers;
  const name = parseName(input);
  const id = idOfName(layers, name);
  const stored = await Promise.all([
    store.read(id),
    store.history(id, { limit: HISTORY_MAX }),
    store.shardOf(id),
  ]).catch((error: unknown) => error as Error);
  const [seen, earlier = [], shard = 'a shard that does not answer'] = Array.isArray(stored) ? stored : [];
  return {
    username: name.username,
    key: keyOf(layers, name),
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
    rule: policy.ruleFor(name),
    history: [...(seen?.row ? [seen.row] : []), ...earlier].map(historyEntryOf),
  };
}
