import type {
  Failed,
  NodeStatus,
  QueueStatus,
  ReshardStatus,
  SnapshotInfo,
  Status,
  Verification,
} from '@dibs/contract';
import { connect } from './connect';
import { type Format, print, withProgress } from './output';

const POLLS_PER_BUILDER_CHECK = 60;

export async function rebuildSnapshot(options: Format & { full?: boolean }): Promise<void> {
  const client = connect('admin');
  const job = await client.rebuildSnapshot(options.full ?? false);
  let polls = 0;
  const snapshot = await withProgress((show) =>
    client.finishedRebuild(job, async ({ progress, state }) => {
      show(progress, state);
      if (++polls % POLLS_PER_BUILDER_CHECK === 0 && !hasBuilder(await client.status())) {
        throw new Error(`no bloom-builder is running; job ${job.id} will run when one starts`);
      }
    }),
  );
  print(options, snapshot, [`published ${snapshotLine(snapshot)}`]);
}

export async function listSnapshots(format: Format): Promise<void> {
  const snapshots = await connect('admin').snapshots();
  print(format, { snapshots }, snapshots.length > 0 ? snapshots.map(snapshotLine) : ['no snapshots']);
}

export async function status(format: Format): Promise<void> {
  const report = await connect('admin').status();
  const { mode, registryId, shards, snapshot, queues, nodes, migration, reshard, contested = [] } = report;
  print(format, report, [
    `${mode} registry ${registryId}, with the ${report.nameKey} key`,
    ...(report.problems.length > 0
      ? report.problems.map(({ severity, message }) => `${severity}: ${message}`)
      : ['All is well.']),
    ...shards.map(shardLine),
    ...section('snapshot', snapshot, (newest) => [newest ? snapshotLine(newest) : 'no snapshot yet']),
    ...section('queues', queues, (all) => all.map(queueLine)),
    ...section('nodes', nodes, (all) => (mode === 'cluster' ? all.map(nodeLine) : [])),
    ...(report.lostNodes ?? []).map(
      ({ service, name, silentMs }) => `${service} ${name}: lost ${Math.round(silentMs / 1000)} s ago`,
    ),
    ...contested.map(({ nameId, username, rivals }) => `contested: ${username ?? nameId}, ${rivals} rivals`),
    ...section('reshard', reshard, (found) => [reshardLine(found)]),
    ...section('migration', migration, ({ mode, since = '', verifications }) => [
      ...(mode === 'normal' ? [] : [`${mode} since ${since}`]),
      ...verifications.map(verificationLine),
    ]),
  ]);
}

export function verificationLine(run: Verification): string {
  const { beganAt, source, names, clean, missing, extra, otherOwner, repaired, unreadable } = run;
  const found = `${missing} missing, ${extra} extra, ${otherOwner} with another owner${unreadable ? `, ${unreadable} unreadable` : ''}${repaired ? `; ${repaired} repaired` : ''}`;
  return `verify of ${source} at ${beganAt}: ${names === null ? 'not ended' : `${names} names, ${clean ? 'clean' : found}`}`;
}

export function reshardLine({ direction, movedSlots, remainingSlots, slotsByShard }: ReshardStatus): string {
  const layout = Object.entries(slotsByShard).map(([shard, slots]) => `shard ${shard} has ${slots}`);
  return `reshard (${direction}): ${movedSlots} slots moved, ${remainingSlots} to go; ${layout.join(', ')}`;
}

function hasBuilder({ nodes = [] }: Status): boolean {
  return 'error' in nodes || nodes.some(({ service }) => service === 'bloom-builder');
}

function section<T extends object | null>(
  name: string,
  part: T | Failed | undefined,
  lines: (part: T) => string[],
): string[] {
  if (part === undefined) return [];
  return part && 'error' in part ? [`${name}: ${part.error}`] : lines(part);
}

function shardLine(shard: Status['shards'][number]): string {
  const { number } = shard;
  if ('error' in shard) return `shard ${number}: ${shard.error}`;
  const heartbeat = shard.heartbeatAgeMs === undefined ? [] : [`heartbeat ${shard.heartbeatAgeMs} ms ago`];
  const lags = Object.entries(shard.readerLagMs ?? {}).map(([reader, ms]) => `${reader} ${lag(ms)}`);
  return `shard ${number}: ${[shard.address, ...heartbeat, ...lags].join(', ')}`;
}

function snapshotLine(snapshot: SnapshotInfo): string {
  if ('refused' in snapshot) return `snapshot ${snapshot.version}: refused, ${snapshot.refused}`;
  const { version, count, capacity, createdAt, full } = snapshot;
  return `snapshot ${version}: ${count} names of ${capacity}, ${createdAt}${full ? ', full scan' : ''}`;
}

function queueLine({ name, waiting, delayed, active, failed }: QueueStatus): string {
  return `queue ${name}: ${waiting} waiting, ${delayed} delayed, ${active} active, ${failed} failed`;
}

function nodeLine({ service, name, filter }: NodeStatus): string {
  if (!filter) return `${service} ${name}`;
  const logs = filter.logs.map(
    ({ shard, lagMs, hole }) => `log ${shard} ${hole ? `has a hole (${hole})` : lag(lagMs)}`,
  );
  return `${service} ${name}: ${[`snapshot ${filter.snapshot}`, ...logs].join(', ')}`;
}

function lag(ms: number | null): string {
  return ms === null ? 'not caught up' : `at most ${ms} ms behind`;
}
