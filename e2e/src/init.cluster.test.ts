import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { deleteConnector, requireOwnNamespace, Supervisor } from '@dibs/changes';
import { createLog, Runtime } from '@dibs/runtime';
import { readConfig } from '@dibs/settings';
import { SERVICES } from '@dibs/stack';
import { BUDGETS, joinCluster } from '@dibs/store';
import { dibs, eventually, healthy, redisServer, setting, unusedShardUrls } from '@dibs/testing';
import { createConnection } from 'mysql2/promise';
import { kafka } from './cluster';

const runtime = new Runtime(createLog('test', 'silent'));
afterAll(() => runtime.stop());

/** Connect cannot be made to answer so. */
async function brokenConnect() {
  const server = createServer((_, response) =>
    response.writeHead(500).end('{"message":"Request timed out"}'),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  runtime.onStop(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as any).port}`;
}

test('init names every server that will not do, and writes nothing', async () => {
  const [namespace, urls] = [`t${randomUUID().slice(0, 8)}`, unusedShardUrls()];
  const admin = kafka().admin();
  runtime.onStop(() => admin.disconnect());
  await admin.createTopics({
    waitForLeaders: false,
    topics: [{ topic: `${namespace}.changes.1`, numPartitions: 2 }],
  });
  const { exitCode, stderr } = await dibs(['init'], {
    DIBS_NAMESPACE: namespace,
    DIBS_SHARD_URLS: urls.join(),
    DIBS_REDIS_URL: await redisServer(runtime, ['--requirepass', 'unknown']),
    DIBS_JOBS_REDIS_URL: setting('DIBS_REDIS_URL'),
    DIBS_CONNECT_URL: await brokenConnect(),
    DIBS_S3_CREDENTIALS: 'dibs:not-the-secret',
  });
  expect([exitCode, ...stderr.match(/^dibs: .*/gm)!]).toEqual([
    1,
    ...[
      /DIBS_REDIS_URL: NOAUTH.*Put the password in the URL/,
      /DIBS_JOBS_REDIS_URL: maxmemory-policy is allkeys-lfu.*set it to noeviction/,
      /changes.1 must have one partition/,
      /DIBS_CONNECT_URL: Kafka Connect answered 500/,
      /403 SignatureDoesNotMatch.*Check DIBS_S3_CREDENTIALS/,
      /Nothing was written/,
    ].map((line) => expect.stringMatching(line)),
  ]);
  expect((await admin.listTopics()).filter((topic) => topic.startsWith(namespace))).toHaveLength(1);
  await expect(createConnection(urls[0]!)).rejects.toThrow('Unknown database');
});

test("init refuses another registry's namespace, wrong shards and the services' bad settings before it writes", async () => {
  const refused = (message: string) => ({
    exitCode: 1,
    stdout: '',
    stderr: expect.stringContaining(message),
  });
  expect(await dibs(['init'], { DIBS_SHARD_URLS: unusedShardUrls()[0] })).toMatchObject(
    refused("DIBS_NAMESPACE: the connector dibs-shard-0 is another registry's"),
  );
  expect(
    await dibs(['init'], { DIBS_SHARD_URLS: setting('DIBS_SHARD_URLS').split(',').reverse().join() }),
  ).toMatchObject(refused('is shard 1, but is listed as shard 0'));
  const [first, second] = setting('DIBS_SHARD_URLS').split(',');
  const [empty] = unusedShardUrls();
  for (const urls of [
    [first, empty],
    [first, second, empty],
  ])
    expect(await dibs(['init'], { DIBS_SHARD_URLS: urls.join() })).toMatchObject(
      refused('is empty, but the registry is in use'),
    );
  await expect(createConnection(empty!)).rejects.toThrow('Unknown database');
  expect(await dibs(['init'], { DIBS_RENAME_HOLD: '14' })).toMatchObject(refused('DIBS_RENAME_HOLD: '));
});

test.each(['init', 'reshard finish', ...SERVICES.map((name) => `serve ${name}`)])(
  "%s refuses a namespace that is not its shards'",
  async (command) =>
    expect(await dibs(command.split(' '), { DIBS_NAMESPACE: 'other', DIBS_PORT: '0' })).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining(
        'DIBS_NAMESPACE: is "other", but "dibs init" gave the registry on these shards "dibs"',
      ),
    }),
);

test('where the shards record no namespace yet, the connector shows it', async () => {
  const { kafka, shardUrls, connectUrl } = readConfig(['kafka', 'shardUrls', 'connectUrl']);
  const { registryId } = await joinCluster(runtime, shardUrls, BUDGETS.background);
  await expect(
    requireOwnNamespace(connectUrl, { ...kafka, namespace: 'other', registryId }, 0),
  ).rejects.toThrow('DIBS_NAMESPACE: this registry has the connector dibs-shard-0');
});

test('a second registry is told of shared event topics and of a missing bucket, and cannot forget a prefix that it was given', async () => {
  const env = { DIBS_SHARD_URLS: unusedShardUrls()[0], DIBS_NAMESPACE: `t${randomUUID().slice(0, 8)}` };
  runtime.onStop(() => deleteConnector(setting('DIBS_CONNECT_URL'), env.DIBS_NAMESPACE, 0));
  expect((await dibs(['init'], env)).stderr).toContain('username.registered was there before this registry');
  const changed = { DIBS_EVENT_TOPIC_PREFIX: 'shop.', DIBS_S3_BUCKET: env.DIBS_NAMESPACE };
  expect(await dibs(['init'], { ...env, ...changed })).toMatchObject({
    exitCode: 0,
    stderr: expect.stringMatching(
      /DIBS_S3_BUCKET: \w+ was missing.*\n.*PREFIX has changed: restart sync-worker/,
    ),
  });
  for (const command of [['init'], ['serve', 'sync-worker']])
    expect((await dibs(command, env)).stderr).toMatch(/DIBS_EVENT_TOPIC_PREFIX: is "", but .* "shop."/);
});

test('a connector that was left stopped is resumed, and a 500 from Connect is no good news', async () => {
  const { kafka, shardUrls, connectUrl } = readConfig(['kafka', 'shardUrls', 'connectUrl']);
  const { shards, catalog } = await joinCluster(runtime, shardUrls, BUDGETS.background);
  const address = { ...kafka, registryId: catalog.registryId };
  const supervisorOn = (url: string) => new Supervisor(url, address, shards[0]!, runtime.log, 0);
  await expect(supervisorOn(await brokenConnect()).step()).rejects.toThrow('answered 500');

  const url = `${connectUrl}/connectors/dibs-shard-0`;
  const state = async () => ((await (await fetch(`${url}/status`)).json()) as any).connector.state;
  await fetch(`${url}/stop`, { method: 'PUT' });
  await eventually(async () => expect(await state()).toBe('STOPPED'));
  await supervisorOn(connectUrl).step();
  await eventually(async () => expect(await state()).toBe('RUNNING'), 10_000);
  await healthy();
});

test('init leaves a paused connector paused, and says how to resume it', async () => {
  const url = `${setting('DIBS_CONNECT_URL')}/connectors/dibs-shard-0`;
  await fetch(`${url}/pause`, { method: 'PUT' });
  try {
    await eventually(async () =>
      expect(await (await fetch(`${url}/status`)).text()).not.toContain('RUNNING'),
    );
    expect(await dibs(['init'])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('is paused. Send Kafka Connect PUT /connectors/dibs-shard-0/resume'),
    });
  } finally {
    await fetch(`${url}/resume`, { method: 'PUT' });
  }
  await healthy();
});
