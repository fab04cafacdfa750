import { connectCache, MARK_RETRY_QUEUE, Marks, RedisGate } from '@dibs/check';
import { useCasesOn } from '@dibs/registry';
import type { Runtime } from '@dibs/runtime';
import { announce, Jobs } from '@dibs/runtime/jobs';
import { listen, monitorCluster } from '@dibs/server';
import { readConfig } from '@dibs/settings';
import { REBUILD_QUEUE, Rebuilds, SnapshotStore } from '@dibs/snapshots';
import { BUDGETS, heal, HEAL_INTERVAL_MS, HEARTBEAT_INTERVAL_MS, joinCluster } from '@dibs/store';

export async function serve(runtime: Runtime): Promise<void> {
  const config = readConfig([
    'listen',
    'keys',
    'jobs',
    'bucket',
    'shardUrls',
    'cacheUrls',
    'maxStalenessMs',
    'syntax',
    'periods',
  ]);
  const cluster = await joinCluster(runtime, config.shardUrls, BUDGETS.writes, config.jobs);
  const redis = await connectCache(runtime, config.cacheUrls);
  const marks = await Marks.start(runtime, redis, config.maxStalenessMs);
  const jobs = new Jobs(runtime, config.jobs);
  const rebuilds = new Rebuilds(jobs, SnapshotStore.open(runtime, config.bucket, cluster.catalog));
  const gate = new RedisGate(redis);
  const useCases = useCasesOn(cluster, {
    ...config,
    gate,
    onWrite: (row, beganAt) => void marks.noteChange(row, beganAt),
  });

  cluster.eachShard((shard, scope) => {
    scope.every(HEARTBEAT_INTERVAL_MS, `raising the heartbeat of shard ${shard.number}`, () =>
      shard.heartbeat.raiseIfDue(),
    );
    scope.every(HEAL_INTERVAL_MS, `reopening the slots of shard ${shard.number}`, () => heal(cluster, shard));
  });
  announce(runtime, jobs, 'register-api', () => ({
    settings: config.mustMatch,
    registrations: useCases.registry.registrations,
    contested: gate.mostContested(),
  }));
  const monitor = monitorCluster(runtime, {
    cluster,
    jobs,
    rebuilds,
    pingCache: () => marks.servers.read(),
    queueNames: [MARK_RETRY_QUEUE, REBUILD_QUEUE],
  });
  await listen(runtime, config, { namedKeys: cluster.keys, registry: { ...useCases, monitor } });
}
