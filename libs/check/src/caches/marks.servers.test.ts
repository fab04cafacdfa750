import { randomUUID } from 'node:crypto';
import { idOf, type NameId } from '@dibs/names';
import type { Row } from '@dibs/registry';
import { createLog, Runtime } from '@dibs/runtime';
import { Jobs } from '@dibs/runtime/jobs';
import { eventually, failOver, redisCluster, redisServer, setting } from '@dibs/testing';
import getPort from 'get-port';
import { Cluster, Redis } from 'ioredis';
import { RedisGate } from '../limits/gate';
import { redisTally } from '../limits/tally';
import { type CacheRedis, connectCache } from './cache-redis';
import { Marks } from './marks';

const runtime = new Runtime(createLog('test', 'silent'));
const nowUs = 1_800_000_000_000_000;
const DAY_MS = 86_400_000;
let redis: CacheRedis;
let marks: Marks;
let id: NameId;

const seen = (version: number, more: Partial<Row> = {}) => ({
  nowUs,
  row: { id, state: 'active', expiresAtUs: null, version, ...more } as Row,
});
const nothing = { nowUs, row: undefined };

afterAll(() => runtime.stop());

describe.each([
  ['one server', async () => [setting('DIBS_REDIS_URL')]],
  ['Valkey', async () => [await redisServer(runtime, [], 'valkey-server')]],
  ['Redis 6.2', async () => [await redisServer(runtime, [], 'oldest-redis-server')]],
  ['a cluster of three, known by one address', async () => (await redisCluster(runtime)).slice(0, 1)],
])('on %s', (_, urls) => {
  beforeAll(async () => {
    redis = await connectCache(runtime, await urls());
    marks = await Marks.start(runtime, redis, 5000);
  });
  beforeEach(() => {
    id = idOf(randomUUID(), 'maple');
  });

  test('"occupied" lasts up to seven days', async () => {
    await marks.write(id, seen(nowUs), performance.now());
    expect(await marks.get(id)).toBe('occupied');
    expect(await redis.pttl(marks.placeOf(id)!.key)).toBeGreaterThan(6 * DAY_MS);
    expect(await redis.pttl(marks.placeOf(id)!.key)).toBeLessThanOrEqual(7 * DAY_MS);
  });

  test("a mark never outlives its row's expiry", async () => {
    await marks.write(
      id,
      seen(1, { state: 'reserved', expiresAtUs: nowUs + 60e6 }),
      performance.now() - 1000,
    );
    expect(await marks.get(id)).toBe('expiring');
    expect(await redis.pttl(marks.placeOf(id)!.key)).toBeLessThanOrEqual(59_000);
  });

  test('"free" lasts only until maxStaleness after its read began', async () => {
    await marks.write(id, nothing, performance.now() - 1000);
    expect(await marks.get(id)).toBe('free');
    expect(await redis.pttl(marks.placeOf(id)!.key)).toBeLessThanOrEqual(4000);
  });

  test('the higher version wins in either order, even by one microsecond', async () => {
    await marks.write(id, nothing, performance.now());
    await marks.write(id, seen(nowUs + 1), performance.now());
    await marks.write(id, seen(nowUs, { state: 'free' }), performance.now());
    await marks.write(id, nothing, performance.now());
    expect(await marks.get(id)).toBe('occupied');
  });

  test('a change that frees a name leaves a tombstone, which knows nothing and still guards', async () => {
    await marks.noteChange(seen(1).row, performance.now());
    await marks.noteChange(seen(2, { state: 'free' }).row, performance.now());
    await marks.noteChange(seen(1).row, performance.now());
    expect(await marks.get(id)).toBeUndefined();
  });

  test('Redis drops a write that was sent in time but arrives late', async () => {
    const late = new Marks(redis, 100);
    await late.servers.read();
    const servers = redis instanceof Cluster ? redis.nodes('master') : [redis];
    await Promise.all(servers.map((server) => server.call('CLIENT', 'PAUSE', '200', 'WRITE')));
    expect(await late.write(id, seen(1), performance.now())).toBe(false);
    expect(await marks.get(id)).toBeUndefined();
  });

  test('many marks are written and read at once', async () => {
    const ids = Array.from({ length: 300 }, (_, n) => idOf(id, String(n)));
    await Promise.all(ids.map((one) => marks.write(one, seen(1), performance.now())));
    expect(new Set(await Promise.all(ids.map((one) => marks.get(one))))).toEqual(new Set(['occupied']));
  });

  test('a shared count adds up, and ends a window after it began', async () => {
    const key = randomUUID();
    await redisTally(redis)(key, 2, 60_000);
    const [total, ms] = await redisTally(redis)(key, 3, DAY_MS);
    expect([total, ms > 0 && ms <= 60_000]).toEqual([5, true]);
  });

  test('the gate lets one process go first, and opens again', async () => {
    const gates = [1, 2, 3].map(() => new RedisGate(redis));
    expect([gates[0]!.contested(id), gates[0]!.contested(id)]).toEqual([false, true]);
    expect(await Promise.all(gates.map((gate) => gate.enter(id)))).toEqual([true, false, false]);
    await eventually(async () => expect(await gates[1]!.enter(id)).toBe(true));
  });
});

test('after a failover, the cache and the queues go to the new primary, and no mark from before is read', async () => {
  const urls = [await redisServer(runtime), await redisServer(runtime)];
  const [first, second] = urls.map((url) => new Redis(url)) as [Redis, Redis];
  runtime.onStop(() => [first, second].forEach((one) => one.disconnect()));
  marks = await Marks.start(runtime, await connectCache(runtime, [urls[0]!]), 5000);
  const jobs = await new Jobs(runtime, { url: urls[0]!, namespace: 'dibs' }).connected();
  const stale = idOf(randomUUID(), 'maple');
  await marks.write(stale, seen(1), performance.now());

  for (const [primary, replica] of [
    [first, second],
    [second, first],
  ] as const) {
    await failOver(primary, replica);
    id = idOf(randomUUID(), 'birch');
    await eventually(async () => expect(await marks.write(id, seen(1), performance.now())).toBe(true));
    await eventually(() => jobs.set(`job${id}`, 1));
    expect(await replica.exists(marks.placeOf(id)!.key, `job${id}`)).toBe(2);
    expect(await marks.get(stale)).toBeUndefined();
  }
});

test("a service that began while a Cluster's one address was down starts again when it is back", async () => {
  const url = await redisServer(runtime, [
    '--cluster-enabled',
    'yes',
    '--cluster-port',
    `${await getPort()}`,
  ]);
  const [node, service] = [new Redis(url), runtime.child()];
  runtime.onStop(() => node.disconnect());
  let restarts = 0;
  service.restart = () => void restarts++;
  await node.call('CLIENT', 'PAUSE', '2000');
  const first = await connectCache(service, [url]);
  expect(first).not.toBeInstanceOf(Cluster);
  await Marks.start(service, first, 5000);
  await eventually(() => expect(restarts).toBeGreaterThan(0));
  await service.stop();
});
