// Real shards, without their logs. The mover runs in this process, so that a test can stop it at any statement.
import { fill, Segment } from '@dibs/filter';
import { idOf, type NameId, type PackedIds, slotOf, unpackIds } from '@dibs/names';
import { useCasesOn } from '@dibs/registry';
import { createLog, Runtime } from '@dibs/runtime';
import { readConfig } from '@dibs/settings';
import { eventually, unusedShardUrls } from '@dibs/testing';
import pMap from 'p-map';
import { type Cluster, joinCluster } from '../cluster';
import { setUpCluster } from '../set-up';
import { BUDGETS } from '../drivers/budgets';
import { MysqlDatabase } from '../drivers/mysql';
import { addShard } from './add-shard';
import { heal } from './healer';
import { moveSlots } from './mover';
import { Reshard } from './reshard';
import { StampedSlots } from './stamped-slots';

const runtime = new Runtime(createLog('test', 'silent'));
afterEach(() => runtime.stop());

const registryOn = (cluster: Cluster) =>
  useCasesOn(cluster, { ...readConfig(['syntax', 'periods']), onWrite: () => undefined }).registry;
const newUrls = (count: number) => Array.from({ length: count }, (_, n) => unusedShardUrls()[n % 2]!);
const add = (cluster: Cluster, url: string) =>
  addShard(cluster, url, async () => ({ offset: 0, beat: 0, beatAtUs: 0 }));
const everywhere = async ({ shards }: Cluster, sql: string) =>
  Promise.all(shards.map(({ db }) => db.query<any>(sql)));

/** There is no log here, so this stands for readers that have come so far in it. They never lag, or each page would wait. */
const readUpTo = ({ shards }: Cluster, beat: number, readers = ['events', 'feed', 'marks']) =>
  Promise.all(
    shards.flatMap(({ db }) =>
      readers.map((name) => db.run("REPLACE INTO log_readers VALUES (?, '', 0, 0, ?, 9e15)", [name, beat])),
    ),
  );

async function open(shardCount: number) {
  const urls = newUrls(shardCount);
  await setUpCluster(urls);
  const join = () => joinCluster(runtime, urls, { ...BUDGETS.background, connections: 2, queued: 1000 });
  const cluster = await join();
  const registry = registryOn(cluster);
  const id = (name: string) => idOf(cluster.catalog.salt, name);
  let count = 0;
  const nameIn = (slot: number) => {
    while (slotOf(id(`name${++count}`)) !== slot);
    return `name${count}`;
  };
  return { cluster, join, registry, id, nameIn };
}

/** Moves one slot, but stops before the mover's `step`th statement. */
async function moveUntil(cluster: Cluster, slot: number, run: number, step: number) {
  let calls = 0;
  let reach: (paused: boolean) => void;
  let wake: () => void;
  const reached = new Promise<boolean>((resolve) => (reach = resolve));
  const woken = new Promise<void>((resolve) => (wake = resolve));
  const side = (number: number) => {
    const shard = cluster.shards[number]!;
    const held =
      (method: 'run' | 'query' | 'allOrNothing') =>
      async (...args: any[]) => {
        if (++calls === step) reach(true);
        if (calls >= step) await woken;
        return (shard.db[method] as any)(...args);
      };
    const db = Object.assign(Object.create(shard.db), {
      run: held('run'),
      query: held('query'),
      allOrNothing: held('allOrNothing'),
    });
    return new StampedSlots({ ...shard, db }, [[slot, slot]], run);
  };
  for (const shard of cluster.shards) await StampedSlots.stamp(shard, run);
  const result = moveSlots(side(0), side(1), async () => undefined).then(
    () => 'moved',
    (error) => error.message,
  );
  return { paused: await Promise.race([reached, result.then(() => false)]), wake: () => (wake(), result) };
}

const holdersOf = async (cluster: Cluster, slot: number) =>
  (await everywhere(cluster, `SELECT state FROM slots WHERE slot = ${slot}`)).flatMap(([{ state }], shard) =>
    /open|frozen/.test(state) ? `${shard} ${state}` : [],
  );

