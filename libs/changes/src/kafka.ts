import { randomInt } from 'node:crypto';
import { createRequire } from 'node:module';
import kafkajs, { type Cluster, type KafkaConfig, type SASLOptions } from 'kafkajs';
import { CODECS } from './codecs';

const { CompressionCodecs, Kafka, logLevel, PartitionAssigners } = kafkajs;
Object.assign(CompressionCodecs, CODECS);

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
  let next = randomInt(brokers.length);
  return {
    ssl,
    sasl,
    clientId: 'dibs',
    // Each in turn, across connections too: kafkajs would always begin with the first, even a frozen one.
    brokers: () => [brokers[next++ % brokers.length] ?? ''],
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
    // A change in a transaction that Connect aborts was committed on its shard all the same.
    readUncommitted: true,
    partitionAssigners: [
      (context) => {
        connections = context.cluster;
        return PartitionAssigners.roundRobin(context);
      },
    ],
  });
  return connections;
}
