// Every operation that must not grow with the rows, or only as fast as MySQL itself, at three densities.
import { randomUUID } from 'node:crypto';
import { kafkaConfig } from '@dibs/changes';
import { readConfig } from '@dibs/settings';
import { Bucket } from '@dibs/snapshots';
import type { Cluster } from '@dibs/store';
import kafkajs from 'kafkajs';
import { createConnection } from 'mysql2/promise';
import pMap from 'p-map';
import pWaitFor from 'p-wait-for';
import { type Lab, memoryMb, metric } from '../lab';
import { ratioOf, timed } from '../rounds';
import { asRoot } from '../rows';
import { cli, move } from './move';
import { DENSE, fillSlots, holderOf, prefixOf, rowsReadBy } from './slots';

/** A scan would size the filter by its first segment, which is empty here. */
const CAPACITY = { DIBS_FILTER_MIN_CAPACITY: '20000000', DIBS_FILTER_MAX_CAPACITY: '20000000' };
const EXPORT_PAGES = 10;

export async function dense(lab: Lab, size: number): Promise<object> {
  await lab.restart('bloom-builder', CAPACITY);
  for (const url of [await lab.stack.addShard(), await lab.stack.addShard()])
    await cli(lab, 'shard', 'add', url);
  const cluster = await lab.join();
  const runs = [];
  let stored = 0;
  for (const [index, density] of (lab.quick ? [size] : [size / 100, size / 10, size]).entries()) {
    await fillSlots(lab, cluster, stored, (stored = density));
    await lab.healthy();
    runs.push({
      density,
      rebuild: await rebuild(lab, cluster, density),
      hole: await hole(lab, cluster),
      snapshot: await snapshot(lab, cluster),
      reading: await reading(lab, cluster),
      move: await move(lab, cluster, index % 2 ? 'rollback' : 'run', density),
      connectionsAtMost: Number(
        (await asRoot(lab, 0, "SHOW GLOBAL STATUS LIKE 'Max_used_connections'"))[0]?.Value,
      ),
    });
    console.error(JSON.stringify(runs.at(-1)));
  }
  return { slots: DENSE.length, runs };
}

function register(lab: Lab, count: number): Promise<unknown> {
  const names = Array.from({ length: lab.quick ? 10 : count }, () => `u${randomUUID().slice(0, 18)}`);
  return pMap(names, (name) => lab.client.register(name, name), { concurrency: 16 });
}

/** From the request to the published snapshot, against one connection that has MySQL pack the same ids. */
async function rebuild(lab: Lab, cluster: Cluster, density: number): Promise<object> {
  let packingSeconds = 0;
  for (const slot of DENSE) {
    const connection = await createConnection(cluster.shards[await holderOf(lab, cluster, slot)]?.url ?? '');
    await connection.query(`SET group_concat_max_len = ${32 * density}`);
    const [first, last] = ['0', 'f'].map((digit) => prefixOf(slot).padEnd(32, digit));
    const pack = (): Promise<unknown> =>
      connection.query(
        `SELECT GROUP_CONCAT(id SEPARATOR '') FROM username_index WHERE id BETWEEN x'${first}' AND x'${last}'`,
      );
    // The first time brings the pages into memory, for both.
    await pack();
    packingSeconds += (await timed(pack()))[1];
    await connection.end();
  }
  const [{ count }, seconds] = await timed(
    lab.client.rebuildSnapshot(true).then((job) => lab.client.finishedRebuild(job)),
  );
  await lab.rebuild(true);
  const [dibs, packed] = [count / seconds, (DENSE.length * density) / packingSeconds];
  return {
    count,
    seconds,
    perSecond: { dibs: Math.round(dibs), packed: Math.round(packed) },
    toPacked: ratioOf(dibs, packed),
    builderMb: memoryMb({ pid: lab.stack.pidOf('bloom-builder') }, 'VmHWM'),
  };
}

/** One unreadable record in the first shard's log, just after some signups. */
async function hole(lab: Lab, cluster: Cluster): Promise<object> {
  await register(lab, 200);
  await lab.healthy();
  const [recent] = await asRoot(
    lab,
    0,
    `SELECT COUNT(*) AS n FROM dibs.username_index WHERE (due IS NULL OR due > 0) AND version > ${(Date.now() - 60_000) * 1000}`,
  );
  const producer = new kafkajs.Kafka(
    kafkaConfig({ brokers: [lab.setting('DIBS_KAFKA_BROKERS')] }),
  ).producer();
  await producer.connect();
  const heal = async (): Promise<void> => {
    await producer.send({ topic: 'dibs.changes.0', messages: [{ value: 'nonsense' }] });
    const shows = (value: number) => async (): Promise<boolean> =>
      (await metric(lab.setting('DIBS_CHECK_URL'), 'dibs_log_hole{shard="0"}')) === value;
    for (const value of [1, 0]) await pWaitFor(shows(value), { interval: 20, timeout: 60_000 });
    await lab.healthy();
  };
  const [[, seconds], rowsRead] = await rowsReadBy(lab, cluster, () => timed(heal()));
  await producer.disconnect();
  return { changedInTheLastMinute: Number(recent?.n), rowsRead, seconds };
}

async function snapshot(lab: Lab, { catalog }: Cluster): Promise<object> {
  const bucket = new Bucket(lab.runtime, readConfig(['bucket'], lab.stack.environment).bucket);
  const objects = (): ReturnType<Bucket['list']> => bucket.list(catalog.registryId);
  await register(lab, 1000);
  await lab.healthy();
  const before = new Set((await objects()).map(({ key }) => key));
  const [, seconds] = await timed(lab.rebuild(false));
  const bytesOf = (some: { bytes: number }[]): number => some.reduce((sum, { bytes }) => sum + bytes, 0);
  const after = await objects();
  return {
    seconds,
    bytesWritten: bytesOf(after.filter(({ key }) => !before.has(key))),
    bytesStored: bytesOf(after),
  };
}

/** The rows that the shards read for each one that is given. A verify reads the same pages as an export. */
async function reading(lab: Lab, cluster: Cluster): Promise<object> {
  const readPerRow = async (work: () => Promise<number>): Promise<number> => {
    const [rows, read] = await rowsReadBy(lab, cluster, work);
    return ratioOf(
      read.reduce((sum, count) => sum + count),
      rows,
    );
  };
  const exportSome = async (): Promise<number> => {
    let [rows, after] = [0, undefined as string | undefined];
    for (let count = 0; count < EXPORT_PAGES && (count === 0 || after); count++) {
      const page = await lab.client.exportPage('names', after);
      [rows, after] = [rows + page.rows.length, page.next];
    }
    return rows;
  };
  return {
    export: await readPerRow(exportSome),
    preview: await readPerRow(
      async () => (await lab.client.previewRule({ kind: 'reserved', pattern: 'x*' }, {})).scanned,
    ),
  };
}
