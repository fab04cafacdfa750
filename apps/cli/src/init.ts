import { createConnector, createEventTopics, createLogTopics } from '@dibs/changes';
import { createLog, messageOf, Runtime, SetupError } from '@dibs/runtime';
import { readConfig, type SettingName, unusedKeyNote } from '@dibs/settings';
import { Bucket } from '@dibs/snapshots';
import { BUDGETS, joinCluster, setUpCluster, upgradeSchema } from '@dibs/store';

/** Every step makes only what is missing, so `init` is safe to repeat. */
export async function init(): Promise<void> {
  const {
    shardUrls: urls,
    kafka,
    bucket,
    connectUrl,
    nameKey,
  } = readConfig(['kafka', 'bucket', 'shardUrls', 'connectUrl', 'nameKey']);
  const runtime = new Runtime(createLog('init', 'warn'));
  try {
    const catalog = await step('schema and catalog', 'DIBS_SHARD_URLS', setUpCluster(urls, nameKey));
    const unused = unusedKeyNote(nameKey, catalog.keyVersion);
    if (unused) console.error(unused);
    const address = { ...kafka, registryId: catalog.registryId };
    const { shards } = await joinCluster(runtime, urls, BUDGETS.background);
    // Shards that were added later need not be listed.
    const upgraded = await Promise.all(shards.map(({ db }) => upgradeSchema(db)));
    const numbers = shards.map(({ number }) => number);
    await step('change logs', 'DIBS_KAFKA_BROKERS', createLogTopics(address, numbers));
    await step('event topics', 'DIBS_KAFKA_BROKERS', createEventTopics(kafka));
    await step('bucket', 'DIBS_S3_ENDPOINT', new Bucket(runtime, bucket).create());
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

/** A failure names the variable that points at the server concerned. */
async function step<T>(what: string, variable: SettingName, work: Promise<T>): Promise<T> {
  const result = await work.catch((cause: unknown) => {
    throw cause instanceof SetupError
      ? cause
      : new SetupError(`${variable}: cannot set up the ${what}: ${messageOf(cause)}`);
  });
  console.log(`${what}: ok`);
  return result;
}
