import { dirname, join } from 'node:path';
import type { Runtime } from '@dibs/runtime';
import { installedProgram, type RedisProgram } from '@dibs/stack';
import { execa } from 'execa';
import getPort from 'get-port';
import type { Redis } from 'ioredis';
import { eventually } from './cluster';
import { startServer } from './processes';

const freePort = (): Promise<number> => getPort({ host: '127.0.0.1' });

async function cli(...args: string[]): Promise<string> {
  return (await execa(join(dirname(await installedProgram('redis-server')), 'redis-cli'), args)).stdout;
}

/** Starts a server that lasts until the runtime stops, and returns its URL. */
export async function redisServer(
  runtime: Runtime,
  options: readonly string[] = [],
  program: RedisProgram = 'redis-server',
): Promise<string> {
  const port = String(await freePort());
  startServer(runtime, await installedProgram(program), ['--bind', '127.0.0.1', '--port', port, ...options]);
  await eventually(() => cli('-p', port, 'ping'));
  return `redis://127.0.0.1:${port}`;
}

/** Three of them, as one cluster. */
export async function redisCluster(runtime: Runtime): Promise<string[]> {
  const start = async (): Promise<string> =>
    redisServer(runtime, ['--cluster-enabled', 'yes', '--cluster-port', String(await freePort())]);
  const urls = await Promise.all([start(), start(), start()]);
  await cli('--cluster', 'create', ...urls.map((url) => new URL(url).host), '--cluster-yes');
  await eventually(async () => {
    for (const url of urls) {
      if (!(await cli('-u', url, 'cluster', 'info')).includes('cluster_state:ok'))
        throw new Error('the Redis Cluster has not formed');
    }
  });
  return urls;
}

/** As a managed Redis does it: the replica takes over the primary's address, and the old primary keeps its connections. */
export async function failOver(primary: Redis, replica: Redis): Promise<void> {
  const setting = primary.options.tls ? 'tls-port' : 'port';
  const portOf = async (redis: Redis): Promise<string> => (await redis.config('GET', setting))[1] ?? '';
  const [address, spare] = [await portOf(primary), await portOf(replica)];
  await primary.config('SET', 'repl-diskless-sync-delay', 0);
  await replica.replicaof('127.0.0.1', address);
  await eventually(async () => {
    if (!(await replica.info('replication')).includes('master_link_status:up'))
      throw new Error('the replica has not caught up');
  });
  await replica.replicaof('NO', 'ONE');
  await primary.config('SET', setting, await freePort());
  await replica.config('SET', setting, address);
  await primary.config('SET', setting, spare);
  await primary.replicaof('127.0.0.1', address);
}
