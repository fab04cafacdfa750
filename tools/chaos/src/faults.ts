import { hash } from 'node:crypto';
import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Lab } from '@dibs/bench';
import { callConnect, kafkaConfig } from '@dibs/changes';
import { readConfig } from '@dibs/settings';
import { Bucket } from '@dibs/snapshots';
import { eventually } from '@dibs/testing';
import { Redis } from 'ioredis';
import kafkajs from 'kafkajs';
import { failover } from './failover';
import { FAKETIME_LIBRARY } from './tools';

/** Does its harm, and returns when that has ended. Starting a process again is all the help that dibs gets. */
export type Fault = (lab: Lab) => Promise<unknown>;

export const PARTS = [
  'check-api',
  'register-api',
  'sync-worker',
  'bloom-builder',
  'gateway',
  'mysql-0',
  'mysql-1',
  'redis',
  'redis-jobs',
  'kafka',
  'connect',
  'minio',
];
/** Longer than maxStaleness, and than a lease. */
const OUTAGE_MS = 7000;

export function outage(how: 'kill' | 'pause', ...parts: string[]): Fault {
  return async ({ stack }) => {
    for (const part of parts) await stack[how](part);
    await sleep(OUTAGE_MS);
    await Promise.all(parts.map((part) => stack.start(part)));
  };
}

async function restart({ stack }: Lab, part: string, env?: Record<string, string>): Promise<void> {
  await stack.kill(part);
  await stack.start(part, env);
}

async function withRedis(lab: Lab, work: (redis: Redis) => Promise<unknown>): Promise<void> {
  const redis = new Redis(lab.setting('DIBS_REDIS_URL'));
  await work(redis).finally(() => redis.disconnect());
}

async function connector(lab: Lab, method: string, path: string, body?: object): Promise<Response> {
  const init = {
    method,
    headers: { 'content-type': 'application/json' },
    body: body && JSON.stringify(body),
  };
  return eventually(async () => {
    const response = await callConnect(lab.setting('DIBS_CONNECT_URL'), `dibs-shard-0${path}`, init);
    if (!response.ok) throw new Error(`${method} ${path}: ${await response.text()}`);
    return response;
  });
}

async function truncate(lab: Lab, topic: string): Promise<void> {
  const admin = new kafkajs.Kafka(kafkaConfig({ brokers: [lab.setting('DIBS_KAFKA_BROKERS')] })).admin();
  await admin.fetchTopicOffsets(topic);
  await admin
    .deleteTopicRecords({ topic, partitions: [{ partition: 0, offset: '-1' }] })
    .finally(() => admin.disconnect());
}

/** Damages the newest snapshot, and has a check node start on it. */
function badSnapshot(damage: (bucket: Bucket, manifest: string, segment: string) => Promise<unknown>): Fault {
  return async (lab) => {
    await lab.rebuild(false);
    await lab.stack.kill('bloom-builder');
    const bucket = new Bucket(lab.runtime, readConfig(['bucket'], lab.stack.environment).bucket);
    const { registryId } = await lab.client.status();
    const newest = async (folder: string): Promise<string> =>
      (await bucket.list(`${registryId}/${folder}/`)).reduce((a, b) => (a.writtenAt > b.writtenAt ? a : b))
        .key;
    await damage(bucket, await newest('manifests'), await newest('segments'));
    await restart(lab, 'check-api');
    await lab.stack.start('bloom-builder');
  };
}

function skew(offsets: Record<string, string>): Fault {
  return async (lab) => {
    const parts = Object.entries(offsets);
    await Promise.all(
      parts.map(([part, FAKETIME]) =>
        restart(lab, part, {
          LD_PRELOAD: FAKETIME_LIBRARY ?? '',
          FAKETIME,
          FAKETIME_DONT_FAKE_MONOTONIC: '1',
        }),
      ),
    );
    await sleep(2 * OUTAGE_MS);
    await Promise.all(parts.map(([part]) => restart(lab, part)));
  };
}

