import { randomUUID } from 'node:crypto';
import { kafkaConfig } from '@dibs/changes';
import { Marks } from '@dibs/check';
import { idFromHex } from '@dibs/names';
import { readConfig } from '@dibs/settings';
import { eventually, setting } from '@dibs/testing';
import { Redis } from 'ioredis';
import { Kafka } from 'kafkajs';
import pMap from 'p-map';
import { api, newNames, tally } from './api';

export const gateway = () => ({
  url: setting('DIBS_URL'),
  serviceKey: setting('DIBS_SERVICE_KEY'),
  adminKey: setting('DIBS_ADMIN_KEY'),
});
export const { call, post, admin, register, rename, release, lookUp, check, checkAll, readsAs } =
  api(gateway);
export const kafka = () => new Kafka(kafkaConfig(readConfig(['kafka']).kafka));

/** Returns the records. */
export function registerNew(count: number): Promise<any[]> {
  return pMap(
    newNames(count),
    async (name) => {
      const { status, body } = await register(name, `owner-${name}`);
      expect(status).toBe(201);
      return body;
    },
    { concurrency: 16 },
  );
}

export async function expectTaken(records: any[]) {
  const results = await checkAll(records.map(({ username }) => username));
  expect(tally(results.map(({ reason }) => reason))).toEqual({ taken: records.length });
}

export async function layersOf(names: string[]) {
  return tally(await pMap(names, async (name) => (await check(name)).layer, { concurrency: 16 }));
}

export async function withRedis<T>(work: (redis: Redis) => Promise<T>, variable = 'DIBS_REDIS_URL') {
  const redis = new Redis(setting(variable)).setMaxListeners(0);
  return work(redis).finally(() => redis.disconnect());
}

export async function markKeys(redis: Redis, records: any[]) {
  const marks = new Marks(redis, 5000);
  await marks.servers.read();
  return records.map(({ nameId }) => marks.placeOf(idFromHex(nameId))!.key);
}

export function expectMarks(records: any[]) {
  return withRedis((redis) =>
    eventually(async () =>
      expect(await redis.mget(await markKeys(redis, records))).toEqual(
        records.map(({ version }) => `${version}1`),
      ),
    ),
  );
}

/** Reads a topic from its beginning until `assertion` holds. */
export async function expectMessages(
  topic: string,
  assertion: (messages: { key: string; value: string }[]) => void,
) {
  const messages: { key: string; value: string }[] = [];
  const consumer = kafka().consumer({ groupId: randomUUID(), maxWaitTimeInMs: 100, retry: { retries: 8 } });
  try {
    await consumer.subscribe({ topic, fromBeginning: true });
    await consumer.run({
      eachBatch: async ({ batch }) =>
        void messages.push(
          ...batch.messages.map(({ key, value }) => ({ key: String(key), value: String(value) })),
        ),
    });
    await eventually(() => assertion(messages));
  } finally {
    await consumer.disconnect();
  }
}

/** Each registration has an event, and any repeats of it are identical. */
export function expectEvents(records: any[]) {
  return expectMessages('username.registered', (messages) => {
    for (const data of records) {
      const values = new Set(messages.filter(({ key }) => key === data.nameId).map(({ value }) => value));
      expect([...values].map((value) => JSON.parse(value))).toMatchObject([
        { specversion: '1.0', type: 'username.registered', id: `${data.nameId}-${data.version}`, data },
      ]);
    }
  });
}
