import { randomUUID } from 'node:crypto';
import { shardLogsOf } from '@dibs/changes';
import { DibsClient } from '@dibs/client';
import { BATCH_MAX } from '@dibs/contract';
import { type IdSource, type Segment, SEGMENT_COUNT, segmentBytesFor, segmentOf } from '@dibs/filter';
import { idOf } from '@dibs/names';
import { readConfig } from '@dibs/settings';
import { Bucket, type Manifest, packsFor, Scanner, SnapshotStore } from '@dibs/snapshots';
import type { Cluster } from '@dibs/store';
import pMap from 'p-map';
import { withLayers } from './checks';
import { type Lab, memoryMb, metric, type Service } from './lab';
import { alternate, timed } from './rounds';
import { storedName } from './rows';
import { SyntheticIds } from './synthetic';
import { freeNames } from './traffic';
import { queries, wrk } from './wrk';

const MB = 1e6;
const TENFOLD_SEGMENTS = 16;

interface Published {
  readonly snapshots: SnapshotStore;
  readonly manifest: Manifest;
  /** Points a service at it. */
  readonly env: Record<string, string>;
}

/** Has the builder's own code make a full filter of these ids, in a bucket of its own. */
async function publish(lab: Lab, cluster: Cluster, ids: IdSource, capacity: number): Promise<Published> {
  const { catalog } = cluster;
  const env = { DIBS_S3_BUCKET: `bench-${randomUUID()}`, DIBS_FILTER_MAX_CAPACITY: String(capacity) };
  const bucket = new Bucket(lab.runtime, readConfig(['bucket'], { ...lab.stack.environment, ...env }).bucket);
  await bucket.create();
  lab.runtime.onStop(async () => bucket.delete((await bucket.list('')).map(({ key }) => key)));
  const snapshots = new SnapshotStore(bucket, catalog);
  const address = {
    brokers: [lab.setting('DIBS_KAFKA_BROKERS')],
    eventTopicPrefix: '',
    namespace: 'dibs',
    registryId: catalog.registryId,
  };
  const scanner = new Scanner({
    snapshots,
    ids,
    shards: () => shardLogsOf(cluster, address),
    sizing: { min: capacity, max: capacity },
    log: lab.runtime.log,
  });
  const plan = await scanner.plan();
  const packs = await pMap(packsFor(capacity), (pack) => scanner.scan(plan, pack), { concurrency: 4 });
  return { snapshots, env, manifest: await scanner.publish(plan, packs) };
}

/** The share of these names that the node's filter calls absent. */
async function shareAbsent(lab: Lab, { url }: Service, names: readonly string[]): Promise<number> {
  const client = new DibsClient(url, lab.setting('DIBS_SERVICE_KEY'));
  const [, layers] = await withLayers(url, async () => {
    for (let from = 0; from < names.length; from += BATCH_MAX)
      await client.checkAll(names.slice(from, from + BATCH_MAX));
  });
  return layers.filter;
}

const numbered = (from: number, count: number): string[] =>
  Array.from({ length: count }, (_, n) => storedName(from + n));

export async function scale(lab: Lab, size: number): Promise<object> {
  const cluster = await lab.join();
  const { salt } = cluster.catalog;
  const sample = Math.min(1e7, size / 10);
  const small = await publish(
    lab,
    cluster,
    new SyntheticIds(salt, Math.min(size, 1e6), 0),
    Math.min(size, 1e6),
  );
  const [big, fillSeconds] = await timed(publish(lab, cluster, new SyntheticIds(salt, size, sample), size));
  const errors = await errorsOf(big, salt, sample);

  const [node, loadSeconds] = await timed(lab.serve(['check-api'], big.env));
  const served = {
    falseNegatives: await shareAbsent(lab, node, numbered(0, sample / 100)),
    falsePositives: 1 - (await shareAbsent(lab, node, numbered(sample, sample / 10))),
  };
  const smallNode = await lab.serve(['check-api'], small.env);
  const requests = queries('/v1/check', freeNames(lab));
  const rates = await alternate(lab.rounds, {
    small: () => wrk(lab, smallNode.url, requests),
    big: () => wrk(lab, node.url, requests),
  });
  const oneWorkerMb = memoryMb(node, 'VmHWM');
  await Promise.all([node.stop(), smallNode.stop()]);

  await lab.without('bloom-builder');
  const builder = await lab.serve(['bloom-builder'], big.env);
  const [, refreshSeconds] = await timed(lab.rebuild(false));
  const builderMb = memoryMb(builder, 'VmHWM');
  await builder.stop();

  return {
    names: big.manifest.count,
    filterMb: Math.round((SEGMENT_COUNT * segmentBytesFor(size)) / MB),
    fillSeconds,
    sample,
    ...errors,
    served,
    loadSeconds,
    perSecond: rates.perSecond,
    toSmall: rates.ratio('big', 'small'),
    oneWorkerMb,
    refreshSeconds,
    builderMb,
    ...(await swapUnderLoad(lab, big, requests)),
  };
}

