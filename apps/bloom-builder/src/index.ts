import { shardLogsOf } from '@dibs/changes';
import type { Runtime } from '@dibs/runtime';
import { announce, Jobs } from '@dibs/runtime/jobs';
import { listen } from '@dibs/server';
import { readConfig } from '@dibs/settings';
import { Pruner, RebuildWorker, Schedule, SnapshotStore } from '@dibs/snapshots';
import { BUDGETS, joinCluster } from '@dibs/store';

export async function serve(runtime: Runtime): Promise<void> {
  const config = readConfig(['listen', 'kafka', 'jobs', 'bucket', 'shardUrls', 'sizing', 'schedule']);
  const cluster = await joinCluster(runtime, config.shardUrls, BUDGETS.builds, config.jobs);
  const snapshots = SnapshotStore.open(runtime, config.bucket, cluster.catalog);
  const jobs = new Jobs(runtime, config.jobs);
  const address = { ...config.kafka, registryId: cluster.catalog.registryId };
  const shards = (): ReturnType<typeof shardLogsOf> => shardLogsOf(cluster, address);
  const { kept, ...intervals } = config.schedule;

  const parts = { snapshots, ids: cluster.store, shards, sizing: config.sizing, log: runtime.log };
  new RebuildWorker(jobs, parts, new Pruner(runtime, snapshots, kept)).start();
  new Schedule({ runtime, jobs, snapshots, shards, ...intervals }).start();
  announce(runtime, jobs, 'bloom-builder');
  await listen(runtime, config);
}
