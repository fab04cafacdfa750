import { SetupError } from '@dibs/runtime';
import { provision } from '../catalog/catalog';
import { type Position, rosterOf, storedUrl } from '../catalog/roster';
import type { Cluster, ClusterShard } from '../cluster';
import { copyIfAny, createDatabase, requireSoundServer } from '../set-up';
import { BUDGETS } from '../drivers/budgets';
import { MysqlDatabase } from '../drivers/mysql';
import { requireKnownOptions } from '../drivers/mysql-url';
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
    await requireSoundServer(url);
    const copy = await copyIfAny(db);
    // One with a catalog may be another registry's, so nothing is written to it yet.
    if (!copy) {
      await createDatabase(url);
      await upgradeSchema(db);
    }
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
    await (copy ? upgradeSchema(db) : provision(db, catalog, number));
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
