import { createRequire } from 'node:module';
import kafkajs, { type Cluster, type KafkaConfig, type SASLOptions } from 'kafkajs';
import pRetry from 'p-retry';

const { Kafka, logLevel, PartitionAssigners } = kafkajs;

interface RequestQueue {
  pending: unknown[];
  scheduleCheckPendingRequests: (this: RequestQueue) => void;
}

// kafkajs 2.2.4 re-arms a 1 ms timer on every connection for ever, even with nothing queued.
const { prototype: queue } = createRequire(import.meta.url)('kafkajs/src/network/requestQueue') as {
  prototype: RequestQueue;
};
const { scheduleCheckPendingRequests } = queue;
queue.scheduleCheckPendingRequests = function () {
  if (this.pending.length > 0) scheduleCheckPendingRequests.call(this);
};

export interface KafkaOptions {
  readonly brokers: readonly string[];
  readonly ssl?: boolean;
  readonly sasl?: Extract<SASLOptions, { password: string }> | undefined;
}

/** TLS and SASL, as the properties of a Java client. */
export function javaSecurity({ ssl, sasl }: KafkaOptions, prefix: string): Record<string, string> {
  const protocol = { [`${prefix}security.protocol`]: `${sasl ? 'SASL_' : ''}${ssl ? 'SSL' : 'PLAINTEXT'}` };
  if (!sasl) return protocol;
  const module = sasl.mechanism === 'plain' ? 'plain.PlainLoginModule' : 'scram.ScramLoginModule';
  const login = `username=${JSON.stringify(sasl.username)} password=${JSON.stringify(sasl.password)}`;
  return {
    ...protocol,
    [`${prefix}sasl.mechanism`]: sasl.mechanism.toUpperCase(),
    [`${prefix}sasl.jaas.config`]: `org.apache.kafka.common.security.${module} required ${login};`,
  };
}

/** Failures are thrown within seconds, because every caller has its own loop that logs and retries. */
export function kafkaConfig({ brokers, ssl, sasl }: KafkaOptions): KafkaConfig {
  return {
    ssl,
    sasl,
    clientId: 'dibs',
    brokers: [...brokers],
    connectionTimeout: 3000,
    requestTimeout: 10_000,
    retry: { retries: 2, initialRetryTime: 100 },
    logLevel: logLevel.NOTHING,
  };
}

/**
 * Broker connections for fetching at a chosen offset, with no group, no rebalance and no silent reset.
 * kafkajs hands them only to a partition assigner, so a consumer is made and never started.
 */
export function brokerConnections(kafka: KafkaOptions): Cluster {
  let connections!: Cluster;
  new Kafka(kafkaConfig(kafka)).consumer({
    groupId: 'unused',
    allowAutoTopicCreation: false,
    partitionAssigners: [
      (context) => {
        connections = context.cluster;
        return PartitionAssigners.roundRobin(context);
      },
    ],
  });
  return connections;
}

const RETENTION_MS = 7 * 24 * 3600 * 1000;

/** Makes the topics that are missing, with the brokers' default replication. Returns each one's partition count. */
export async function createTopics(
  kafka: KafkaOptions,
  names: readonly string[],
  numPartitions: number,
): Promise<Map<string, number>> {
  const admin = new Kafka(kafkaConfig(kafka)).admin();
  try {
    await admin.connect();
    const existing = await admin.listTopics();
    await admin.createTopics({
      // kafkajs's own wait fails on Kafka 4.
      waitForLeaders: false,
      topics: names
        .filter((name) => !existing.includes(name))
        .map((name) => ({
          topic: name,
          numPartitions,
          configEntries: [
            { name: 'cleanup.policy', value: 'delete' },
            { name: 'retention.ms', value: String(RETENTION_MS) },
            { name: 'retention.bytes', value: '-1' },
          ],
        })),
    });
    const made = await pRetry(() => admin.fetchTopicMetadata({ topics: [...names] }), {
      retries: 8,
      minTimeout: 100,
    });
    return new Map(made.topics.map(({ name, partitions }) => [name, partitions.length]));
  } finally {
    await admin.disconnect();
  }
}
