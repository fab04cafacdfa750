import type { Contested, NodeStatus, QueueStatus, ShardStatus } from '@dibs/contract';
import { idFromHex } from '@dibs/names';
import type { Runtime } from '@dibs/runtime';
import { announcedNodes, type Jobs } from '@dibs/runtime/jobs';
import type { Rebuilds } from '@dibs/snapshots';
import { type Cluster, type ClusterShard, readerLagsMs, Reshard } from '@dibs/store';
import type { Queue } from 'bullmq';
import { disagreementsAmong, type Monitor, orError } from './monitor';

const COMPARE_MS = 10_000;

/** Reports on every part of a cluster, and logs a warning while its services' settings differ. */
export function monitorCluster(
  runtime: Runtime,
  {
    cluster,
    jobs,
    rebuilds,
    queueNames,
  }: { cluster: Cluster; jobs: Jobs; rebuilds: Rebuilds; queueNames: string[] },
): Monitor {
  const queues = queueNames.map((name) => jobs.queue(name));
  const reshard = new Reshard(cluster);
  const readNodes = (): Promise<NodeStatus[]> => jobs.within(announcedNodes<NodeStatus>(jobs));
  runtime.every(COMPARE_MS, "comparing the services' settings", async () => {
    const disagreements = disagreementsAmong(await readNodes());
    if (disagreements.length > 0) runtime.log.warn({ disagreements }, 'the services have different settings');
  });

  const status: Monitor['status'] = async () => {
    const [shardStatuses, snapshot, queueStatuses, nodes, resharding] = await Promise.all([
      Promise.all(
        cluster.shards.map(async (shard) => ({
          number: shard.number,
          address: shard.db.label,
          ...(await orError(shardStatus(shard))),
        })),
      ),
      orError(rebuilds.list().then(([newest]) => newest ?? null)),
      orError(jobs.within(Promise.all(queues.map(queueStatus)))),
      orError(readNodes()),
      orError(reshard.status()),
    ]);
    return {
      mode: 'cluster',
      registryId: cluster.catalog.registryId,
      shards: shardStatuses,
      snapshot,
      queues: queueStatuses,
      nodes,
      reshard: resharding,
      contested: 'error' in nodes ? [] : await mostContested(cluster, nodes),
      disagreements: 'error' in nodes ? [] : disagreementsAmong(nodes),
    };
  };
  return { status, rebuilds };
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
  return { name: queue.name, waiting, delayed, active, failed };
}
