import { setTimeout as sleep } from 'node:timers/promises';
import { createLog, Runtime } from '@dibs/runtime';
import { readConfig } from '@dibs/settings';
import { Bucket } from '@dibs/snapshots';
import { act, dibs, during, eventually, healthy, setting } from '@dibs/testing';
import { newName, newNames, tally } from './api';
import {
  admin,
  check,
  checkAll,
  expectEvents,
  expectMarks,
  expectMessages,
  expectTaken,
  kafka,
  layersOf,
  register,
  registerNew,
  withRedis,
} from './cluster';

const MAX_STALENESS_MS = 5000;
const onShardOne = ({ nameId }: any) => nameId >= '8';
const flushCache = () => withRedis((redis) => redis.flushall());

/** The cluster has healed: the filter is trusted again, and it knows these names. */
async function expectHealed(records: any[]) {
  await eventually(async () => expect((await layersOf(newNames(50))).filter).toBeGreaterThanOrEqual(49));
  await healthy();
  await expectTaken(records);
  await expectEvents(records);
}

test.each([
  ['pause', 'connect'],
  ['kill', 'kafka'],
] as const)(
  'with the log stopped (%s %s), a new name never reads available after 5 s',
  async (fault, part) => {
    const records = await during(fault, part, async () => {
      const records = await registerNew(20);
      await flushCache();
      await sleep(MAX_STALENESS_MS);
      await expectTaken(records);
      expect(await check(newName())).toMatchObject({ available: true, layer: 'shard' });
      expect((await fetch(`${setting('DIBS_URL')}/readyz`)).status).toBe(200);
      return records;
    });
    await expectHealed(records);
  },
);

test('marks of names registered while Redis was down appear when it returns, and events do not wait for it', async () => {
  const records = await during('kill', 'redis', async () => {
    const records = await registerNew(100);
    await expectEvents(records);
    await eventually(async () =>
      expect((await admin('GET', '/status')).body.queues[0].delayed).toBeGreaterThan(0),
    );
    return records;
  });
  await expectMarks(records);
});

test('marks also appear when both Redis servers and then the worker were down', async () => {
  await act('kill', 'redis');
  await act('kill', 'redis-jobs');
  const records = await registerNew(20);
  await expectEvents(records);
  await act('kill', 'sync-worker');
  records.push(...(await registerNew(20)));
  for (const part of ['sync-worker', 'redis-jobs', 'redis']) await act('start', part);
  await expectMarks(records);
  await expectHealed(records);
});

test.each(['kill', 'pause'] as const)(
  'a shard that is down (%s) fails only its own names, and loses none',
  async (fault) => {
    const records = await registerNew(40);
    await during(fault, 'mysql-1', async () => {
      await sleep(MAX_STALENESS_MS);
      await flushCache();
      const results = await checkAll(records.map(({ username }) => username));
      expect(results.map(({ error, reason }) => error ?? reason)).toEqual(
        records.map((one) => (onShardOne(one) ? 'unavailable' : 'taken')),
      );
      expect(await register(records.find(onShardOne).username, 'rival')).toMatchObject({
        status: 503,
        headers: { 'retry-after': '1' },
      });
      expect(Object.keys(tally((await checkAll(newNames(60))).map(({ error }) => error))).sort()).toEqual([
        'unavailable',
        'undefined',
      ]);

      await act('kill', 'check-api');
      await act('start', 'check-api');
      await expectTaken(records.filter((one) => !onShardOne(one)));
    });
    await expectHealed(records);
  },
);

test('a connector that lost its position leaves a hole, which heals by itself', async () => {
  const connector = async (method: string, path: string) =>
    expect(
      (await fetch(`${setting('DIBS_CONNECT_URL')}/connectors/dibs-shard-0/${path}`, { method })).ok,
    ).toBe(true);
  await connector('PUT', 'stop');
  await eventually(() => connector('DELETE', 'offsets'));
  const records = await registerNew(40);
  await flushCache();
  await connector('PUT', 'resume');
  await sleep(MAX_STALENESS_MS);
  await expectMarks(records.filter((record) => !onShardOne(record)));
  await expectHealed(records);
});

test('a log truncated before it was read heals by itself', async () => {
  const readers = ['check-api', 'sync-worker', 'bloom-builder'];
  for (const part of readers) await act('kill', part);
  const records = await registerNew(40);
  await flushCache();
  await sleep(1000);
  const topics = kafka().admin();
  await topics.fetchTopicOffsets('dibs.changes.1');
  await topics
    .deleteTopicRecords({ topic: 'dibs.changes.1', partitions: [{ partition: 0, offset: '-1' }] })
    .finally(() => topics.disconnect());
  await Promise.all(readers.map((part) => act('start', part)));
  await expectHealed(records);
});

test('an unreadable record is set aside, and all that follows it is delivered', async () => {
  const producer = kafka().producer();
  await producer.connect();
  await producer
    .send({ topic: 'dibs.changes.0', messages: [{ value: '{"id": nonsense' }] })
    .finally(() => producer.disconnect());
  const records = await registerNew(20);
  await expectMessages('dibs.dead-letters', (messages) =>
    expect(messages).toContainEqual({
      key: expect.stringMatching(/^dibs.changes.0@\d+$/),
      value: '{"id": nonsense',
    }),
  );
  await expectHealed(records);
});

test('a node refuses a corrupt snapshot and a half-written one, and its answers stay right', async () => {
  const records = await registerNew(200);
  const { version } = JSON.parse((await dibs(['snapshot', 'rebuild', '--json'])).stdout);
  const runtime = new Runtime(createLog('test', 'silent'));
  const bucket = new Bucket(runtime, readConfig(['bucket']).bucket);
  const { registryId } = (await admin('GET', '/status')).body;

  await act('kill', 'bloom-builder');
  for (const { key } of await bucket.list(`${registryId}/segments/`)) {
    const segment = new Uint8Array(1e6);
    if (key.endsWith('/003'))
      await bucket.put(key, segment.subarray(0, await bucket.readInto(key, segment)).fill(1));
  }
  await bucket.put(
    `${registryId}/manifests/${String(version + 1).padStart(12, '0')}.json`,
    Buffer.from('{"format":1,"regi'),
  );
  await runtime.stop();
  await act('kill', 'check-api');
  await act('start', 'check-api');

  await flushCache();
  await eventually(async () =>
    expect(await (await fetch(`${setting('DIBS_CHECK_URL')}/metrics`)).text()).toMatch(
      /dibs_snapshots_refused_total [2-9]/,
    ),
  );
  await expectTaken(records);
  expect(tally((await checkAll(newNames(200))).map(({ available }) => available))).toEqual({ true: 200 });
  expect((await admin('GET', '/snapshots')).body.snapshots[0]).toEqual({
    version: version + 1,
    refused: expect.any(String),
  });

  await act('start', 'bloom-builder');
  await expectHealed(records);
});
