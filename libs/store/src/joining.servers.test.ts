import { Unavailable } from '@dibs/registry';
import { createLog, Runtime } from '@dibs/runtime';
import { administer, eventually, unusedShardUrls } from '@dibs/testing';
import { joinCluster } from './cluster';
import { addShard } from './reshard/add-shard';
import { setUpCluster } from './set-up';
import { BUDGETS } from './drivers/budgets';
import { MysqlDatabase } from './drivers/mysql';

const runtime = new Runtime(createLog('test', 'silent'));
const join = (urls: string[]) => joinCluster(runtime, urls, BUDGETS.background);
const ours = unusedShardUrls();
const theirs = unusedShardUrls();
const [empty] = unusedShardUrls();

beforeAll(() => Promise.all([setUpCluster(ours), setUpCluster(theirs)]));
afterEach(() => runtime.stop());

test('concurrent set-ups agree on one salt', async () => {
  const urls = unusedShardUrls();
  const catalogs = await Promise.all([1, 2, 3, 4].map(() => setUpCluster(urls)));
  expect(new Set(catalogs.map(({ salt }) => salt)).size).toBe(1);
});

test.each([
  ['a shard of another registry', () => [ours[0]!, theirs[1]!], /different registries/],
  ['shards in the wrong order', () => [ours[1]!, ours[0]!], /is shard 1, but is listed as shard 0/],
  ['a missing shard', () => [ours[0]!], /lists 1 shards, but the registry has 2/],
  ['an empty first shard', () => [empty!, ours[1]!], /is empty|not set up/],
  ['an empty later shard', () => [ours[0]!, empty!], /is empty|not set up/],
])('%s is refused by init and by services', async (_, urls, message) => {
  await expect(setUpCluster(urls())).rejects.toThrow(message);
  await expect(join(urls())).rejects.toThrow(message);
});

test("another registry's shard is neither added nor upgraded", async () => {
  const urls = unusedShardUrls().slice(0, 1);
  await setUpCluster(urls);
  const { db } = (await join(urls)).shards[0]!;
  await db.run('DELETE FROM upgrades');
  await expect(addShard(await join(ours), urls[0]!, undefined!)).rejects.toThrow('Give an empty database');
  expect(await db.query('SELECT * FROM upgrades')).toEqual([]);
});

test('a wrong password is refused at once, and not repeated in the message', async () => {
  const failure = await join(ours.map((url) => url.replace(':dibs@', ':hunter2@'))).catch(
    (error) => error.message,
  );
  expect(failure).toMatch(/^DIBS_SHARD_URLS: .*Access denied/);
  expect(failure).not.toContain('hunter2');
});

test('a server whose settings would break a promise is refused by name, at the start and later', async () => {
  const { store } = await join(ours);
  const read = () => store.list({ limit: 1 });
  await administer('SET GLOBAL sync_binlog = 0');
  try {
    await expect(join(ours)).rejects.toThrow(/sync_binlog must be 1, or a crash loses/);
    await eventually(() => expect(read()).rejects.toThrow(/sync_binlog must be 1/));
  } finally {
    await administer('SET GLOBAL sync_binlog = 1');
  }
  await eventually(async () => expect(await read()).toEqual([]));
});

test('a lost connection and a cancelled statement are outages', async () => {
  const db = new MysqlDatabase(ours[0]!, BUDGETS.background);
  runtime.onStop(() => db.close());
  await expect(db.run('KILL CONNECTION_ID()')).rejects.toThrow(Unavailable);
  await expect(db.run('KILL QUERY CONNECTION_ID()')).rejects.toThrow(Unavailable);
});

test('racing processes raise the heartbeat by one, listing the slots that are open', async () => {
  const rivals = await Promise.all([1, 2, 3].map(async () => (await join(theirs)).shards[0]!));
  const { db, heartbeat } = rivals[0]!;
  await db.run("UPDATE slots SET state = 'frozen' WHERE slot = 5");
  const { beat } = await heartbeat.read();
  // Holding the row lets every rival read the same beat before any can raise it.
  const holding = db.allOrNothing([['UPDATE heartbeat SET beat = beat'], ['DO SLEEP(0.5)']]);
  await db.query('DO SLEEP(0.1)');
  await Promise.all([holding, ...rivals.map((rival) => rival.heartbeat.raiseIfDue())]);
  expect(await db.query('SELECT beat, open_slots FROM heartbeat')).toEqual([
    { beat: beat + 1, open_slots: '[[0,4],[6,2047]]' },
  ]);
});

test("a hole is dated by its heartbeat, or by the beats since if the shard's clock has gone back", async () => {
  const { heartbeat } = (await join(ours)).shards[0]!;
  const { beat, nowUs } = await heartbeat.read();
  expect(await heartbeat.earliestSince({ beat: beat - 10, beatAtUs: nowUs - 5e6 })).toBe(nowUs - 5e6);
  expect(await heartbeat.earliestSince({ beat: beat - 3000, beatAtUs: nowUs + 3600e6 })).toBeLessThan(
    nowUs - 600e6,
  );
});

test('what exceeds a budget fails, and the pool recovers', async () => {
  const db = new MysqlDatabase(ours[0]!, { connections: 1, queued: 1, timeoutMs: 1000 });
  runtime.onStop(() => db.close());
  const results = await Promise.allSettled([1, 2, 3].map(() => db.run('DO SLEEP(5)')));
  expect(results).toEqual(Array(3).fill({ status: 'rejected', reason: expect.any(Unavailable) }));
  expect(results.map(({ reason }: any) => /Queue limit/.test(reason.message))).toEqual([false, false, true]);
  expect(await db.query('SELECT 1 AS one')).toEqual([{ one: 1 }]);
});
