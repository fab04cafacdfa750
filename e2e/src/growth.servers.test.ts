// One site's story: embedded, then a cluster, then a larger one.
import { join } from 'node:path';
import { BUDGETS, MysqlDatabase } from '@dibs/store';
import { dibs, eventually, service, temporaryFolder, unusedShardUrls } from '@dibs/testing';
import getPort from 'get-port';
import { newNames, tally } from './api';
import { expectMessages } from './cluster';
import { embedded, secondCluster } from './site';

const folder = temporaryFolder();
const SIGNED = { actor: 'desk', reason: 'why' };
let cluster: Awaited<ReturnType<typeof secondCluster>>;
beforeAll(async () => (cluster = await secondCluster()));
afterAll(() => cluster.stop().then(folder.remove));

const filterIsTrusted = () =>
  eventually(async () =>
    expect(
      tally(await Promise.all(newNames(100).map(async (name) => (await cluster.checks.check(name)).layer)))
        .filter,
    ).toBeGreaterThan(97),
  );

test('an embedded registry that is exported into a cluster gives the same answers', async () => {
  const small = await embedded();
  const names = [
    '张三',
    'renamed',
    'Birch',
    'released',
    'erased',
    'freed',
    'locked',
    'waiting',
    'acme',
    'unused',
  ];
  for (const name of ['张三', 'renamed', 'released', 'erased', 'freed', 'locked'])
    await small.register(name, `owner-${name}`);
  await small.rename('renamed', 'Birch', 'owner-renamed');
  await small.release('released', 'owner-released');
  await small.release('freed', 'owner-freed', false);
  await small.post('/owners/owner-erased/erase');
  await small.admin('POST', '/usernames/locked/lock', SIGNED);
  await small.post('/reservations', { username: 'waiting', token: 'sixteen letters.' });
  await small.admin('POST', '/rules', { kind: 'reserved', pattern: 'acme' });

  const answersOf = async (site: typeof small, checks: Pick<typeof small, 'checkAll'>) => [
    await checks.checkAll(names),
    await Promise.all(
      names.map(async (name) => [
        (await site.lookUp(name)).body,
        (await site.admin('GET', `/usernames/${name}/history`)).body,
      ]),
    ),
  ];
  const wanted = await answersOf(small, small);
  await small.cli('export', join(folder.path, 'export.jsonl'));
  await small.stop();

  expect(await cluster.json('import', join(folder.path, 'export.jsonl'))).toMatchObject({ alreadyThere: 0 });
  await filterIsTrusted();
  expect(await answersOf(cluster, cluster.checks)).toEqual(wanted);
  expect((await cluster.register('erased', 'eve')).status).toBe(409);
  expect(
    (
      await cluster.post('/reservations/confirm', {
        username: 'waiting',
        token: 'sixteen letters.',
        ownerId: 'w',
      })
    ).status,
  ).toBe(201);
});

const imported = newNames(600);

test('MySQL tables are imported with their ids exact', async () => {
  const [url = ''] = cluster.environment.DIBS_SHARD_URLS!.split(',');
  const db = new MysqlDatabase(url, BUDGETS.background);
  await db.run('CREATE TABLE users_0 (id BIGINT UNSIGNED, login VARBINARY(50), date_joined DATETIME)');
  await db.run('CREATE TABLE users_1 (user_id INT(5) ZEROFILL, username VARCHAR(50))');
  await db.run(
    "INSERT INTO users_0 VALUES (18446744073709551615, '李四', '2020-01-02 03:04:05'), (2, x'ff', NULL)",
  );
  await db.run(`INSERT INTO users_1 VALUES (7, '李四'), ${imported.map((name) => `(8, '${name}')`).join()}`);
  await db.close();

  const tables = [0, 1].map((n) => url.replace('?', `/users_${n}?`));
  expect(await cluster.json('import', ...tables)).toMatchObject({
    rows: 603,
    imported: 601,
    lost: 1,
    unreadable: 1,
  });
  expect((await cluster.lookUp('李四')).body).toMatchObject({
    ownerId: '18446744073709551615',
    createdAt: '2020-01-02T03:04:05.000Z',
  });
  expect((await cluster.lookUp(imported[0]!)).body.ownerId).toBe('00008');
});

test('running services take up a new shard, let go of a drained one, and publish nothing for copied rows', async () => {
  expect((await cluster.cli('shard', 'add', process.env.DIBS_SHARD_URLS!.split(',')[0]!)).stderr).toMatch(
    /Give an empty database/,
  );
  expect(await cluster.json('shard', 'add', unusedShardUrls()[0]!)).toEqual({ shard: 2 });
  expect(await cluster.json('reshard', 'plan')).toMatchObject({ slots: 1365 });
  expect(await cluster.json('reshard', 'run', '--percent', '10')).toMatchObject({ slots: 137 });
  expect((await cluster.cli('reshard', 'finish')).stderr).toMatch(/1228 slots have not moved/);
  expect((await cluster.cli('status')).stdout).toContain('137 slots moved, 1228 to go');

  await cluster.json('reshard', 'run', '--drain', '1', '--percent', '85');
  const undelivered = newNames(100);
  await cluster.withoutSyncWorker(async () => {
    await Promise.all(undelivered.map((name) => cluster.register(name, 'undelivered')));
    await cluster.json('reshard', 'run', '--drain', '1');
    expect((await cluster.cli('reshard', 'finish')).stderr).toMatch(
      /not all been delivered, so nothing was deleted/,
    );
  });
  expect((await cluster.json('reshard', 'status')).slotsByShard).toEqual({ 0: 2048, 1: 0, 2: 2048 });
  expect(await cluster.json('reshard', 'finish')).toEqual({ retired: [1] });
  await eventually(async () =>
    expect((await cluster.json('status')).shards.map(({ number }: any) => number)).toEqual([0, 2]),
  );
  await filterIsTrusted();
  expect(tally((await cluster.checks.checkAll(imported)).map(({ reason }) => reason))).toEqual({
    taken: 600,
  });
  expect((await cluster.json('snapshot', 'rebuild')).full).toBe(false);

  const later = newNames(20);
  for (const name of later) await cluster.register(name);
  const source = `urn:dibs:${(await cluster.json('status')).registryId}`;
  await expectMessages('username.registered', (messages) => {
    const events = messages.map(({ value }) => JSON.parse(value)).filter((event) => event.source === source);
    expect([...new Set(events.map(({ data }) => data.username))].sort()).toEqual(
      [...later, ...undelivered, 'waiting'].sort(),
    );
  });
});

test('init and the services do without a retired shard, whether it is off or its address has gone to another registry', async () => {
  const [first] = cluster.environment.DIBS_SHARD_URLS!.split(',');
  const off = `mysql://dibs:dibs@127.0.0.1:${await getPort({ host: '127.0.0.1' })}/dibs`;
  for (const retired of [off, process.env.DIBS_SHARD_URLS!.split(',')[1]]) {
    const env = { ...cluster.environment, DIBS_SHARD_URLS: `${first},${retired}` };
    expect(await dibs(['init'], env)).toMatchObject({ exitCode: 0 });
    expect(await (await service(['serve', 'register-api'], env)).stop()).toBe(0);
  }
});