test('a mover that stops at any step loses nothing, whether it wakes after a healer or after its successor', async () => {
  const { cluster, join, registry, nameIn } = await open(2);
  const stale = registryOn(await join());
  let [slot, run] = [0, 0];
  for (const successor of [false, true]) {
    for (let step = 1, more = true; more; step++, slot++) {
      const [kept, erased, during, later] = [1, 2, 3, 4].map(() => nameIn(slot)) as [
        string,
        string,
        string,
        string,
      ];
      await stale.register(kept, { ownerId: 'ann' });
      await registry.rename(kept, kept.toUpperCase(), 'ann');
      await registry.register(erased, { ownerId: `gone${slot}` });

      const mover = await moveUntil(cluster, slot, ++run, step);
      more = mover.paused;
      const write = registry.register(during, { ownerId: 'bob' });
      for (const shard of cluster.shards) await heal(cluster, shard, 0);
      expect([step, (await write).outcome, await holdersOf(cluster, slot)]).toEqual([
        step,
        'written',
        [expect.stringMatching(/open/)],
      ]);
      await registry.erase(`gone${slot}`);
      expect(
        JSON.stringify([
          await everywhere(cluster, 'SELECT * FROM username_index'),
          await everywhere(cluster, 'SELECT * FROM name_history'),
        ]),
      ).not.toContain(`"gone${slot}"`);

      if (successor) await moveUntil(cluster, slot, ++run, Infinity);
      await registry.register(later, { ownerId: 'bob' });
      await mover.wake();
      if (successor) expect([step, await holdersOf(cluster, slot)]).toEqual([step, ['1 open']]);
      else expect([step, await holdersOf(cluster, slot)]).toEqual([step, [expect.stringMatching(/open/)]]);

      // This one last heard of the slot before it moved.
      const rivals = await Promise.all(
        [kept, erased, during, later].map((name) => stale.register(name, { ownerId: 'eve' })),
      );
      expect([step, rivals.map(({ outcome }) => outcome)]).toEqual([step, Array(4).fill('taken')]);
      expect((await stale.history(kept)).map(({ lastWrite }) => lastWrite)).toEqual(['rename', 'register']);
      expect((await stale.lookUp(erased))!.ownerId).toBeNull();
    }
  }
});

test('a copy that an erase has blanked, or that lacks an erase, is made whole before the slot moves', async () => {
  const { cluster, registry, nameIn, id } = await open(2);
  const [kept, erased, passedOn] = [nameIn(0), nameIn(0), nameIn(0)];
  await registry.register(kept, { ownerId: 'ann' });
  await registry.register(erased, { ownerId: 'gone' });
  await registry.release(erased, { ownerId: 'gone', hold: false });
  await registry.register(erased, { ownerId: 'bob' });
  await registry.register(passedOn, { ownerId: 'gone' });
  await registry.transfer(passedOn, { to: 'bob' }, { staff: { actor: 'desk', reason: 'gone sold it' } });
  for (const shard of cluster.shards) await StampedSlots.stamp(shard, 1);
  const [source, target] = cluster.shards.map((shard) => new StampedSlots(shard, [[0, 0]], 1)) as [
    StampedSlots,
    StampedSlots,
  ];

  // The history is read before its erase, and written after.
  const write = target.while.bind(target);
  target.while = async (states, ...statements) => {
    if (statements[0]?.[0].startsWith('REPLACE INTO name_history')) await registry.erase('gone');
    return write(states, ...statements);
  };
  // An erase dies between its pass over the copies and its pass over the names.
  const change = source.change.bind(source);
  source.change = async (from, to, more) => {
    if (to === 'frozen') await cluster.store.eraseTraces('ann', async () => undefined);
    return change(from, to, more);
  };
  await moveSlots(source, target, async () => undefined);

  expect(await holdersOf(cluster, 0)).toEqual(['1 open']);
  expect((await cluster.store.read(id(kept))).row).toMatchObject({ username: kept, ownerId: 'ann' });
  for (const table of ['name_history', 'username_index'])
    expect(JSON.stringify(await everywhere(cluster, `SELECT * FROM ${table}`))).not.toContain('gone');
});

test('no slot moves once a restore has begun, whose rows have old versions', async () => {
  const { cluster } = await open(2);
  let begun: unknown;
  const begin = () => cluster.phase.change((_, sinceUs) => [undefined, { mode: 'restoring', sinceUs }]);
  const reshard = new Reshard(cluster);
  await expect(reshard.run({ drain: [1], onProgress: () => (begun ??= begin()) })).rejects.toThrow(
    /during a restore/,
  );
  await expect(reshard.run()).rejects.toThrow(/during a restore/);
  expect((await reshard.status())!.movedSlots).toBeLessThanOrEqual(256);
});

test('a freeze waits for a write that has passed the fence, which is then copied', async () => {
  const { cluster, registry, nameIn, id } = await open(2);
  const name = nameIn(0);
  const blocker = new MysqlDatabase(cluster.shards[0]!.url, BUDGETS.background);
  runtime.onStop(() => blocker.close());
  // An insert of the same id, which is rolled back, holds the write up after its look at the fence.
  const hex = Buffer.from(id(name), 'latin1').toString('hex');
  const blocked = blocker.allOrNothing([
    [
      `INSERT INTO username_index (id, state, created_at_us, version, last_write) VALUES (x'${hex}', 'free', 1, 1, 'x')`,
    ],
    ['DO SLEEP(1.5)'],
  ]);
  await blocker.query('DO SLEEP(0.2)');
  const write = registry.register(name, { ownerId: 'ann' });
  await blocker.query('DO SLEEP(0.2)');
  await Promise.all([blocked, write, moveUntil(cluster, 0, 1, Infinity)]);
  expect([await holdersOf(cluster, 0), (await registry.lookUp(name))?.ownerId]).toEqual([['1 open'], 'ann']);
});

