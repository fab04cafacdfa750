import { advance } from '@dibs/changes';
import { eventOf } from '@dibs/registry';
import { segmentOf } from '@dibs/filter';
import { idFromHex, idOf } from '@dibs/names';
import { createLog, Runtime } from '@dibs/runtime';
import { readConfig } from '@dibs/settings';
import { Bucket, packsFor, SnapshotStore } from '@dibs/snapshots';
import { BUDGETS, createDatabase, joinCluster } from '@dibs/store';
import { eventually, unusedShardUrls } from '@dibs/testing';
import { createConnection } from 'mysql2/promise';
import { expectWhole, linesOf, recordsOf, RELEASE_SETTINGS, unzipped } from './release';
import { secondCluster } from './site';

const runtime = new Runtime(createLog('test', 'silent'));
const urls = unusedShardUrls();
let site: Awaited<ReturnType<typeof secondCluster>>;

beforeAll(async () => {
  for (const [shard, uri] of urls.entries()) {
    await createDatabase(uri);
    const connection = await createConnection({ uri, multipleStatements: true });
    await connection.query(String(unzipped(`cluster/shard-${shard}.sql`))).finally(() => connection.end());
  }
  site = await secondCluster({ ...RELEASE_SETTINGS, DIBS_SHARD_URLS: urls.join() });
});
afterAll(() => runtime.stop().then(site.stop));

test('two shards of 0.1.0 open whole', async () => {
  await expectWhole(site, 'cluster');
  await eventually(async () => expect((await site.checks.check('unused')).layer).toBe('filter'));
  expect((await site.checks.checkAll(['MAPLE', 'freed'])).map(({ available }) => available)).toEqual([
    false,
    true,
  ]);
});

test('a snapshot of 0.1.0 has every name', async () => {
  const { catalog } = await joinCluster(runtime, urls, BUDGETS.background);
  const bucket = new Bucket(runtime, readConfig(['bucket'], { DIBS_S3_BUCKET: 'dibs-released' }).bucket);
  await bucket.create();
  for (const [key, base64] of Object.entries<string>(JSON.parse(String(unzipped('cluster/snapshot.json')))))
    await bucket.put(key, Buffer.from(base64, 'base64'));

  const snapshots = new SnapshotStore(bucket, catalog);
  const manifest = await snapshots.manifest((await snapshots.versions())[0]!);
  const packs = await Promise.all(packsFor(manifest.capacity).map((pack) => snapshots.pack(manifest, pack)));
  const segments = new Map(packs.flatMap((pack) => [...pack]));
  const has = (id: any) => segments.get(segmentOf(id))!.mightContain(id);
  const ids = recordsOf('cluster/names.jsonl').flatMap(({ record }) => record?.nameId ?? []);
  expect(ids.map(idFromHex).map(has)).toEqual(Array(20).fill(true));
  expect(has(idOf(catalog.salt, 'unused'))).toBe(false);
});

test('change logs of 0.1.0 are read without a hole, and give the events that it published', () => {
  const published = recordsOf('cluster/events.jsonl');
  const registryId = published[0].source.replace('urn:dibs:', '');
  const events = [0, 1].flatMap((shard) => {
    const records = linesOf(`cluster/changes-${shard}.jsonl`).map((line, offset) => ({
      offset,
      value: Buffer.from(line),
    }));
    const first = recordsOf(`cluster/changes-${shard}.jsonl`).find(({ beat }) => beat);
    const { rows, hole } = advance({ offset: 0, beat: first.beat - 1, beatAtUs: 0 }, records, registryId);
    expect(hole).toBeUndefined();
    return rows.flatMap((row) => eventOf(row, registryId) ?? []);
  });
  const texts = (all: object[]) => all.map((event) => JSON.stringify(event)).sort();
  expect(texts(events)).toEqual(texts(published));
});
