import { hash } from 'node:crypto';
import { unescape } from 'node:querystring';
import { SetupError } from '@dibs/runtime';
import { BULK_ROUTE, type ClusterShard, LOGGED_TABLES, showBulkIdsTable, TABLES } from '@dibs/store';
import pRetry from 'p-retry';
import { ChangeLog, deadLetterTopic, type LogAddress, logTopic } from './change-log';
import { presentOf } from './follower';
import { createTopics, javaSecurity } from './kafka';

const CATCH_UP_MAX_MS = 10_000;

export async function createLogTopics(address: LogAddress, shards: readonly number[]): Promise<void> {
  const { namespace } = address;
  const logs = shards.map((shard) => logTopic(namespace, shard));
  const partitions = await createTopics(address, [...logs, deadLetterTopic(namespace)], 1);
  const split = logs.find((name) => partitions.get(name) !== 1);
  if (split)
    throw new SetupError(`topic ${split} must have one partition, or its heartbeats vouch for nothing`);
}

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

  // New settings may need the newest tables. A connector that is still behind those would fail, and have to start afresh.
  if (waitMs > 0 && (await call('')).ok) await untilCaughtUp(address, shard);
  // A connector with no saved position skips to the present. Readers then miss these heartbeats, and so notice the hole.
  await shard.heartbeat.barrier();
  await pRetry(
    async () => {
      const response = await call('/config', {
        method: 'PUT',
        body: JSON.stringify(connectorConfig(name, address, shard.number, new URL(shard.url))),
      });
      if (!response.ok) throw new Error(`${response.status} ${await response.text()}`);
    },
    { retries: 4, minTimeout: 500 },
  );
  await pRetry(
    async () => {
      const { tasks } = (await (await call('/status')).json()) as {
        tasks?: { state: string; trace?: string }[];
      };
      const [task] = tasks ?? [];
      if (task?.state === 'RUNNING') return;
      if (task?.state === 'FAILED')
        await call('/restart?includeTasks=true&onlyFailed=true', { method: 'POST' });
      throw new Error(
        `connector ${name} is not running: ${task?.trace?.split('\n')[0] ?? task?.state ?? 'no task'}`,
      );
    },
    { retries: waitMs / 500, factor: 1, minTimeout: 500 },
  );
  await showBulkIdsTable(shard.db);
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

export function connectorName(namespace: string, shard: number): string {
  return `${namespace}-shard-${shard}`;
}

/** A user and password in the URL are sent as Basic authentication, since fetch refuses them there. */
export async function callConnect(connectUrl: string, path: string, init?: RequestInit): Promise<Response> {
  const { origin, pathname, username, password } = new URL(connectUrl);
  const credentials = Buffer.from(`${unescape(username)}:${unescape(password)}`).toString('base64');
  const response = await fetch(`${origin}${pathname.replace(/\/$/, '')}/connectors/${path}`, {
    ...init,
    headers: {
      'content-type': 'application/json',
      ...((username || password) && { authorization: `Basic ${credentials}` }),
    },
    signal: AbortSignal.timeout(30_000),
  });
  if (response.status === 401 || response.status === 403)
    throw new SetupError(
      `DIBS_CONNECT_URL: Kafka Connect refused its user and password, with ${response.status}`,
    );
  return response;
}

function connectorConfig(name: string, address: LogAddress, shard: number, url: URL): Record<string, string> {
  const database = url.pathname.slice(1);
  const newRow = 'io.debezium.transforms.ExtractNewRecordState';
  const json = 'org.apache.kafka.connect.json.JsonConverter';
  return {
    'connector.class': 'io.debezium.connector.mysql.MySqlConnector',
    'topic.prefix': name,
    'database.hostname': url.hostname,
    'database.port': url.port || '3306',
    'database.user': unescape(url.username),
    'database.password': unescape(url.password),
    'database.ssl.mode': url.searchParams.has('ssl') ? 'required' : 'preferred',
    // Must differ among all that read one server's binlog.
    'database.server.id': String(
      1000 + parseInt(hash('sha256', `${address.registryId}/${shard}`).slice(0, 7), 16),
    ),
    'database.include.list': database,
    'table.include.list': `${database}\\.(${LOGGED_TABLES.join('|')})`,

    // Existing rows reach readers through scans, not through the log.
    'snapshot.mode': 'no_data',
    'snapshot.locking.mode': 'none',
    'include.schema.changes': 'false',
    'schema.history.internal.kafka.bootstrap.servers': address.brokers.join(),
    'schema.history.internal.kafka.topic': `${address.namespace}.schema-history.${shard}`,
    ...javaSecurity(address, 'schema.history.internal.producer.'),
    ...javaSecurity(address, 'schema.history.internal.consumer.'),
    'schema.history.internal.store.only.captured.databases.ddl': 'true',
    'schema.history.internal.store.only.captured.tables.ddl': 'true',

    // The defaults would delay each change by up to 500 ms, and wait 10 s or more after a shard restarts.
    // Each poll costs CPU time even when nothing has changed.
    'poll.interval.ms': '50',
    'retriable.restart.connector.wait.ms': '1000',
    'connect.keep.alive.interval.ms': '2000',

    // A record is the new row as plain JSON. Deletes mean nothing to any reader.
    'skipped.operations': 'd,t',
    'tombstones.on.delete': 'false',
    'binary.handling.mode': 'hex',
    'extended.headers.enabled': 'false',
    'key.converter': json,
    'key.converter.schemas.enable': 'false',
    'value.converter': json,
    'value.converter.schemas.enable': 'false',
    transforms: 'name,other,bulk,route',
    'transforms.name.type': newRow,
    'transforms.name.predicate': 'isName',
    'transforms.other.type': newRow,
    'transforms.other.predicate': 'isOther',
    // Connect can filter only by topic, so the column `route` gives the rows of bulk writes a topic of their own.
    'transforms.name.route.by.field': 'route',
    'transforms.bulk.type': 'org.apache.kafka.connect.transforms.Filter',
    'transforms.bulk.predicate': 'isBulk',
    predicates: 'isName,isOther,isBulk',
    ...topicPredicate('isName', `.*\\.${TABLES.names}`),
    ...topicPredicate('isOther', `.*\\..*(?<!${TABLES.names})`),
    ...topicPredicate('isBulk', BULK_ROUTE),
    'transforms.route.type': 'org.apache.kafka.connect.transforms.RegexRouter',
    'transforms.route.regex': '.*',
    'transforms.route.replacement': logTopic(address.namespace, shard),

    // A retried send must not repeat or overtake another, and kafkajs lacks most codecs.
    'producer.override.enable.idempotence': 'true',
    'producer.override.compression.type': 'none',
  };
}

function topicPredicate(name: string, pattern: string): Record<string, string> {
  return {
    [`predicates.${name}.type`]: 'org.apache.kafka.connect.transforms.predicates.TopicNameMatches',
    [`predicates.${name}.pattern`]: pattern,
  };
}
