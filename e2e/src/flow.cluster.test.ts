import { installedProgram } from '@dibs/stack';
import { act, dibs, during, eventually, healthy, service, setting } from '@dibs/testing';
import { api, newName, newNames, tally } from './api';
import {
  admin,
  check,
  expectEvents,
  expectMarks,
  expectTaken,
  gateway,
  kafka,
  layersOf,
  registerNew,
  release,
  withRedis,
} from './cluster';

const cli = async (...args: string[]) => JSON.parse((await dibs([...args, '--json'])).stdout);

test('registered names read taken before and after a snapshot and a restart, and each has its event', async () => {
  const records = await registerNew(1000);
  await eventually(() => expectTaken(records));
  const { version, count } = await cli('snapshot', 'rebuild');
  expect(count).toBeGreaterThanOrEqual(1000);
  await expectTaken(records);

  await during('kill', 'check-api', async () =>
    expect(await check('maple')).toMatchObject({ status: 503, code: 'unavailable' }),
  );
  await expectTaken(records);
  expect(await (await fetch(`${setting('DIBS_CHECK_URL')}/metrics`)).text()).toContain(
    `dibs_snapshot_version ${version}\n`,
  );
  expect((await layersOf(newNames(400))).filter).toBeGreaterThanOrEqual(394);
  await expectEvents(records);
});

test('each layer answers in turn, and fills those above it', async () => {
  const [cached, evicted] = await registerNew(2);
  const { nodes } = (await admin('GET', '/status')).body;
  expect(nodes).toContainEqual(expect.objectContaining({ service: 'sync-worker' }));
  // By the time that a later snapshot is out, every reader has long seen these two.
  await cli('snapshot', 'rebuild');
  await expectMarks([cached, evicted]);
  expect([(await check(cached.username)).layer, (await check(cached.username)).layer]).toEqual([
    'redis',
    'local',
  ]);
  await withRedis((redis) => redis.flushall());
  expect([(await check(evicted.username)).layer, (await check(evicted.username)).layer]).toEqual([
    'shard',
    'local',
  ]);
  await expectMarks([evicted]);
});

test('200 rivals over two processes get one 201 and 199 409s, with Redis up and down', async () => {
  const second = await service(['serve', 'register-api']);
  const race = async () => {
    const name = newName();
    const sides = [setting('DIBS_REGISTER_URL'), second.url].map((url) => api(() => ({ ...gateway(), url })));
    const answers = await Promise.all(
      Array.from({ length: 200 }, (_, n) => sides[n % 2]!.register(name, `rival${n}`)),
    );
    expect(tally(answers.map(({ status }) => status))).toEqual({ 201: 1, 409: 199 });
  };
  try {
    await race();
    await during('kill', 'redis', race);
    await during('pause', 'redis', race);
  } finally {
    expect(await second.stop()).toBe(0);
  }
});

test('threads on one port share the filter, hear of changes and swaps, and count together', async () => {
  const node = await service(['serve', 'check-api', '--workers', '3'], {}, await installedProgram('node'));
  // A connection stays with one thread, so each check makes its own.
  const ask = (name: string) =>
    api(() => ({ ...gateway(), url: node.url })).call('GET', `/v1/check?username=${name}`, {
      headers: { connection: 'close' },
    });
  const answers = async (name: string) => {
    const all = await Promise.all(Array.from({ length: 40 }, () => ask(name)));
    return tally(all.map(({ body, headers }) => `${body.available} ${headers['dibs-layer']}`));
  };
  const metrics = async () => (await fetch(`${node.url}/metrics`)).text();
  try {
    expect(node.output().match(/"thread":\d.*listening/g)).toHaveLength(2);
    await eventually(async () => expect(await answers(newName())).toEqual({ 'true filter': 40 }));
    expect(Number(/layer="filter"} (\d+)/.exec(await metrics())![1])).toBeGreaterThanOrEqual(40);

    const { version } = await cli('snapshot', 'rebuild', '--full');
    await eventually(async () => expect(await metrics()).toContain(`dibs_snapshot_version ${version}\n`));
    const [{ username, ownerId }] = await registerNew(1);
    await eventually(async () => expect(await answers(username)).toEqual({ 'false local': 40 }));
    await release(username, ownerId, false);
    // Well before the local caches would expire by themselves.
    await eventually(
      async () => expect(Object.keys(await answers(username)).join()).not.toContain('false'),
      20_000,
    );
    await eventually(async () => expect(await answers(newName())).toEqual({ 'true filter': 40 }));
  } finally {
    expect(await node.stop()).toBe(0);
  }
});

test('a builder publishes on its schedule, and old snapshots are pruned', async () => {
  const before = (await cli('snapshot', 'list')).snapshots[0].version;
  const second = await service(['serve', 'bloom-builder'], { DIBS_SNAPSHOT_INTERVAL_SECONDS: '2' });
  try {
    await eventually(async () =>
      expect((await admin('GET', '/snapshots')).body.snapshots[0].version).toBeGreaterThan(before + 1),
    );
  } finally {
    await second.stop();
    // A builder sets its own schedule when it starts.
    await act('kill', 'bloom-builder');
    await act('start', 'bloom-builder');
  }
  const { version, full } = await cli('snapshot', 'rebuild', '--full');
  expect(full).toBe(true);
  await eventually(async () => {
    const { snapshots } = await cli('snapshot', 'list');
    expect(snapshots).toHaveLength(3);
    expect(snapshots[0].version).toBeGreaterThanOrEqual(version);
  });
  await healthy();
});

test('init can be repeated on a running cluster, and leaves its connectors alone', async () => {
  const topics = kafka().admin();
  const ordersToConnect = () => topics.fetchTopicOffsets('dibs.connect.configs');
  const before = await ordersToConnect();
  const { registryId } = await cli('status');
  const records = await registerNew(5);
  expect(await dibs(['init'])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining(`registry ${registryId} is ready`),
  });
  expect(await ordersToConnect().finally(() => topics.disconnect())).toEqual(before);
  await healthy();
  await expectTaken(records);
});
