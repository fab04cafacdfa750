import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { createLog, Runtime } from '@dibs/runtime';
import { readConfig } from '@dibs/settings';
import { eventually } from '@dibs/testing';
import kafkajs from 'kafkajs';
import { ChangeLog } from './change-log';
import { EventSink } from './event-sink';
import { Follower } from './follower';
import { kafkaConfig } from './kafka';
import { createTopics, logTopic } from './topics';

const runtime = new Runtime(createLog('test', 'silent'));
const namespace = `t${randomUUID().slice(0, 8)}`;
const address = {
  ...readConfig(['kafka']).kafka,
  namespace,
  eventTopicPrefix: `${namespace}.`,
  registryId: 'ours',
};
const kafka = new kafkajs.Kafka(kafkaConfig(address));
const admin = kafka.admin();
const CODECS = ['gzip', 'snappy', 'lz4', 'zstd'];

const heartbeats = (from: number, count: number) =>
  Array.from({ length: count }, (_, n) => ({
    value: JSON.stringify({ registry_id: 'ours', beat: from + n, beat_at_us: 1, open_slots: '[[0,7]]' }),
  }));

async function readAll(shard: number) {
  const log = new ChangeLog(address, shard);
  const holes: string[] = [];
  const follower = new Follower(
    log,
    { offset: 0, beat: 0, beatAtUs: 0 },
    { onHole: ({ cause }) => holes.push(cause) },
  );
  await follower.toEnd(() => false).finally(() => log.close());
  return { holes, ...follower.position };
}

beforeAll(async () => {
  const topics = CODECS.map((value, shard) => ({
    topic: logTopic(namespace, shard),
    configEntries: [{ name: 'compression.type', value }],
  }));
  await admin.createTopics({ waitForLeaders: false, topics });
  await eventually(() => createTopics(address, [0, 1, 2, 3, 4]));
});
afterAll(() => Promise.all([admin.disconnect(), runtime.stop()]));

test.each([...CODECS.entries()])('log %i, which the broker compresses with %s, is read', async (shard) => {
  const producer = kafka.producer();
  await producer.connect();
  // Several of a codec's blocks.
  await producer.send({ topic: logTopic(namespace, shard), messages: heartbeats(1, 3000) });
  await producer.disconnect();
  expect(await readAll(shard)).toMatchObject({ holes: [], offset: 3000, beat: 3000 });
});

test('the ends of transactions are no holes, whether they commit or abort', async () => {
  const producer = kafka.producer({ transactionalId: namespace, retry: { retries: 12, maxRetryTime: 1000 } });
  await producer.connect();
  for (const [from, end] of [
    [1, 'commit'],
    [3, 'abort'],
    [3, 'commit'],
    [5, 'commit'],
  ] as const) {
    const transaction = await producer.transaction();
    await transaction.send({ topic: logTopic(namespace, 4), messages: heartbeats(from, 2) });
    await transaction[end]();
  }
  await producer.disconnect();
  await eventually(
    async () => expect(await readAll(4)).toMatchObject({ holes: [], offset: 12, beat: 6 }),
    10_000,
  );
});

test('events go to the topics with the prefix', async () => {
  const row = { id: 'a'.repeat(16), username: 'maple', ownerId: '1', state: 'active', expiresAtUs: null };
  await new EventSink(runtime, address).write([
    { ...row, createdAtUs: 1, version: 1, lastWrite: 'register', details: {} } as any,
  ]);
  const offsets = await admin.fetchTopicOffsets(`${namespace}.username.registered`);
  expect(offsets.reduce((sum, { high }) => sum + Number(high), 0)).toBe(1);
});

test('every connection finds the one listed broker of three that is up', async () => {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const dead = `127.0.0.1:${(server.address() as any).port}`;
  await once(server.close(), 'close');
  const ends = Array.from({ length: 20 }, () => {
    const log = new ChangeLog({ ...address, brokers: [dead, dead, address.brokers[0]!] }, 0);
    return log.end().finally(() => log.close());
  });
  expect(new Set(await Promise.all(ends)).size).toBe(1);
});
