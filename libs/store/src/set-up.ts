import type { KeyKind } from '@dibs/names';
import { type Catalog, setUpShards } from './catalog/catalog';
import { retiredAmong } from './catalog/roster';
import { BUDGETS } from './drivers/budgets';
import { MysqlDatabase } from './drivers/mysql';
import { requireKnownOptions } from './drivers/mysql-url';
import { ADVISED, requireSoundSettings } from './drivers/server-settings';

/** Refuses servers whose settings will not do, and writes nothing. Returns the numbers of the shards that are not retired. */
export async function vetShards(urls: readonly string[]): Promise<number[]> {
  urls.forEach(requireKnownOptions);
  const probes = urls.map((url) => new MysqlDatabase(url, BUDGETS.catalog));
  const retired = await retiredAmong(probes).finally(() => Promise.all(probes.map((db) => db.close())));
  const inUse = [...urls.entries()].filter(([number]) => !retired.includes(number));
  await Promise.all(
    inUse.map(([, url]) => onServerOf(url, (server) => requireSoundSettings(server, ADVISED))),
  );
  return inUse.map(([number]) => number);
}

/** Makes each shard's database, schema and copy of the catalog. */
export async function setUpCluster(urls: readonly string[], key?: KeyKind): Promise<Catalog> {
  const inUse = await vetShards(urls);
  for (const [number, url] of urls.entries()) if (inUse.includes(number)) await createDatabase(url);
  const shards = urls.map((url, number) =>
    inUse.includes(number) ? new MysqlDatabase(url, BUDGETS.background) : undefined,
  );
  return setUpShards(shards, key).finally(() => Promise.all(shards.flatMap((db) => db?.close() ?? [])));
}

export async function createDatabase(shardUrl: string): Promise<void> {
  const name = new URL(shardUrl).pathname.slice(1);
  await onServerOf(shardUrl, (server) => server.run(`CREATE DATABASE IF NOT EXISTS \`${name}\``));
}

/** The shard's database may not be there yet. */
async function onServerOf(
  shardUrl: string,
  work: (server: MysqlDatabase) => Promise<unknown>,
): Promise<void> {
  const server = new MysqlDatabase(
    Object.assign(new URL(shardUrl), { pathname: '' }).href,
    BUDGETS.background,
  );
  await work(server).finally(() => server.close());
}
