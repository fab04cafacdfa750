import {
  createConnector,
  createTopics,
  eventTopic,
  requireDebezium,
  requireOwnNamespace,
} from '@dibs/changes';
import { createLog, messageOf, Runtime, SetupError } from '@dibs/runtime';
import { vetRedis } from '@dibs/runtime/redis';
import { rawSetting, readConfig, readSetting, type SettingName, unusedKeyNote } from '@dibs/settings';
import { Bucket } from '@dibs/snapshots';
import {
  BUDGETS,
  joinCluster,
  requireOwnTopics,
  rosterOf,
  setUpCluster,
  upgradeSchema,
  vetShards,
} from '@dibs/store';

/** Drivers say what went wrong, and not what to do. */
const CURES: readonly [RegExp, string][] = [
  [/self.signed|unable to (verify|get local)/, 'Name its certificate authority in NODE_EXTRA_CA_CERTS.'],
  [/^DIBS_KAFKA.*(TLS|SSL|Closed connection)/, 'DIBS_KAFKA_TLS must match the listener.'],
  [/^DIBS_KAFKA.*SASL/, 'DIBS_KAFKA_SASL must match the listener.'],
  [/wrong version number/, 'That port does not speak TLS.'],
  [/REDIS_URL.*(timed out|ETIMEDOUT|ECONNRESET)/, 'Use rediss:// only, and always, for a port with TLS.'],
  [/Access denied .* to database/, 'Grant that user all privileges on it.'],
  [/NOAUTH/, 'Put the password in the URL.'],
  [/SSL profile/, 'Write ssl={}, ssl={"verifyIdentity":true} or ssl=false.'],
  [/InvalidBucketName/, 'Change DIBS_S3_BUCKET.'],
];

/** Only the services use these, but a mistake is best found before any of them is replaced. */
const ONLY_CHECKED = ['syntax', 'periods', 'maxStalenessMs', 'callers', 'sizing', 'schedule'] as const;

/** Every step makes only what is missing, so `init` is safe to repeat. */
export async function init(): Promise<void> {
  const config = readConfig(['kafka', 'bucket', 'shardUrls', 'connectUrl', 'nameKey', ...ONLY_CHECKED]);
  const { shardUrls: urls, kafka, connectUrl, nameKey } = config;
  const runtime = new Runtime(createLog('init', 'warn'));
  try {
    const bucket = new Bucket(runtime, config.bucket);
    const found = naming('DIBS_SHARD_URLS', vetShards(urls));
    const hasBucket = naming('DIBS_S3_ENDPOINT', bucket.exists());
    await requireAll([
      ...redisChecks(),
      found,
      naming('DIBS_KAFKA_BROKERS', createTopics(kafka, [...urls.keys()], { dryRun: true })),
      naming('DIBS_CONNECT_URL', requireDebezium(connectUrl)),
      hasBucket,
    ]);
    const { namespace, eventTopicPrefix } = kafka;
    const { roster, catalog: before } = await found;
    // Another prefix is a wish to change it, but none is more likely an oversight.
    requireOwnTopics(roster, eventTopicPrefix ? { namespace } : kafka);
    await requireOwnNamespace(connectUrl, { ...kafka, registryId: before?.registryId ?? '' }, 0);

    // First, since only writing to it shows what is allowed there.
    await step('bucket', 'DIBS_S3_BUCKET', bucket.create());
    // That is right after a bucket was lost, so it is no error.
    if (before && !(await hasBucket))
      console.error(
        `DIBS_S3_BUCKET: ${config.bucket.name} was missing, and is now empty. Correct its name, or run "dibs snapshot rebuild"`,
      );
    const catalog = await step(
      'schema and catalog',
      'DIBS_SHARD_URLS',
      setUpCluster(urls, nameKey, roster.retired),
    );
    const unused = unusedKeyNote(nameKey, catalog.keyVersion);
    if (unused) console.error(unused);
    const address = { ...kafka, registryId: catalog.registryId };
    const { shards, documents } = await joinCluster(runtime, urls, BUDGETS.background);
    await rosterOf(documents).change((old) => [
      undefined,
      { ...old, topics: { namespace, eventTopicPrefix } },
    ]);
    if (roster.topics && roster.topics.eventTopicPrefix !== eventTopicPrefix)
      console.error('DIBS_EVENT_TOPIC_PREFIX has changed: restart sync-worker with it');
    await Promise.all(shards.map(({ db }) => documents.exchange(db)));
    // Shards that were added later need not be listed.
    const upgraded = await Promise.all(shards.map(({ db }) => upgradeSchema(db)));
    const numbers = shards.map(({ number }) => number);
    const made = await step(
      'change logs and event topics',
      'DIBS_KAFKA_BROKERS',
      createTopics(kafka, numbers),
    );
    // That is right for a registry which replaces another, so it is no error.
    const events = eventTopic(kafka, 'username.registered');
    if (!before && !made.includes(events))
      console.error(
        `${events} was there before this registry. If another still writes to it, set DIBS_EVENT_TOPIC_PREFIX and run this again`,
      );
    for (const shard of shards) {
      await step(
        `connector of shard ${shard.number}`,
        'DIBS_CONNECT_URL',
        createConnector(connectUrl, address, shard),
      );
    }
    console.log(`registry ${catalog.registryId} is ready`);
    if (upgraded.includes(false))
      console.log(
        'an older release still runs: replace every service, then run "dibs init" again to free the space that it needs',
      );
  } finally {
    await runtime.stop();
  }
}

/** `init` writes nothing to Redis, so it need not be given those URLs. */
function redisChecks(): Promise<void>[] {
  const uses = [
    ['DIBS_REDIS_URL', 'cache'],
    ['DIBS_JOBS_REDIS_URL', 'jobs'],
  ] as const;
  return uses
    .filter(([variable]) => rawSetting(variable))
    .map(async ([variable, use]) => {
      // One node of a Redis Cluster may be down.
      const nodes = [readSetting(variable)].flat().map((url) => vetRedis(url, use));
      await naming(
        variable,
        Promise.any(nodes).catch(() => Promise.all(nodes)),
      );
    });
}

/** One error names every fault. */
async function requireAll(checks: readonly Promise<unknown>[]): Promise<void> {
  const faults = (await Promise.allSettled(checks)).filter((result) => result.status === 'rejected');
  if (faults.length > 0)
    throw new SetupError(
      [...faults.map(({ reason }) => messageOf(reason)), 'Nothing was written.'].join('\n'),
    );
}

async function step<T>(what: string, variable: SettingName, work: Promise<T>): Promise<T> {
  const result = await naming(variable, work, `cannot set up the ${what}: `);
  console.log(`${what}: ok`);
  return result;
}

/** A failure names the variable that points at the server concerned. */
function naming<T>(variable: SettingName, work: Promise<T>, doing = ''): Promise<T> {
  return work.catch((cause: unknown) => {
    if (cause instanceof SetupError) throw cause;
    const fault = `${variable}: ${doing}${messageOf(cause).trim()}`;
    const cure = CURES.find(([sign]) => sign.test(fault))?.[1];
    throw new SetupError(cure ? `${fault.replace(/\.$/, '')}. ${cure}` : fault);
  });
}
