// What each operation costs a shard, in the rows that MySQL says it read. The times are in the benchmark `dense`.
import { idOf, type NameId, slotOf, unpackIds } from '@dibs/names';
import { fingerprintOf, ledgerOn, sweep, useCasesOn } from '@dibs/registry';
import { createLog, Runtime } from '@dibs/runtime';
import { readConfig } from '@dibs/settings';
import { administer, eventually, unusedShardUrls } from '@dibs/testing';
import { type Cluster, joinCluster } from './cluster';
import { setUpCluster } from './set-up';
import { BUDGETS } from './drivers/budgets';
import { MysqlDatabase } from './drivers/mysql';
import { changedSince, idsWrittenSince, writtenSince } from './names/written-since';
import { moveSlots } from './reshard/mover';
import { StampedSlots } from './reshard/stamped-slots';

const ROWS = 30_000;
const runtime = new Runtime(createLog('test', 'silent'));
let cluster: Cluster;
let useCases: ReturnType<typeof useCasesOn>;

const rowsReadSoFar = () =>
  Promise.all(
    cluster.shards.map(async ({ db }) => {
      const [{ n }] = await db.query<any>(
        `SELECT CAST(SUM(count_fetch) AS SIGNED) AS n FROM performance_schema.table_io_waits_summary_by_table
        WHERE object_schema = DATABASE() AND object_name IN ('username_index', 'name_history')`,
      );
      return n as number;
    }),
  );
async function rowsReadBy(work: () => Promise<unknown>) {
  const before = await rowsReadSoFar();
  await work();
  return (await rowsReadSoFar()).map((rows, shard) => rows - before[shard]!);
}
const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b);

let count = 0;
function nameIn(slot: number) {
  while (slotOf(idOf(cluster.salt, `name${++count}`)) !== slot);
  return `name${count}`;
}

/** Four shards on the first server. Each has one full slot of old rows, of which a tenth are holds. */
beforeAll(async () => {
  await administer('GRANT SELECT ON performance_schema.* TO dibs');
  const urls = [0, 1, 2, 3].map(() => unusedShardUrls()[0]!);
  await setUpCluster(urls);
  cluster = await joinCluster(runtime, urls, BUDGETS.background);
  useCases = useCasesOn(cluster, { ...readConfig(['syntax', 'periods']), onWrite: () => undefined });
  for (const { db, number } of cluster.shards) {
    await db.run(`INSERT INTO username_index (id, username, owner_id, state, expires_at_us, created_at_us, version, last_write)
      WITH numbers (n) AS (SELECT ROW_NUMBER() OVER () FROM slots a, slots b WHERE b.slot < 8 LIMIT ${ROWS})
      SELECT UNHEX(CONCAT('${(number * 1024).toString(16).padStart(3, '0')}', LEFT(MD5(n), 29))), n, n,
        IF(n % 10, 'active', 'held'), IF(n % 10, NULL, 9e15), n, n, 'register' FROM numbers`);
  }
});
afterAll(() => runtime.stop());

test('paging through all names reads each row once', async () => {
  let listed = 0;
  const read = await rowsReadBy(async () => {
    for (let after: NameId | undefined, more = true; more;) {
      const page = await cluster.store.list({ limit: 5000, after });
      [listed, after, more] = [listed + page.length, page.at(-1)?.row.id, page.length > 0];
    }
  });
  expect([listed, sum(read) < 1.01 * listed]).toEqual([4 * ROWS, true]);
});

test("recovering a hole reads its changes, not the shard's rows", async () => {
  const names = Array.from({ length: 20 }, () => nameIn(0));
  for (const name of names) await useCases.registry.register(name, { ownerId: 'ann' });
  await useCases.registry.release(names[0]!, { ownerId: 'ann', hold: true });
  const { db } = cluster.shards[0]!;
  const found = { versions: 0, ids: 0 };
  const read = await rowsReadBy(async () => {
    for await (const rows of writtenSince(db, Date.now() * 1000)) found.versions += rows.length;
    for await (const ids of (await idsWrittenSince(db, Date.now() * 1000))!)
      found.ids += unpackIds(ids).length;
  });
  expect(found).toEqual({ versions: 21, ids: 20 });
  expect(sum(read)).toBeLessThan(5 * 21);
});