test('a rollback keeps the writes made since, a scan during moves misses no name, and finish deletes the copies', async () => {
  const { cluster, registry, id } = await open(2);
  const names = Array.from({ length: 2000 }, (_, n) => `name${n}`);
  const give = (some: string[]) =>
    Promise.all(some.map((name) => registry.register(name, { ownerId: 'ann' })));
  await give(names.slice(0, 1000));
  await add(cluster, newUrls(1)[0]!);
  await readUpTo(cluster, 1e9);
  const reshard = new Reshard(cluster);

  async function missedDuring(move: Promise<unknown>, stored: string[]) {
    let moving = true;
    const segment = new Segment(1 << 20);
    const scanned = new Set<NameId>();
    Object.assign(segment, { add: (ids: PackedIds) => unpackIds(ids).forEach((one) => scanned.add(one)) });
    void move.finally(() => (moving = false));
    const missed = [];
    while (moving) {
      scanned.clear();
      for (let index = 85; index < 128; index++) await fill(segment, index, cluster.store);
      missed.push(
        ...stored.filter((name) => id(name) >= '\x55' && id(name) < '\x80' && !scanned.has(id(name))),
      );
    }
    await move;
    return missed;
  }
  expect(await missedDuring(reshard.run({ percent: 50 }), names.slice(0, 1000))).toEqual([]);
  await give(names.slice(1000));
  expect(await missedDuring(reshard.rollback(), names)).toEqual([]);
  expect(await reshard.status()).toMatchObject({
    remainingSlots: 0,
    slotsByShard: { 0: 2048, 1: 2048, 2: 0 },
  });
  expect(
    (await everywhere(cluster, 'SELECT COUNT(*) AS n FROM slot_checks')).flat().map(({ n }) => n),
  ).toEqual([682, 1, 683]);

  await reshard.finish();
  const counts = (await everywhere(cluster, 'SELECT COUNT(*) AS n FROM username_index'))
    .flat()
    .map(({ n }) => n);
  expect([counts[0] + counts[1], counts[2]]).toEqual([2000, 0]);
  await expect(reshard.rollback()).rejects.toThrow(/nothing to roll back/);
});

test('neither finish nor a rollback deletes a row before every reader has passed it', async () => {
  const { cluster, registry, nameIn } = await open(2);
  await registry.register(nameIn(4000), { ownerId: 'ann' });
  const reshard = new Reshard(cluster, 500);
  await reshard.run({ drain: [1] });
  const source = cluster.shards[1]!;
  async function expectRefused(message: RegExp) {
    await expect(reshard.finish()).rejects.toThrow(message);
    await expect(reshard.rollback()).rejects.toThrow(message);
    await reshard.run({ drain: [1] });
    expect(await source.db.query('SELECT copied FROM username_index')).toEqual([{ copied: 0 }]);
  }
  await expectRefused(/events, feed and marks of shard \d have not all been delivered/);
  await readUpTo(cluster, 1e9);
  await readUpTo({ ...cluster, shards: [source] }, (await source.heartbeat.read()).beat, ['marks']);
  await expectRefused(/the marks of shard 1/);
  await readUpTo(cluster, 1e9);
  expect(await reshard.finish()).toEqual([1]);
});

test('names are routed evenly over 16 and then 32 shards, and half of the slots move', async () => {
  const { cluster, registry } = await open(16);
  const names = Array.from({ length: 6400 }, (_, n) => `name${n}`);
  // All at once, they would block this process for longer than its connections may take.
  await pMap(names, (name) => registry.register(name, { ownerId: name }), { concurrency: 200 });
  const expectEven = async (mean: number) => {
    // Five standard deviations.
    for (const [{ n }] of await everywhere(cluster, 'SELECT COUNT(*) AS n FROM username_index'))
      expect(Math.abs(n - mean)).toBeLessThan(5 * Math.sqrt(mean));
  };
  await expectEven(400);

  for (const url of newUrls(16)) await add(cluster, url);
  await eventually(() => expect(cluster.shards).toHaveLength(32));
  const reshard = new Reshard(cluster);
  expect((await reshard.run()).slots).toBe(2048);
  await readUpTo(cluster, 1e9);
  await reshard.finish();
  await expectEven(200);
  expect(
    await pMap(names, async (name) => (await registry.lookUp(name))?.ownerId, { concurrency: 200 }),
  ).toEqual(names);
});
