import { setTimeout as sleep } from 'node:timers/promises';
import {
  ChangeLog,
  createConnector,
  createLogTopics,
  deleteConnector,
  LOG_SETTINGS,
  logAddress,
  presentOf,
} from '@dibs/changes';
import { addShard, Reshard, type RunOptions, type RunResult } from '@dibs/reshard';
import { createLog, readSettings, Runtime, SETTINGS } from '@dibs/runtime';
import { BUDGETS, type Cluster, DOCUMENT_POLL_MS, joinCluster, slotsIn } from '@dibs/shards';
import { reshardLine } from './operations';
import { type Format, print, withProgress } from './output';

/** These commands work on the shards themselves, with the services' settings. */
async function onCluster<T>(work: (cluster: Cluster) => Promise<T>): Promise<T> {
  const runtime = new Runtime(createLog('dibs', 'silent'));
  try {
    return await work(
      await joinCluster(runtime, readSettings(['DIBS_SHARD_URLS']).DIBS_SHARD_URLS, BUDGETS.background),
    );
  } finally {
    await runtime.stop();
  }
}

export async function add(url: string, format: Format): Promise<void> {
  if (SETTINGS.DIBS_SHARD_URLS.safeParse(url).data?.length !== 1)
    throw new Error(
      'give one URL, as mysql://user:password@host:3306/database, with the password percent-encoded',
    );
  const settings = readSettings([...LOG_SETTINGS, 'DIBS_CONNECT_URL']);
  const shard = await onCluster((cluster) =>
    addShard(cluster, url, async (shard) => {
      const address = logAddress(settings, cluster.catalog);
      await createLogTopics(address, [shard.number]);
      await createConnector(settings.DIBS_CONNECT_URL, address, shard);
      const log = new ChangeLog(address, shard.number);
      return presentOf(log, shard.heartbeat).finally(() => log.close());
    }),
  );
  print(format, { shard }, [`shard ${shard} is ready; "dibs reshard run" gives it slots`]);
}

export async function plan(options: Format & RunOptions): Promise<void> {
  const moves = await onCluster((cluster) => new Reshard(cluster).plan(options.drain));
  const lines = moves.map(({ from, to, slots, names, bytes }) => {
    const ranges = slots.map((range) => range.join('-')).join(' ');
    return `shard ${from} to ${to}: ${slotsIn(slots).length} slots (${ranges}), about ${names} names, ${Math.ceil(bytes / 1e6)} MB`;
  });
  print(
    options,
    { slots: moves.flatMap(({ slots }) => slotsIn(slots)).length, moves },
    lines.length > 0 ? lines : ['nothing would move'],
  );
}

export const run = (options: Format & RunOptions): Promise<void> => move('run', options);
export const rollback = (options: Format & RunOptions): Promise<void> => move('rollback', options);

async function move(direction: 'run' | 'rollback', options: Format & RunOptions): Promise<void> {
  const result = await withProgress<RunResult>((show) =>
    onCluster((cluster) =>
      new Reshard(cluster)[direction]({
        ...options,
        onProgress: (done, total) => show(done / total, `${done} of ${total} slots`),
      }),
    ),
  );
  print(options, result, [
    `moved ${result.slots} slots with ${result.names} names; writes paused for at most ${result.pauseMs.max} ms`,
  ]);
}

export async function status(format: Format): Promise<void> {
  const found = await onCluster((cluster) => new Reshard(cluster).status());
  print(format, found ?? {}, [found ? reshardLine(found) : 'no reshard is under way']);
}

export async function finish(format: Format): Promise<void> {
  const { DIBS_CONNECT_URL, DIBS_NAMESPACE } = readSettings(['DIBS_CONNECT_URL', 'DIBS_NAMESPACE']);
  const retired = await withProgress((show) =>
    onCluster((cluster) =>
      new Reshard(cluster).finish((done, total) => show(done / total, 'deleting old copies')),
    ),
  );
  // A worker that has not heard yet would make the connector again.
  if (retired.length > 0) await sleep(3 * DOCUMENT_POLL_MS);
  for (const shard of retired) await deleteConnector(DIBS_CONNECT_URL, DIBS_NAMESPACE, shard);
  print(format, { retired }, [
    'the old copies are deleted',
    ...retired.map((shard) => `shard ${shard} is retired, and can be switched off`),
  ]);
}
