import { once } from 'node:events';
import type { Runtime } from '@dibs/runtime';
import { AFTER_FAILOVER, infoOf } from '@dibs/runtime/redis';
import { Cluster, Redis } from 'ioredis';

export type CacheRedis = Redis | Cluster;

const COMMAND_TIMEOUT_MS = 500;
const RECONNECT_MS = 250;

const NODE_OPTIONS = {
  autoResendUnfulfilledCommands: false,
  maxRetriesPerRequest: 0,
  commandTimeout: COMMAND_TIMEOUT_MS,
  // A frozen server would otherwise cost every check the whole timeout.
  socketTimeout: 2 * COMMAND_TIMEOUT_MS,
  connectTimeout: 2000,
};
const CLIENT_OPTIONS = { enableOfflineQueue: false, enableAutoPipelining: true };

/**
 * Several URLs are some nodes of a Redis Cluster, and one may be either. The connection fails at once while Redis is
 * away. It neither queues nor resends: a command that timed out must not run later.
 */
export async function connectCache(runtime: Runtime, urls: readonly string[]): Promise<CacheRedis> {
  const [first = ''] = urls;
  if (urls.length === 1) {
    const options = { ...NODE_OPTIONS, ...CLIENT_OPTIONS, ...AFTER_FAILOVER };
    const server = await opened(runtime, new Redis(first, { ...options, retryStrategy: () => RECONNECT_MS }));
    if ((await infoOf(server).catch(() => undefined))?.cluster_enabled !== '1') return server;
    server.disconnect();
  }
  return opened(runtime, clusterOf(urls, new URL(first)));
}

async function opened<Client extends CacheRedis>(runtime: Runtime, redis: Client): Promise<Client> {
  // The loop that reads the servers' clocks reports each outage, once.
  redis.on('error', () => undefined);
  runtime.onStop(() => redis.disconnect());
  await once(redis, 'ready').catch(() => undefined);
  return redis;
}

/** The nodes that the cluster names are reached in the same way as the first. */
function clusterOf(urls: readonly string[], { protocol, username, password }: URL): Cluster {
  return new Cluster([...urls], {
    ...CLIENT_OPTIONS,
    clusterRetryStrategy: () => RECONNECT_MS,
    // A certificate is for a node's name, not for the address that ioredis would put in its place.
    dnsLookup: (hostname, done) => done(null, hostname),
    maxRedirections: 2,
    retryDelayOnFailover: 0,
    retryDelayOnClusterDown: 0,
    slotsRefreshInterval: 5000,
    redisOptions: {
      ...NODE_OPTIONS,
      username: decodeURIComponent(username) || undefined,
      password: decodeURIComponent(password) || undefined,
      tls: protocol === 'rediss:' ? {} : undefined,
    },
  });
}
