// What the cache's and the jobs' Redis have in common. An entry of its own, so that embedded mode loads no driver.
import { Redis } from 'ioredis';

const OLDEST_VERSION = '6.2';
const ASK_TIMEOUT_MS = 10_000;

export type RedisInfo = Partial<Record<string, string>>;

/** After a failover the old primary keeps its connections, while its address leads to the new one. */
export const AFTER_FAILOVER = {
  reconnectOnError: ({ message }: Error): boolean => message.includes('READONLY'),
};

export async function infoOf(redis: Redis): Promise<RedisInfo> {
  const fields = (await redis.info()).matchAll(/^(\w+):(.*)/gm);
  return Object.fromEntries(Array.from(fields, ([, name = '', value]) => [name, value]));
}

/** Over a connection of its own. */
async function askServer(url: string): Promise<RedisInfo> {
  const redis = new Redis(url, {
    retryStrategy: () => null,
    connectTimeout: ASK_TIMEOUT_MS,
    commandTimeout: ASK_TIMEOUT_MS,
    enableReadyCheck: false,
  });
  // The command itself would only say that the connection is closed.
  const failure = new Promise<never>((_, reject) => redis.on('error', reject));
  return Promise.race([failure, infoOf(redis)]).finally(() => redis.disconnect());
}

/** Refuses a server that will not do for this use, and names the cure. */
export async function vetRedis(url: string, use: 'cache' | 'jobs'): Promise<void> {
  const { redis_version = '', cluster_enabled, role, maxmemory_policy = 'noeviction' } = await askServer(url);
  if (redis_version.localeCompare(OLDEST_VERSION, 'en', { numeric: true }) < 0)
    throw new Error(`this is Redis ${redis_version}, and dibs needs ${OLDEST_VERSION} or later`);
  if (role === 'slave' && cluster_enabled !== '1')
    throw new Error("this is a replica: give the primary's address");
  if (use === 'cache') {
    if (maxmemory_policy !== 'noeviction') return;
    throw new Error(
      'maxmemory-policy is noeviction, so a full cache would go stale: set it to allkeys-lfu, and give the jobs another server',
    );
  }
  if (cluster_enabled === '1') throw new Error('the queues need one server, and this is a Redis Cluster');
  if (maxmemory_policy !== 'noeviction')
    throw new Error(`maxmemory-policy is ${maxmemory_policy}, which loses jobs: set it to noeviction`);
}
