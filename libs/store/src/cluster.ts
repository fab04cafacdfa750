import { onlyUnavailable, Unavailable } from '@dibs/registry';
import { messageOf, type Runtime, SetupError } from '@dibs/runtime';
import pRetry from 'p-retry';
import { agreedCatalog, type Catalog, type CatalogCopy, readCopy } from './catalog/catalog';
import {
  fullUrl,
  type Position,
  requireOwnTopics,
  rosterAmong,
  rosterOf,
  type TopicNames,
} from './catalog/roster';
import { type Budget, BUDGETS } from './drivers/budgets';
import { type Database, hasCode } from './drivers/database';
import { isNotSetUp, MysqlDatabase } from './drivers/mysql';
import { requireKnownOptions } from './drivers/mysql-url';
import { requireSoundSettings, vetServer } from './drivers/server-settings';
import { Heartbeat } from './log/heartbeat';
import { untilLogsKeepUp } from './log/pace';
import { type OpenStorage, openStorage, useShard } from './storage';
import { hasNeededSchema } from './upgrade';

const VET_MS = 2000;
const START_WAIT_MS = 20_000;

/** A service's connections to every MySQL shard, which follow the shards that are added and retired. */
export interface Cluster extends OpenStorage {
  /** Those in use now. */
  readonly shards: readonly ClusterShard[];
  /** Calls `begin` for each shard, now and when one is added. Its runtime stops when the shard is retired. */
  eachShard(begin: (shard: ClusterShard, runtime: Runtime) => void): void;
}

export interface ClusterShard {
  readonly number: number;
  readonly url: string;
  readonly db: Database;
  /** On a connection of its own, so that load cannot starve it. */
  readonly heartbeat: Heartbeat;
  /** For an added shard: a place in its log from before it had any name. */
  readonly logStart?: Position | undefined;
}

/** Needs only one shard to answer. The fence refuses the others later if they prove to be strangers. `topics` are those that the caller will use. */
export async function joinCluster(
  runtime: Runtime,
  urls: readonly string[],
  budget: Budget,
  topics: Partial<TopicNames> = {},
): Promise<Cluster> {
  urls.forEach(requireKnownOptions);
  const connect = (scope: Runtime, url: string, limits: Budget): MysqlDatabase => {
    const db = new MysqlDatabase(url, limits);
    scope.onStop(() => db.close());
    return db;
  };
  const [firstUrl = '', ...otherUrls] = urls;
  const seeds = [
    connect(runtime, firstUrl, BUDGETS.catalog),
    ...otherUrls.map((url) => connect(runtime, url, BUDGETS.catalog)),
  ] as const;
  const made = await pRetry(() => findCatalog(seeds), {
    retries: Infinity,
    factor: 1,
    maxRetryTime: START_WAIT_MS,
    shouldRetry: ({ error }) => error instanceof Unavailable,
  }).catch((cause: unknown) => {
    throw cause instanceof Unavailable
      ? new SetupError(`DIBS_SHARD_URLS: no shard answers (${cause.message})`)
      : cause;
  });
  const storage = await openStorage(runtime, seeds, made);
  const roster = rosterOf(storage.documents);
  requireOwnTopics(roster.current, topics);

  const members = new Map<number, { shard: ClusterShard; scope: Runtime }>();
  const beginnings: Parameters<Cluster['eachShard']>[0][] = [];
  roster.watch(({ added, retired }) => {
    for (let number = 0; number < made.firstShards + added.length; number++) {
      const addition = added[number - made.firstShards];
      if (retired.includes(number)) {
        void members.get(number)?.scope.stop();
        members.delete(number);
      } else if (!members.has(number) && (!addition || addition.start)) {
        const url = urls[number] ?? fullUrl(addition?.url ?? '', firstUrl);
        const scope = runtime.child();
        const heartbeat = new Heartbeat(connect(scope, url, BUDGETS.heartbeats), made.registryId);
        const shard = { number, url, db: connect(scope, url, budget), heartbeat, logStart: addition?.start };
        const forCatalog = seeds[number] ?? connect(scope, url, BUDGETS.catalog);
        useShard(scope, storage, shard.db, forCatalog);
        scope.every(VET_MS, `checking the settings of shard ${number}`, () =>
          vetServer(forCatalog, shard.db),
        );
        members.set(number, { shard, scope });
        for (const begin of beginnings) begin(shard, scope);
      }
    }
  });

  const inUse = (): ClusterShard[] => [...members.values()].map(({ shard }) => shard);
  return {
    ...storage,
    get shards() {
      return inUse();
    },
    pace: () => untilLogsKeepUp(inUse()),
    eachShard(begin) {
      beginnings.push(begin);
      // Parts stop in the reverse order of their start, so this one gets a new scope that stops first.
      for (const { shard, scope } of members.values()) begin(shard, scope.child(runtime));
    },
  };
}

async function findCatalog(databases: readonly Database[]): Promise<Catalog> {
  const { retired } = await rosterAmong(databases);
  const answers = await Promise.all(
    databases.map(async (db, number) => (retired.includes(number) ? undefined : inspect(db))),
  );
  const catalog = agreedCatalog(
    answers.map((answer) => (answer instanceof Unavailable ? undefined : answer)),
  );
  if (!catalog) throw new Unavailable(answers.filter(Boolean).map(messageOf).join('; '));
  return catalog;
}

/** A shard that is down is returned as its error. One that answers wrongly stops the service. */
async function inspect(db: Database): Promise<CatalogCopy | Unavailable> {
  try {
    const copy = (await hasNeededSchema(db)) ? await readCopy(db) : undefined;
    await requireSoundSettings(db);
    if (copy?.complete) return copy;
  } catch (error) {
    const { cause } = error as Error;
    if (
      hasCode(cause, 'ER_ACCESS_DENIED_ERROR', 'ER_DBACCESS_DENIED_ERROR', 'PUBLIC_KEY_RETRIEVAL_NOT_ALLOWED')
    )
      throw new SetupError(`DIBS_SHARD_URLS: ${messageOf(error)}`);
    if (!isNotSetUp(error)) return onlyUnavailable(error);
  }
  throw new SetupError(
    `DIBS_SHARD_URLS: ${db.label} is not set up for this version of dibs. Run "dibs init".`,
  );
}
