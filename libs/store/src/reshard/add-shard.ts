import { SetupError } from '@dibs/runtime';
import { provision, readCopy } from '../catalog/catalog';
import { type Position, rosterOf, storedUrl } from '../catalog/roster';
import type { Cluster, ClusterShard } from '../cluster';
import { createDatabase } from '../set-up';
import { BUDGETS } from '../drivers/budgets';
import { MysqlDatabase } from '../drivers/mysql';
import { requireKnownOptions } from '../drivers/mysql-url';
import { requireSoundSettings } from '../drivers/server-settings';
import { Heartbeat } from '../log/heartbeat';
import { upgradeSchema } from '../upgrade';

/**
 * Makes a database a shard that holds no slot yet, and returns its number. `startLog` makes its topic and connector.
 * Services see the shard only when all that is done. Safe to repeat.
 */
export async function addShard(
  cluster: Cluster,
  url: string,
  startLog: (shard: ClusterShard) => Promise<Position>,
): Promise<number> {
  requireKnownOptions(url);
  const { catalog, documents, shards } = cluster;
  const db = new MysqlDatabase(url, BUDGETS.background);
  try {
    const member = shards.find((shard) => shard.db.label === db.label);
    if (member) return member.number;
    await createDatabase(url);
    await requireSoundSettings(db);
    await upgradeSchema(db);
    const copy = await readCopy(db);
    const stored = storedUrl(url, shards[0]?.url ?? url);
    const roster = rosterOf(documents);

    const index = await roster.change((old) => {
      const known = old.added.findIndex((one) => one.url === stored && !one.start);
      if (
        copy &&
        (copy.catalog.registryId !== catalog.registryId ||
          copy.shard !== catalog.firstShards + known ||
          known < 0)
      ) {
        throw new SetupError(
          `${db.label} is, or was, shard ${copy.shard} of a registry. Give an empty database.`,
        );
      }
      return known >= 0 ? [known] : [old.added.length, { ...old, added: [...old.added, { url: stored }] }];
    });
    const number = catalog.firstShards + index;
    if (!copy) await provision(db, catalog, number);
    await db.run('UPDATE catalog SET complete = 1');
    await documents.exchange(db);

    const start = await startLog({ number, url, db, heartbeat: new Heartbeat(db, catalog.registryId) });
    return await roster.change((old) => [
      number,
      { ...old, added: old.added.map((one, at) => (at === index ? { start, ...one } : one)) },
    ]);
  } finally {
    await db.close();
  }
}
