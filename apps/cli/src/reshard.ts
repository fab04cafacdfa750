import { hostname, userInfo } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { ChangeLog, createConnector, createTopics, deleteConnector, presentOf } from '@dibs/changes';
import { Audit } from '@dibs/registry';
import { createLog, Runtime } from '@dibs/runtime';
import { readConfig, readSetting, SETTINGS } from '@dibs/settings';
import {
  addShard,
  BUDGETS,
  type Cluster,
  DOCUMENT_POLL_MS,
  joinCluster,
  Reshard,
  type RunOptions,
  type RunResult,
  slotsIn,
  type TopicNames,
} from '@dibs/store';
import { type Format, print, withProgress } from './output';
import { reshardLine } from './status';

/** These commands work on the shards themselves, with the services' settings. */
async function onCluster<T>(
  work: (cluster: Cluster) => Promise<T>,
  topics?: Partial<TopicNames>,
): Promise<T> {
  const runtime = new Runtime(createLog('dibs', 'silent'));
  try {
    return await work(await joinCluster(runtime, readSetting('DIBS_SHARD_URLS'), BUDGETS.reshard, topics));
  } finally {
    await runtime.stop();
  }
}

/** They need no key, so the audit log names the user and the machine. */
function audited<T>(
  action: string,
  work: (cluster: Cluster) => Promise<T>,
  { detail, topics }: { detail?: string; topics?: Partial<TopicNames> } = {},
): Promise<T> {
  const actor = `${operator()}@${hostname()}`.slice(0, 128);
  return onCluster(
    (cluster) => new Audit(cluster.audit).record({ actor, action, detail }, () => work(cluster)),
    topics,
  );
}

function operator(): string {
  try {
    return userInfo().username;
  } catch {
    // A container's user may have no name.
    return String(process.getuid?.());
  }
}

export async function add(url: string, format: Format): Promise<void> {
  if (SETTINGS.DIBS_SHARD_URLS.safeParse(url).data?.length !== 1)
    throw new Error(
      'give one URL, as mysql://user:password@host:3306/database, with the password percent-encoded',
    );
  const { kafka, connectUrl } = readConfig(['kafka', 'connectUrl']);
  const shard = await audited(
    'shard.add',
    (cluster) =>
      addShard(cluster, url, async (shard) => {
        const address = { ...kafka, registryId: cluster.catalog.registryId };
        await createTopics(address, [shard.number]);
        await createConnector(connectUrl, address, shard);
        const log = new ChangeLog(address, shard.number);
        return presentOf(log, shard.heartbeat).finally(() => log.close());
      }),
    { detail: new URL(url).host, topics: kafka },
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
    audited(`reshard.${direction}`, (cluster) =>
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
  print(
    format,
    found ?? {},
    found
      ? [
          reshardLine(found),
          ...(found.remainingSlots === 0 ? ['"dibs reshard finish" deletes the old copies'] : []),
        ]
      : ['no reshard is under way'],
  );
}

export async function finish(format: Format): Promise<void> {
  const [connectUrl, namespace] = [readSetting('DIBS_CONNECT_URL'), readSetting('DIBS_NAMESPACE')];
  const { wasUnderWay, retired } = await withProgress((show) =>
    audited(
      'reshard.finish',
      async (cluster) => {
        const reshard = new Reshard(cluster);
        const wasUnderWay = (await reshard.status()) !== undefined;
        return {
          wasUnderWay,
          retired: await reshard.finish((done, total) => show(done / total, 'deleting old copies')),
        };
      },
      { topics: { namespace } },
    ),
  );
  // A worker that has not heard yet would make the connector again.
  if (retired.length > 0) await sleep(3 * DOCUMENT_POLL_MS);
  for (const shard of retired) await deleteConnector(connectUrl, namespace, shard);
  print(format, { retired }, [
    wasUnderWay ? 'the old copies are deleted' : 'no reshard was under way',
    ...retired.map((shard) => `shard ${shard} is retired, and can be switched off`),
  ]);
}
