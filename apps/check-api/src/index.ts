import { BeatClock, beatClocksOf, shardLogsOf } from '@dibs/changes';
import { CheckCounts } from '@dibs/check';
import { SharedFilter } from '@dibs/filter';
import type { Runtime } from '@dibs/runtime';
import { announce, Jobs } from '@dibs/runtime/jobs';
import { listen, metricsOf } from '@dibs/server';
import { readConfig } from '@dibs/settings';
import { exposeFilter, filterStatus, LiveFilter, Rebuilds, SnapshotStore } from '@dibs/snapshots';
import { checkBudgetFor, joinCluster } from '@dibs/store';
import { CHECK_CONFIG, startChecks } from './checks';
import { Threads } from './threads';

/** The main thread keeps the filter current, and is also the first of the `workers` that serve. */
export async function serve(runtime: Runtime, { workers = 1 }: { workers?: number }): Promise<void> {
  const threads = new Threads(runtime, workers - 1);
  const config = readConfig([...CHECK_CONFIG, 'kafka', 'jobs', 'bucket']);
  const cluster = await joinCluster(runtime, config.shardUrls, checkBudgetFor(workers), config.jobs);
  const filter = new SharedFilter();
  const counts = new CheckCounts(() =>
    Promise.all(threads.ready ? threads.links.map((one) => one.counts()) : []),
  );
  const checks = await startChecks(runtime, config, cluster, { filter, counts });

  const address = { ...config.kafka, registryId: cluster.catalog.registryId };
  const clocks = beatClocksOf(cluster);
  const jobs = new Jobs(runtime, config.jobs);
  const snapshots = SnapshotStore.open(runtime, config.bucket, cluster.catalog);
  const rebuilds = new Rebuilds(jobs, snapshots);
  const live = new LiveFilter(snapshots, {
    runtime,
    maxStalenessMs: config.maxStalenessMs,
    shards: () =>
      shardLogsOf(cluster, address).map((shard) => ({
        ...shard,
        clock: clocks.get(shard.number) ?? new BeatClock(),
      })),
    onSegment(segment) {
      filter.use(segment);
      for (const thread of threads.links) void thread.use.asEvent(segment);
    },
    onDamage: (manifest) =>
      void rebuilds
        .reportDamage(manifest)
        .catch((err: unknown) => runtime.log.warn({ err }, 'no builder was told of the damage')),
    onChange(changed) {
      for (const id of changed) checks.availability.forget(id);
      for (const thread of threads.links) void thread.forget.asEvent(changed);
    },
  });
  live.start();
  exposeFilter(runtime, live);
  announce(runtime, jobs, 'check-api', async () => ({
    settings: config.mustMatch,
    filter: filterStatus(live),
    refusedSnapshot: live.refused,
    checks: await counts.status(),
  }));

  const probes = { isReady: () => live.settled && threads.ready, metrics: () => metricsOf(runtime, counts) };
  const url = await listen(runtime, config, {
    checks,
    namedKeys: cluster.keys,
    ...probes,
    sharePort: workers > 1,
  });
  await threads.start({ workers, port: Number(new URL(url).port || 80), segments: filter.segments }, probes);
}
