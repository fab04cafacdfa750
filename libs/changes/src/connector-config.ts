import { hash } from 'node:crypto';
import { unescape } from 'node:querystring';
import { BULK_ROUTE, LOGGED_TABLES, TABLES, tlsOf } from '@dibs/store';
import type { LogAddress } from './change-log';
import { CONNECTOR_CLASS } from './connect-api';
import { javaSecurity } from './kafka';
import { logTopic } from './topics';

export const SERVER_ID = 'database.server.id';

/** The prefixes of the settings of a connector's Kafka clients. */
const CLIENTS = [
  'producer.override',
  'consumer.override',
  'admin.override',
  'schema.history.internal.producer',
  'schema.history.internal.consumer',
];

/** Must differ among all that read one server's binlog. */
export function serverIdOf(registryId: string, shard: number): string {
  return String(1000 + parseInt(hash('sha256', `${registryId}/${shard}`).slice(0, 7), 16));
}

export function connectorConfig(
  name: string,
  address: LogAddress,
  shard: number,
  url: URL,
): Record<string, string> {
  const database = url.pathname.slice(1);
  const newRow = 'io.debezium.transforms.ExtractNewRecordState';
  const json = 'org.apache.kafka.connect.json.JsonConverter';
  return {
    'connector.class': CONNECTOR_CLASS,
    'topic.prefix': name,
    'database.hostname': url.hostname,
    'database.port': url.port || '3306',
    'database.user': unescape(url.username),
    'database.password': unescape(url.password),
    'database.ssl.mode': sslModeOf(url),
    [SERVER_ID]: serverIdOf(address.registryId, shard),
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

    // A frozen broker would hold each client up for 10 or 30 s a try, and a task starts several, one after another.
    ...Object.fromEntries(
      CLIENTS.flatMap((client) => [
        [`${client}.request.timeout.ms`, '5000'],
        [`${client}.socket.connection.setup.timeout.ms`, '2000'],
      ]),
    ),

    // A retried send must not repeat or overtake another. Batches are too small to gain from compression.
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

/** Connect checks a shard's certificate as strictly as dibs does. */
function sslModeOf(url: URL): string {
  const tls = tlsOf(url);
  if (!tls) return 'preferred';
  if (tls.rejectUnauthorized === false) return 'required';
  return tls.verifyIdentity ? 'verify_identity' : 'verify_ca';
}