test('a long hole is read page by page, each from where the last one ended', async () => {
  let changes = 0;
  const read = await rowsReadBy(async () => {
    for await (const page of changedSince(cluster.shards[3]!.db, 0)) changes += page.length;
  });
  expect([changes, sum(read) < 2 * ROWS]).toEqual([ROWS, true]);
});

test('a sweep reads the index of the holds, and no other row', async () => {
  const read = await rowsReadBy(() => sweep(ledgerOn(cluster, () => undefined)));
  expect(Math.max(...read)).toBeLessThan(2.1 * (ROWS / 10));
});

test("a keyed write does not read a name's history", async () => {
  const name = nameIn(1);
  const first = { request: fingerprintOf('first', name) };
  await useCases.registry.register(name, { ownerId: 'ann' }, first);
  await useCases.registry.release(name, { ownerId: 'ann', hold: false });
  await cluster.shards[0]!.db
    .run(`INSERT INTO name_history (id, state, created_at_us, version, last_write, request)
    SELECT id, 'free', 1, slot, 'cancel', MD5(slot) FROM username_index, slots WHERE username = '${name}'`);
  const outcomes: string[] = [];
  const read = await rowsReadBy(async () => {
    for (const call of [{ request: fingerprintOf('second', name) }, first])
      outcomes.push((await useCases.registry.register(name, { ownerId: 'ann' }, call)).outcome);
  });
  expect([outcomes, sum(read) < 20]).toEqual([['written', 'replayed'], true]);
});

test('while a slot is frozen, its mover reads only what has changed', async () => {
  for (const shard of cluster.shards) await StampedSlots.stamp(shard, 1);
  const [source, target] = [1, 2].map(
    (number) => new StampedSlots(cluster.shards[number]!, [[1024, 1024]], 1),
  ) as [StampedSlots, StampedSlots];
  const [early, late] = [nameIn(1024), nameIn(1024)];
  await useCases.registry.register(early, { ownerId: 'ann' });
  const change = source.change.bind(source);
  const read: Record<string, number> = {};
  source.change = async (from, to, more) => {
    if (to === 'frozen') {
      await useCases.registry.register(late, { ownerId: 'bob' });
      await useCases.registry.release(early, { ownerId: 'ann', hold: true });
    }
    read[to] = sum(await rowsReadSoFar());
    return change(from, to, more);
  };
  await moveSlots(source, target, async () => undefined);

  expect(read.moved! - read.frozen!).toBeLessThan(100);
  const contents = ({ shard }: StampedSlots) =>
    shard.db
      .query(`SELECT COUNT(*) AS n, SUM(version % 1000) AS versions FROM (SELECT id, version FROM username_index
      UNION ALL SELECT id, version FROM name_history) t WHERE id BETWEEN x'4000' AND x'4010'`);
  expect(await contents(target)).toEqual(await contents(source));
  expect(await contents(target)).toMatchObject([{ n: ROWS + 3 }]);
});

test('on a crowded server a pool makes do with one connection, and idle connections close', async () => {
  const { url } = cluster.shards[0]!;
  const [roomy, crowded] = [1, 0.001].map(
    (serverShare) => new MysqlDatabase(url, { ...BUDGETS.background, serverShare }),
  );
  runtime.onStop(() => Promise.all([roomy!.close(), crowded!.close()]));
  const connectionsUsedBy = async (db: MysqlDatabase) => [
    ...new Set(
      (
        await Promise.all(
          Array.from({ length: 12 }, () => db.query<any>('SELECT CONNECTION_ID() AS id, SLEEP(0.05)')),
        )
      ).map(([{ id }]) => id),
    ),
  ];
  expect(await connectionsUsedBy(crowded!)).toHaveLength(1);
  const ids = await connectionsUsedBy(roomy!);
  expect(ids).toHaveLength(4);
  await eventually(async () =>
    expect(
      await crowded!.query(`SELECT id FROM information_schema.processlist WHERE id IN (${ids.join()})`),
    ).toEqual([]),
  );
});
