import type { KeyKind } from '@dibs/names';
import { SetupError } from '@dibs/runtime';
import {
  agreedCatalog,
  type Catalog,
  type CatalogCopy,
  readCopy,
  requireNoneEmpty,
  setUpShards,
} from './catalog/catalog';
import { type Roster, rosterAmong } from './catalog/roster';
import { BUDGETS } from './drivers/budgets';
import type { Database } from './drivers/database';
import { isNotSetUp, MysqlDatabase } from './drivers/mysql';
import { requireKnownOptions } from './drivers/mysql-url';
import { ADVISED, requireSoundSettings } from './drivers/server-settings';

/** Refuses servers whose settings will not do, and writes nothing. Returns what they hold of a registry. */
export async function vetShards(
  urls: readonly string[],
): Promise<{ roster: Roster; catalog: Catalog | undefined }> {
  urls.forEach(requireKnownOptions);
  const probes = urls.map((url) => new MysqlDatabase(url, BUDGETS.catalog));
  try {
    const roster = await rosterAmong(probes);
    const inUse = probes.map((db, number) => (roster.retired.includes(number) ? undefined : db));
    const servers = urls.filter((_, number) => inUse[number]).map(requireSoundServer);
    // One run names the settings of every server.
    const refusals = (await Promise.allSettled(servers)).flatMap((server) =>
      server.status === 'rejected' && server.reason instanceof SetupError ? server.reason.message : [],
    );
    if (refusals.length > 0) throw new SetupError([...new Set(refusals)].join('\n'));
    await Promise.all(servers);
    const copies = await Promise.all(inUse.map(async (db) => db && copyIfAny(db)));
    const catalog = agreedCatalog(copies);
    requireNoneEmpty(inUse, copies);
    return { roster, catalog };
  } finally {
    await Promise.all(probes.map((db) => db.close()));
  }
}

export function requireSoundServer(shardUrl: string): Promise<void> {
  return onServerOf(shardUrl, (server) => requireSoundSettings(server, ADVISED));
}

export function copyIfAny(db: Database): Promise<CatalogCopy | undefined> {
  return readCopy(db).catch((error: unknown) => {
    if (!isNotSetUp(error)) throw error;
    return undefined;
  });
}

/** Makes each shard's database, schema and copy of the catalog. */
export async function setUpCluster(
  urls: readonly string[],
  key?: KeyKind,
  retired: readonly number[] = [],
): Promise<Catalog> {
  for (const [number, url] of urls.entries()) if (!retired.includes(number)) await createDatabase(url);
  const shards = urls.map((url, number) =>
    retired.includes(number) ? undefined : new MysqlDatabase(url, BUDGETS.background),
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