/** Tries stored names, and as many others, on the segments as they come back from the bucket. */
async function errorsOf({ snapshots, manifest }: Published, salt: string, sample: number): Promise<object> {
  const segments: Segment[] = [];
  for (const pack of packsFor(manifest.capacity))
    segments.push(...(await snapshots.pack(manifest, pack)).values());
  const present = (from: number): number => {
    let count = 0;
    for (let n = from; n < from + sample; n++) {
      const id = idOf(salt, storedName(n));
      if (segments[segmentOf(id)]?.mightContain(id)) count++;
    }
    return count;
  };
  return { falseNegatives: sample - present(0), falsePositives: present(sample) / sample };
}

async function swapUnderLoad(
  lab: Lab,
  { snapshots, env }: Published,
  requests: readonly string[],
): Promise<object> {
  const node = await lab.serve(['check-api', '--workers', '3'], env);
  await wrk(lab, node.url, requests);
  const threeWorkersMb = memoryMb(node, 'VmRSS');

  // A node downloads a snapshot only if it comes from another scan.
  const [newest = 0] = await snapshots.versions();
  await snapshots.publish({
    ...(await snapshots.manifest(newest)),
    version: newest + 1,
    scanId: randomUUID(),
  });
  const swap = async (): Promise<void> => {
    while ((await metric(node.url, 'dibs_snapshot_version')) <= newest) await wrk(lab, node.url, requests);
  };
  const [[, swapSeconds], { filter }] = await withLayers(node.url, () => timed(swap()));
  return { threeWorkersMb, swapPeakMb: memoryMb(node, 'VmHWM'), swapSeconds, answeredByFilterInSwap: filter };
}

/** The first segments of a filter that is too large for one machine. A node serves those that it finds. */
export async function tenfold(lab: Lab, size: number): Promise<object> {
  const cluster = await lab.join();
  const { salt } = cluster.catalog;
  const sample = Math.min(1e6, size / 10);
  const ids = new SyntheticIds(salt, size, sample);
  const { snapshots, env, manifest } = await publish(lab, cluster, new SyntheticIds(salt, 0, 0), 1000);
  const buildId = randomUUID();
  const scanner = new Scanner({
    snapshots,
    ids,
    shards: () => [],
    sizing: { min: size },
    log: lab.runtime.log,
  });
  const checksums: string[] = [];
  const build = async (): Promise<void> => {
    for (const pack of packsFor(size).filter(({ indexes: [first = 0] }) => first < TENFOLD_SEGMENTS))
      checksums.push((await scanner.scan({ buildId, capacity: size }, pack)).checksum);
  };
  const [, fillSeconds] = await timed(build());
  await snapshots.publish({ ...manifest, version: 2, capacity: size, buildId, checksums });
  await snapshots.prune(1);

  const node = await lab.serve(['check-api'], env);
  const loaded = (names: string[]): string[] =>
    names.filter((name) => segmentOf(idOf(salt, name)) < TENFOLD_SEGMENTS);
  return {
    names: size,
    segments: TENFOLD_SEGMENTS,
    segmentsMb: Math.round((TENFOLD_SEGMENTS * segmentBytesFor(size)) / MB),
    fillSeconds,
    falseNegatives: await shareAbsent(lab, node, loaded(numbered(0, sample))),
    falsePositives: 1 - (await shareAbsent(lab, node, loaded(numbered(sample, 10 * sample)))),
    nodeMb: memoryMb(node, 'VmHWM'),
  };
}