export const SPECIAL_FAULTS: Record<string, Fault> = {
  'redis flushed': (lab) => withRedis(lab, (redis) => redis.flushall()),
  'redis evicting': (lab) =>
    withRedis(lab, async (redis) => {
      const used = Number(/used_memory:(\d+)/.exec(await redis.info('memory'))?.[1]);
      const [, limit = ''] = await redis.config('GET', 'maxmemory');
      await redis.config('SET', 'maxmemory', Math.round(used * 0.8));
      await sleep(OUTAGE_MS);
      await redis.config('SET', 'maxmemory', limit);
    }),
  async 'redis restored from an old dump'(lab) {
    const name = `dump_${Date.now()}`;
    await lab.client.register(name, name);
    await sleep(1000);
    await withRedis(lab, (redis) => redis.save());
    await lab.client.release(name, name, { hold: false });
    await sleep(OUTAGE_MS);
    await restart(lab, 'redis');
    rmSync(lab.stack.pathOf('redis', 'dump.rdb'));
    await sleep(2000);
    if (!(await lab.client.check(name)).available)
      throw new Error('a name that was released after the dump reads taken');
  },
  async 'log truncated'(lab) {
    const { stack } = lab;
    const readers = ['check-api', 'sync-worker', 'bloom-builder'];
    for (const part of readers) stack.pause(part);
    await sleep(3000);
    await truncate(lab, 'dibs.changes.1');
    for (const part of readers) stack.resume(part);
  },
  async 'connector lost its position'(lab) {
    await connector(lab, 'PUT', '/stop');
    await connector(lab, 'DELETE', '/offsets');
    await sleep(3000);
    await connector(lab, 'PUT', '/resume');
  },
  async 'connector replays old events'(lab) {
    const old = (await (await connector(lab, 'GET', '/offsets')).json()) as object;
    await sleep(OUTAGE_MS);
    await connector(lab, 'PUT', '/stop');
    await connector(lab, 'PATCH', '/offsets', old);
    await connector(lab, 'PUT', '/resume');
  },
  async 'connector left stopped'(lab) {
    await connector(lab, 'PUT', '/stop');
    await sleep(OUTAGE_MS);
  },
  async 'connector lost its schema history'(lab) {
    await connector(lab, 'PUT', '/stop');
    await truncate(lab, 'dibs.schema-history.0');
    await connector(lab, 'PUT', '/resume');
    await sleep(OUTAGE_MS);
  },
  async 'connector failed'(lab) {
    // Its task fails on the first record, and stays failed.
    await connector(lab, 'PATCH', '/config', { 'producer.override.max.request.size': '1' });
    await sleep(OUTAGE_MS);
  },
  'snapshot missing': badSnapshot((bucket, _, segment) => bucket.delete([segment])),
  'snapshot corrupt': badSnapshot(async (bucket, _, segment) => {
    const bytes = new Uint8Array(64e6);
    await bucket.put(segment, bytes.subarray(0, await bucket.readInto(segment, bytes)).fill(1));
  }),
  'snapshot foreign': badSnapshot(async (bucket, key) => {
    const bytes = Buffer.alloc(1e6);
    const { checksum, ...body } = JSON.parse(
      bytes.toString('utf8', 0, await bucket.readInto(key, bytes)),
    ) as { checksum: string; registry: object };
    const foreign = { ...body, registry: { ...body.registry, saltFingerprint: checksum } };
    await bucket.put(
      key,
      Buffer.from(JSON.stringify({ ...foreign, checksum: hash('sha256', JSON.stringify(foreign)) })),
    );
  }),
  async 'builder killed while publishing'(lab) {
    const job = await lab.client.rebuildSnapshot(true);
    let isKilled = false;
    await lab.client.finishedRebuild(job, async ({ progress }) => {
      if (isKilled || progress < 0.3) return;
      isKilled = true;
      await restart(lab, 'bloom-builder');
    });
  },
  'service clocks skewed': skew({ 'check-api': '-10m', 'register-api': '+10m', 'sync-worker': '+5m' }),
  'shard clock skewed': skew({ 'mysql-1': '+10m' }),
  failover,
};
