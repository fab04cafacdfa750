// Real shards and a real bucket. The log is written by hand, to stage races that Debezium cannot be made to run.
import { setTimeout as sleep } from 'node:timers/promises';
import { advance } from '@dibs/changes';
import { SharedFilter } from '@dibs/filter';
import { idOf, idToHex, type NameId, slotOf } from '@dibs/names';
import { createLog, Runtime } from '@dibs/runtime';
import { readConfig } from '@dibs/settings';
import { BUDGETS, type Cluster, joinCluster, setUpCluster } from '@dibs/store';
import { eventually, seaweedServer, unusedShardUrls } from '@dibs/testing';
import { jest } from '@jest/globals';
import { Bucket } from './bucket';
import { LiveFilter } from './live-filter';
import { countOf } from './manifest';
import { packsFor } from './pack';
import { DELTAS_MAX, Refresher } from './refresher';
import { Scanner } from './scanner';
import { SnapshotStore } from './snapshot-store';

const log = createLog('test', 'silent');
const servers = new Runtime(log);
const quiet = () => undefined;
let runtime: Runtime;
let cluster: Cluster;
let bucket: Bucket;
let snapshots: SnapshotStore;
let records: object[];
let beat: number;
let openSlots: number[][];
let beating: boolean;
let beforeBarrier: () => unknown;

const id = (name: string) => idOf(cluster.catalog.salt, name);
const names = (prefix: string, count: number) => Array.from({ length: count }, (_, n) => id(`${prefix}${n}`));
const raise = () =>
  records.push({
    registry_id: cluster.catalog.registryId,
    beat: ++beat,
    beat_at_us: Date.now() * 1000,
    open_slots: JSON.stringify(openSlots),
  });
const store = (one: NameId) =>
  cluster.store.insert({
    id: one,
    username: 'x',
    ownerId: 'x',
    state: 'active',
    expiresAtUs: null,
    lastWrite: 'register',
    request: null,
    details: {},
  });
const append = (one: NameId) =>
  records.push({
    id: idToHex(one),
    username: 'x',
    owner_id: 'x',
    state: 'active',
    expires_at_us: null,
    created_at_us: 1,
    version: 1,
    last_write: 'register',
    copied: 0,
    request: null,
    details: null,
  });
const register = async (ids: NameId[]) => {
  for (const one of ids) append((await store(one))!.id);
};
const lose = async (one: NameId) => {
  await store(one);
  beat++;
  raise();
};

const openLog = () => ({
  topic: 'log',
  end: async () => records.length,
  close: async () => undefined,
  async read(from: any) {
    await sleep(5);
    const next = records
      .slice(from.offset)
      .map((value, n) => ({ offset: from.offset + n, value: Buffer.from(JSON.stringify(value)) }));
    return advance(from, next, cluster.catalog.registryId);
  },
});
const partsOf = (minCapacity = 100_000) => ({
  snapshots,
  ids: cluster.store,
  sizing: { min: minCapacity },
  log,
  shards: () => [
    {
      number: 0,
      db: cluster.shards[0]!.db,
      openLog,
      heartbeat: {
        earliestSince: async ({ beatAtUs }: any) => beatAtUs,
        barrier: async () => void (await beforeBarrier(), raise()),
      },
    },
  ],
});
const scan = async (minCapacity?: number) => {
  const scanner = new Scanner(partsOf(minCapacity));
  const plan = await scanner.plan();
  return scanner.publish(
    plan,
    await Promise.all(packsFor(plan.capacity).map((pack) => scanner.scan(plan, pack))),
  );
};
const refresh = (options = {}, minCapacity?: number) => new Refresher(partsOf(minCapacity)).refresh(options);
/** The objects that `work` reads and writes, besides manifests, with their sizes. */
async function trafficOf(work: () => Promise<unknown>) {
  const [reads, ...writes] = (['readInto', 'put', 'putIfAbsent'] as const).map((method) =>
    jest.spyOn(bucket, method),
  );
  await work();
  const sizes = (calls: any[][]) =>
    calls.filter(([key]) => !key.includes('manifests')).map(([, bytes]) => bytes.length);
  const traffic = {
    read: sizes(reads!.mock.calls),
    written: sizes(writes.flatMap(({ mock }) => mock.calls)),
  };
  jest.restoreAllMocks();
  return traffic;
}
const node = (source = snapshots) => {
  const clock = { notBefore: () => performance.now() };
  const view = new SharedFilter();
  const damaged: string[] = [];
  const filter = new LiveFilter(source, {
    onDamage: ({ buildId }) => damaged.push(buildId),
    onSegment: (segment) => view.use(segment),
    runtime,
    maxStalenessMs: 2000,
    onChange: quiet,
    shards: () => [{ number: 0, openLog, clock }],
  });
  return Object.assign(filter, { view, damaged, catchUp: () => filter.poll(new AbortController().signal) });
};
const missing = ({ view }: { view: SharedFilter }, ids: NameId[]) =>
  ids.filter((one) => !view.mightContain(one));
