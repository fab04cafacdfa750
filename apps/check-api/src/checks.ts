import { Availability, type CheckCounts, connectCache, Limiter, Marks, redisTally } from '@dibs/check';
import type { Phase } from '@dibs/contract';
import type { Filter } from '@dibs/filter';
import { WordRules } from '@dibs/registry';
import type { Runtime } from '@dibs/runtime';
import type { CheckParts } from '@dibs/server';
import type { Config } from '@dibs/settings';
import type { Cluster } from '@dibs/store';

export const CHECK_CONFIG = [
  'listen',
  'keys',
  'callers',
  'shardUrls',
  'cacheUrls',
  'maxStalenessMs',
  'syntax',
] as const;

/** What each thread has of its own: the policy, the local cache and its connections. */
export async function startChecks(
  runtime: Runtime,
  { callers, cacheUrls, maxStalenessMs, syntax }: Config<(typeof CHECK_CONFIG)[number]>,
  cluster: Cluster,
  { filter, counts }: { filter: Filter; counts: CheckCounts },
): Promise<CheckParts> {
  const { salt, keyVersion, store } = cluster;
  const redis = await connectCache(runtime, cacheUrls);
  const cache = await Marks.start(runtime, redis, maxStalenessMs);
  const limiter = new Limiter(runtime, callers, salt, redisTally(redis));
  const { policy } = new WordRules(cluster, syntax);
  const phase = (): Phase => cluster.phase.current.mode;
  const availability = new Availability({
    salt,
    keyVersion,
    policy,
    filter,
    cache,
    store,
    maxStalenessMs,
    phase,
  });
  return { availability, policy, counts, limiter, callers };
}
