import { isDeepStrictEqual } from 'node:util';
import { SetupError } from '@dibs/runtime';
import { type ClusterShard, showBulkIdsTable } from '@dibs/store';
import pRetry, { AbortError } from 'p-retry';
import { ChangeLog, type LogAddress } from './change-log';
import { bodyOf, callConnect, connectorName, type ConnectorStatus, failedPartOf } from './connect-api';
import { connectorConfig, SERVER_ID, serverIdOf } from './connector-config';
import { presentOf } from './follower';

const CATCH_UP_MAX_MS = 10_000;

type Config = Partial<Record<string, string>>;

/** Makes or updates the Debezium connector that copies a shard's binlog into its change log. */
export async function createConnector(
  connectUrl: string,
  address: LogAddress,
  shard: ClusterShard,
  waitMs = 60_000,
): Promise<void> {
  const name = connectorName(address.namespace, shard.number);
  const call = (path: string, init?: RequestInit): Promise<Response> =>
    callConnect(connectUrl, name + path, init);

  const config = connectorConfig(name, address, shard.number, new URL(shard.url));
  const current = await requireOwnNamespace(connectUrl, address, shard.number);
  // Connect restarts a connector even for the same settings. While it is slow, each try would undo the one before.
  const isUpToDate = isDeepStrictEqual(current, { ...config, name });
  // New settings may need the newest tables. A connector that is still behind those would fail, and have to start afresh.
  if (current && !isUpToDate && waitMs > 0) await untilCaughtUp(address, shard);
  // A connector with no saved position skips to the present. Readers then miss these heartbeats, and so notice the hole.
  await shard.heartbeat.barrier();
  const configure = async (): Promise<unknown> =>
    bodyOf(await call('/config', { method: 'PUT', body: JSON.stringify(config) }));
  if (!isUpToDate) await pRetry(configure, { retries: 4, minTimeout: 500 });
  await pRetry(
    async () => {
      const status = await bodyOf<ConnectorStatus>(await call('/status'));
      const [failed, task] = [failedPartOf(status), status.tasks[0]];
      if (failed) await call('/restart?includeTasks=true&onlyFailed=true', { method: 'POST' });
      else if (task?.state === 'RUNNING') return;
      if (status.connector.state === 'PAUSED')
        throw new AbortError(
          new SetupError(
            `${name} is paused. Send Kafka Connect PUT /connectors/${name}/resume, and try again`,
          ),
        );
      if (status.connector.state === 'STOPPED') await call('/resume', { method: 'PUT' });
      throw new Error(
        `connector ${name} is not running: ${failed?.trace?.split('\n')[0] ?? task?.state ?? 'no task'}`,
      );
    },
    { retries: waitMs / 500, factor: 1, minTimeout: 500 },
  );
  await showBulkIdsTable(shard.db);
}

/** A connector's name and its shard must go together, or one would take over another's log or binlog. Returns its settings, if it exists. */
export async function requireOwnNamespace(
  connectUrl: string,
  { namespace, registryId }: LogAddress,
  shard: number,
): Promise<Config | undefined> {
  const [name, serverId] = [connectorName(namespace, shard), serverIdOf(registryId, shard)];
  const all = await bodyOf<Record<string, { info: { config: Config } }>>(
    await callConnect(connectUrl, '?expand=info'),
  );
  for (const [other, { info }] of Object.entries(all)) {
    const isOfThisShard = info.config[SERVER_ID] === serverId;
    if (other === name && !isOfThisShard)
      throw new SetupError(
        `DIBS_NAMESPACE: the connector ${name} is another registry's. Give this one a namespace of its own`,
      );
    if (other !== name && isOfThisShard)
      throw new SetupError(
        `DIBS_NAMESPACE: this registry has the connector ${other}. Use that namespace, or another database`,
      );
  }
  return all[name]?.info.config;
}

/** One that is not running never catches up, and is no reason to stop. */
async function untilCaughtUp(address: LogAddress, shard: ClusterShard): Promise<void> {
  const log = new ChangeLog(address, shard.number);
  await shard.heartbeat.barrier();
  const { beat } = await shard.heartbeat.read();
  const deadline = performance.now() + CATCH_UP_MAX_MS;
  try {
    while (
      (await presentOf(log, shard.heartbeat, CATCH_UP_MAX_MS)).beat < beat &&
      performance.now() < deadline
    );
  } catch {
    // The caller restarts it.
  } finally {
    await log.close();
  }
}

export async function deleteConnector(connectUrl: string, namespace: string, shard: number): Promise<void> {
  const { ok, status } = await callConnect(connectUrl, connectorName(namespace, shard), { method: 'DELETE' });
  if (!ok && status !== 404) throw new Error(`Kafka Connect answered ${status}`);
}
