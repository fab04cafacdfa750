import { dirname, join } from 'node:path';
import type { Runtime } from '@dibs/runtime';
import { CERTIFICATE, installedProgram, type RedisProgram, redisTlsOptions } from '@dibs/stack';
import { execa } from 'execa';
import getPort from 'get-port';
import type { Redis } from 'ioredis';
import { eventually } from './cluster';
import { startServer } from './processes';

const freePort = (): Promise<number> => getPort({ host: '127.0.0.1' });

async function cli(url: string, tls: string | undefined, ...args: string[]): Promise<string> {
  const program = join(dirname(await installedProgram('redis-server')), 'redis-cli');
  const trust = tls ? ['--tls', '--cacert', join(tls, CERTIFICATE)] : [];
  return (await execa(program, [...trust, '-p', new URL(url).port, ...args])).stdout;
}

/** Starts a server that lasts until the runtime stops, and returns its URL. `tls` is the folder of its certificate. */
export async function redisServer(
  runtime: Runtime,
  options: readonly string[] = [],
  program: RedisProgram = 'redis-server',
  tls?: string,
): Promise<string> {
  const port = await freePort();
  const listen = tls ? redisTlsOptions(tls, port) : ['--port', String(port)];
  startServer(runtime, await installedProgram(program), ['--bind', '127.0.0.1', ...listen, ...options]);
  const url = tls ? `rediss://localhost:${port}` : `redis://127.0.0.1:${port}`;
  await eventually(() => cli(url, tls, 'ping'));
  return url;
}

/** Three of them, as one cluster. With TLS they give their name, as managed ones do, and not their address. */
export async function redisCluster(runtime: Runtime, tls?: string): Promise<string[]> {
  const byName = tls
    ? '--cluster-announce-hostname localhost --cluster-preferred-endpoint-type hostname'.split(' ')
    : [];
  const start = async (): Promise<string> =>
    redisServer(
      runtime,
      ['--cluster-enabled', 'yes', '--cluster-port', String(await freePort()), ...byName],
      'redis-server',
      tls,
    );
  const urls = await Promise.all([start(), start(), start()]);
  const addresses = urls.map((url) => `127.0.0.1:${new URL(url).port}`);
  await cli(urls[0], tls, '--cluster', 'create', ...addresses, '--cluster-yes');
  await eventually(async () => {
    for (const url of urls) {
      if (!(await cli(url, tls, 'cluster', 'info')).includes('cluster_state:ok'))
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
