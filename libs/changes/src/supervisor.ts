import type { Log } from '@dibs/runtime';
import type { ClusterShard } from '@dibs/store';
import pRetry from 'p-retry';
import type { LogAddress } from './change-log';
import { callConnect, connectorName, createConnector } from './connector';

export const SUPERVISE_MS = 3000;

/**
 * Debezium's words for a position from which it cannot go on: the binlog lacks it, as after a failover, or the tables
 * that it knows from there are not those of its settings.
 */
const POSITION_IS_GONE =
  /no longer available|purged binary logs|more GTIDs than the (source|master)|history topic is missing|schema isn't known|not a valid field name/i;

/** Kafka Connect leaves a failed task failed. This restarts it, and makes a connector again that has vanished. */
export async function supervise(
  connectUrl: string,
  address: LogAddress,
  shard: ClusterShard,
  log: Log,
): Promise<void> {
  const name = connectorName(address.namespace, shard.number);
  const call = (method: string, path: string): Promise<Response> =>
    callConnect(connectUrl, name + path, { method });
  const response = await call('GET', '/status');
  const { connector, tasks = [] } = (await response.json()) as Partial<{ connector: Task; tasks: Task[] }>;
  const failed = [connector, ...tasks].find((task) => task?.state === 'FAILED');
  if (response.status !== 404 && !failed) return;

  const isGone = POSITION_IS_GONE.test(failed?.trace ?? '');
  log.warn(
    { shard: shard.number, cause: failed?.trace?.split('\n')[0] ?? 'it is missing' },
    isGone ? 'starting a connector afresh' : 'restarting a connector',
  );
  if (isGone) {
    await call('PUT', '/stop');
    await pRetry(
      async () => {
        if (!(await call('DELETE', '/offsets')).ok) throw new Error(`connector ${name} has not stopped`);
      },
      { retries: 5, minTimeout: 250 },
    ).finally(() => shard.heartbeat.barrier().finally(() => call('PUT', '/resume')));
  }
  await createConnector(connectUrl, address, shard, 0);
}

interface Task {
  readonly state: string;
  readonly trace?: string;
}