const trusted = (filter: { view: SharedFilter }) => missing(filter, names('unused', 500)).length / 500;
const keyOf = async (pattern: RegExp) =>
  (await bucket.list(cluster.catalog.registryId)).find(({ key }) => pattern.test(key))!.key;

afterAll(() => servers.stop());

describe.each([
  ["the stack's S3 server", async () => ({})],
  ['SeaweedFS', () => seaweedServer(servers)],
])('on %s', (_, start) => {
  let settings: object;
  beforeAll(async () => {
    settings = await start();
    const fresh = new Bucket(servers, readConfig(['bucket'], settings).bucket);
    await eventually(() => fresh.create());
    await eventually(() =>
      Promise.all([...'abcdefgh'].map((key) => fresh.put(`warm-up/${key}`, new Uint8Array(1e5)))),
    );
  });
  beforeEach(async () => {
    runtime = new Runtime(log);
    const urls = unusedShardUrls().slice(0, 1);
    await setUpCluster(urls);
    cluster = await joinCluster(runtime, urls, BUDGETS.background);
    bucket = new Bucket(runtime, readConfig(['bucket'], settings).bucket);
    snapshots = new SnapshotStore(bucket, cluster.catalog);
    [records, beat, openSlots, beating, beforeBarrier] = [[], 0, [[0, 4095]], true, quiet];
    runtime.every(50, 'heartbeats', async () => beating && raise());
  });
  afterEach(() => runtime.stop());

  test('a thread that never hears of a swap stops trusting the segments that are no longer fed', async () => {
    await scan();
    const filter = node();
    await filter.catchUp();
    const deaf = { view: new SharedFilter() };
    for (const segment of filter.view.segments) deaf.view.use(segment);
    expect(trusted(deaf)).toBe(1);

    // One bad pack keeps the old generation alive, and reading the log.
    const { buildId } = await scan();
    await bucket.delete([await keyOf(new RegExp(`${buildId}/007`))]);
    await filter.catchUp();
    await eventually(() => expect(trusted(deaf)).toBeLessThan(0.2), 10_000);
    expect(trusted(filter)).toBe(1);
  });

  test('a scheduled snapshot is the previous one plus the log, and a node that is ahead of it downloads nothing', async () => {
    const [scanned, logged] = [names('scanned', 50), names('logged', 50)];
    await register(scanned);
    expect(await refresh()).toBeUndefined();
    const first = await scan();
    const running = node();
    await running.catchUp();
    // Only the log has these, so a scan would miss them.
    [...logged, ...logged].forEach(append);

    expect(await trafficOf(refresh)).toEqual({ read: [], written: [50 * 16] });
    expect(await snapshots.manifest(2)).toMatchObject({
      buildId: first.buildId,
      count: 50,
      deltas: [{ count: 50 }],
    });
    const restarted = node();
    await Promise.all([running.catchUp(), restarted.catchUp()]);
    expect([running, restarted].map(({ loaded }) => loaded?.manifest.version)).toEqual([1, 2]);
    for (const filter of [running, restarted])
      expect([missing(filter, [...scanned, ...logged]), trusted(filter)]).toEqual([[], 1]);
  });

  test('"not in the filter" is trusted only for the slots that a recent heartbeat lists', async () => {
    await scan();
    openSlots = [[0, 2047]];
    const filter = node();
    await filter.catchUp();
    const unused = names('unused', 500);
    await eventually(() =>
      expect(missing(filter, unused)).toEqual(unused.filter((one) => slotOf(one) < 2048)),
    );
    beating = false;
    await eventually(() => expect(trusted(filter)).toBe(0));
  });

  test('a scan sees a name that was in the log before its position, but not yet visible on the shard', async () => {
    const slow = id('slow');
    append(slow);
    let barriers = 0;
    // The first barrier fetches the position. The commit lands only with the next.
    beforeBarrier = () => ++barriers === 2 && store(slow);
    await scan();
    const filter = node();
    await filter.catchUp();
    expect([missing(filter, [slow]), trusted(filter)]).toEqual([[], 1]);
  });

  test('a swap misses no name, whether it came after the scan or during the swap', async () => {
    await scan();
    const known: NameId[] = [];
    const missed: NameId[] = [];
    let swapping = false;
    const filter = node(
      Object.assign(Object.create(snapshots), {
        async pack(manifest: any, pack: any) {
          if (swapping) {
            missed.push(...missing(filter, known));
            for (const index of pack.indexes) append(id(`during${index}`));
          }
          return snapshots.pack(manifest, pack);
        },
      }),
    );
    await filter.catchUp();
    await scan();
    known.push(...names('after', 500));
    known.forEach(append);
    await eventually(() => expect(missing(filter, known)).toEqual([]));

    swapping = true;
    await filter.catchUp();
    expect([filter.loaded?.manifest.version, missed]).toEqual([2, []]);
    await eventually(() =>
      expect([missing(filter, [...known, ...names('during', 256)]), trusted(filter)]).toEqual([[], 1]),
    );
  });

  test('after a hole nothing is trusted, even by a node that starts later, until a delta has what it lost', async () => {
    const first = await scan();
    const [early, slow] = [node(), node()];
    await early.catchUp();
    await register(names('before', 30));
    await refresh();
    await lose(id('lost'));
    const copy = { ...(await store(id('model')))!, id: id('copied'), version: 1 };
    await cluster.store.load('names', copy);
    const late = node();
    await late.catchUp();
    await eventually(() => expect([trusted(early), trusted(late)]).toEqual([0, 0]));

    const mended = await refresh();
    expect(mended!.buildId).toBe(first.buildId);
    expect((await trafficOf(early.catchUp)).read).toEqual([mended!.deltas.at(-1)!.count * 16]);
    for (const filter of [early, late, slow]) {
      await filter.catchUp();
      await eventually(() =>
        expect([missing(filter, [id('lost'), id('copied')]), trusted(filter)]).toEqual([[], 1]),
      );
    }
  });

  test('a node downloads the packs if what its hole lost is only there', async () => {
    const { buildId } = await scan();
    const filter = node();
    await filter.catchUp();
    await lose(id('lost'));
    await eventually(() => expect(trusted(filter)).toBe(0));
    await refresh({ suspect: buildId });
    await filter.catchUp();
    expect([filter.loaded?.manifest.version, missing(filter, [id('lost')]), trusted(filter)]).toEqual([
      2,
      [],
      1,
    ]);
  });

  test('a hole from before the oldest bulk ids that the shard has kept takes a scan', async () => {
    await scan();
    await lose(id('lost'));
    await cluster.shards[0]!.db.run(`UPDATE bulk_ids SET at_us = ${Date.now() * 1000}`);
    expect(await refresh()).toBeUndefined();
  });

  test('a chain stays short: its deltas are merged when they are many, and compacted when they are large', async () => {
    const { buildId } = await scan();
    const few = names('few', DELTAS_MAX + 1);
    const lengths = [];
    for (const one of few) {
      append(one);
      lengths.push((await refresh())!.deltas.length);
    }
    expect(lengths.slice(-2)).toEqual([DELTAS_MAX, 1]);
    expect(await trafficOf(() => refresh().then(refresh))).toEqual({ read: [], written: [] });
    await snapshots.prune(2);
    expect(await bucket.list(cluster.catalog.registryId)).toHaveLength(2 + 8 + 1);
    const early = node();
    await early.catchUp();
    expect([early.loaded?.manifest.buildId, missing(early, few)]).toEqual([buildId, []]);

    const many = names('many', 4000);
    records.push({ ids: [...many, ...few].map(idToHex).join('') });
    const compacted = (await refresh())!;
    expect([compacted.deltas, compacted.count]).toEqual([[], few.length + many.length]);
    const late = node();
    await late.catchUp();
    expect([missing(late, [...few, ...many]), missing(early, many)]).toEqual([[], []]);
  });

  test('a pack that is scanned twice keeps its first bytes, so that either result is true', async () => {
    const scanner = new Scanner(partsOf());
    const plan = await scanner.plan();
    const scanAll = () => Promise.all(packsFor(plan.capacity).map((pack) => scanner.scan(plan, pack)));
    const first = await scanAll();
    await register(names('name', 20));
    await scanAll();
    await scanner.publish(plan, first);
    const filter = node();
    await filter.catchUp();
    expect([filter.refusals, missing(filter, names('name', 20))]).toEqual([0, []]);
  });

  test('builders that run at once publish whole snapshots, and pruning leaves only those kept', async () => {
    await register(names('name', 20));
    await scan();
    const published = await Promise.all([refresh(), refresh(), scan()]);
    expect(published.map((one) => one!.version).sort()).toEqual([2, 3, 4]);
    await refresh();
    await refresh();

    await Promise.all([snapshots.prune(2), snapshots.prune(2)]);
    expect(await snapshots.versions()).toEqual([6, 5]);
    expect(await bucket.list(cluster.catalog.registryId)).toHaveLength(2 + 8);
    const filter = node();
    await filter.catchUp();
    expect([filter.loaded?.manifest.version, missing(filter, names('name', 20))]).toEqual([6, []]);
  });

  test('a damaged or foreign snapshot is passed over for an older one, and replaced by a scan', async () => {
    const stored = names('name', 200);
    await scan();
    await register(stored);
    const second = (await refresh())!;
    const segment = await keyOf(/delta-/);
    const manifest = await keyOf(/0002\.json$/);
    const read = async (key: string) => {
      const bytes = Buffer.alloc(100_000);
      return bytes.subarray(0, await bucket.readInto(key, bytes));
    };
    const [segmentBytes, manifestBytes] = [await read(segment), await read(manifest)];
    const foreign = new SnapshotStore(bucket, { ...cluster.catalog, salt: 'another' });

    for (const damage of [
      () => bucket.put(manifest, manifestBytes.subarray(0, manifestBytes.length / 2)),
      () => bucket.put(manifest, Buffer.from(manifestBytes.toString().replace('"offset":', '"offset":1'))),
      () => bucket.delete([manifest]).then(() => foreign.publish(second)),
      () => bucket.delete([segment]),
      () => bucket.put(segment, segmentBytes.subarray(1)),
      () => bucket.put(segment, Buffer.alloc(segmentBytes.length, 1)),
    ]) {
      await bucket.put(manifest, manifestBytes);
      await damage();
      const filter = node();
      await filter.catchUp();
      expect([
        filter.refusals,
        filter.loaded?.manifest.version,
        missing(filter, stored),
        trusted(filter),
      ]).toEqual([1, 1, [], 1]);
    }
    expect(countOf(await scan())).toBe(200);
  });

  test('a node reports damaged packs, and a refresh that reads them gives way to a scan', async () => {
    const { buildId } = await scan();
    await bucket.delete([await keyOf(/005$/)]);
    const filter = node();
    await filter.catchUp();
    expect(filter.damaged).toEqual([buildId]);
    expect(await refresh({ suspect: buildId })).toBeUndefined();
  });
});
