import type { Contested, NodeStatus, QueueStatus, ShardStatus } from '@dibs/contract';
import { idFromHex, keyKindOf } from '@dibs/names';
import { countStuckRenames } from '@dibs/registry';
import type { Runtime } from '@dibs/runtime';
import { announcedNodes, type Jobs } from '@dibs/runtime/jobs';
import type { Rebuilds } from '@dibs/snapshots';
import { type Cluster, type ClusterShard, readerLagsMs, Reshard } from '@dibs/store';
import type { Queue } from 'bullmq';
import { disagreementsAmong, isFailed, type Monitor, nodesIn, orError } from './monitor';

const COMPARE_MS = 10_000;

interface ClusterParts {
  readonly cluster: Cluster;
  readonly jobs: Jobs;
  readonly rebuilds: Rebuilds;
  readonly pingCache: () => Promise<unknown>;
  readonly queueNames: readonly string[];
}

/** Reports on every part of a cluster, and logs a warning while its services' settings differ. */
export function monitorCluster(
  runtime: Runtime,
  { cluster, jobs, rebuilds, pingCache, queueNames }: ClusterParts,
): Monitor {
  const queues = queueNames.map((name) => jobs.queue(name));
  const reshard = new Reshard(cluster);
  const readNodes = (): ReturnType<typeof announcedNodes<NodeStatus>> =>
    jobs.within(announcedNodes<NodeStatus>(jobs));
  runtime.every(COMPARE_MS, "comparing the services' settings", async () => {
    const disagreements = disagreementsAmong((await readNodes()).nodes);
    if (disagreements.length > 0) runtime.log.warn({ disagreements }, 'the services have different settings');
  });

  const pulse: Monitor['pulse'] = async () => {
    const [shards, announced] = await Promise.all([
      Promise.all(
        cluster.shards.map(async (shard) => ({
          number: shard.number,
          address: shard.db.label,
          ...(await orError(shardStatus(shard))),
        })),
      ),
      orError(readNodes()),
    ]);
    return isFailed(announced)
      ? { shards, nodes: announced }
      : { shards, nodes: announced.nodes, lostNodes: announced.lost };
  };

  const facts: Monitor['facts'] = async () => {
    const beating = pulse();
    const [now, contested, snapshot, current, queueStatuses, resharding, cache, stuckRenames] =
      await Promise.all([
        beating,
        orError(beating.then((found) => mostContested(cluster, nodesIn(found)))),
        orError(rebuilds.list().then(([newest]) => newest ?? null)),
        orError(rebuilds.current()),
        orError(jobs.within(Promise.all(queues.map(queueStatus)))),
        orError(reshard.status()),
        orError(pingCache().then(() => 'ok' as const)),
        orError(countStuckRenames(cluster.store)),
      ]);
    return {
      mode: 'cluster',
      registryId: cluster.registryId,
      nameKey: keyKindOf(cluster.keyVersion) ?? '',
      ...now,
      snapshot,
      rebuilds: current,
      queues: queueStatuses,
      reshard: resharding,
      cache,
      stuckRenames,
      contested: isFailed(contested) ? [] : contested,
      disagreements: disagreementsAmong(nodesIn(now)),
    };
  };
  return { pulse, facts, rebuilds };
}

/** Nodes report ids only, so that no name rests in Redis. */
async function mostContested({ store }: Cluster, nodes: readonly NodeStatus[]): Promise<Contested[]> {
  const totals = new Map<string, number>();
  for (const { nameId, rivals } of nodes.flatMap(({ contested = [] }) => contested))
    totals.set(nameId, (totals.get(nameId) ?? 0) + rivals);
  const top = [...totals].sort(([, a], [, b]) => b - a).slice(0, 10);
  return Promise.all(
    top.map(async ([nameId, rivals]) => {
      const seen = await store.read(idFromHex(nameId)).catch(() => undefined);
      return { nameId, rivals, username: seen?.row?.username };
    }),
  );
}

async function shardStatus({ db, heartbeat }: ClusterShard): Promise<ShardStatus> {
  const [{ ageMs }, readerLagMs] = await Promise.all([heartbeat.read(), readerLagsMs(db)]);
  return { heartbeatAgeMs: Math.round(ageMs), readerLagMs };
}

async function queueStatus(queue: Queue): Promise<QueueStatus> {
  const { waiting = 0, delayed = 0, active = 0, failed = 0 } = await queue.getJobCounts();
  // Each schedule keeps its next run in the queue, which is no work that waits.
  const scheduled = await queue.getJobSchedulersCount();
  return { name: queue.name, waiting, delayed: Math.max(0, delayed - scheduled), active, failed };
}
