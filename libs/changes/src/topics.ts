// kafkajs's admin client asks about every topic, and fails if any partition is offline, even another team's.
// So these ask one broker, about dibs's topics alone. Under KRaft any broker passes a request on to the controller.
import { EVENT_TOPICS, type EventTopic } from '@dibs/contract';
import { messageOf, SetupError } from '@dibs/runtime';
import type { TopicNames } from '@dibs/store';
import type { Broker, ITopicConfig } from 'kafkajs';
import pRetry from 'p-retry';
import { brokerConnections, type KafkaOptions } from './kafka';

const RETENTION_MS = 7 * 24 * 3600 * 1000;
const EVENT_PARTITIONS = 6;

type AdminBroker = Broker & {
  createTopics(request: { topics: ITopicConfig[]; validateOnly: boolean }): Promise<unknown>;
};

export function logTopic(namespace: string, shard: number): string {
  return `${namespace}.changes.${shard}`;
}

export function deadLetterTopic(namespace: string): string {
  return `${namespace}.dead-letters`;
}

export function eventTopic({ eventTopicPrefix }: TopicNames, type: EventTopic): string {
  return eventTopicPrefix + type;
}

/** Makes those that are missing, with the brokers' default replication, and names them. A dry run only says whether it could. */
export async function createTopics(
  kafka: KafkaOptions & TopicNames,
  shards: readonly number[],
  { dryRun = false } = {},
): Promise<string[]> {
  const logs = shards.map((shard) => logTopic(kafka.namespace, shard));
  const events = EVENT_TOPICS.map((type) => eventTopic(kafka, type));
  const attempt = async (broker: AdminBroker): Promise<string[]> => {
    const missing: ITopicConfig[] = [];
    for (const topic of [...logs, deadLetterTopic(kafka.namespace), ...events]) {
      const partitions = await partitionsOf(broker, topic);
      if (partitions === 0) missing.push(configOf(topic, events.includes(topic) ? EVENT_PARTITIONS : 1));
      if (partitions > 1 && logs.includes(topic))
        throw new SetupError(`topic ${topic} must have one partition, or its heartbeats vouch for nothing`);
    }
    if (missing.length === 0) return [];
    await broker.createTopics({ topics: missing, validateOnly: dryRun }).catch(explainRefusal);
    const topics = missing.map(({ topic }) => topic);
    if (!dryRun) await pRetry(() => broker.metadata(topics), { retries: 8, minTimeout: 100 });
    return topics;
  };
  // Each try may go to another broker.
  return pRetry(() => withBroker(kafka, attempt), {
    retries: 3 * (kafka.brokers.length - 1),
    minTimeout: 0,
    shouldRetry: (error) => !(error instanceof SetupError),
  });
}

async function withBroker<T>(kafka: KafkaOptions, work: (broker: AdminBroker) => Promise<T>): Promise<T> {
  const connections = brokerConnections(kafka);
  try {
    await connections.connect();
    return await work(
      (connections as unknown as { brokerPool: { seedBroker: AdminBroker } }).brokerPool.seedBroker,
    );
  } finally {
    await connections.disconnect();
  }
}

async function partitionsOf(broker: Broker, topic: string): Promise<number> {
  try {
    return (await broker.metadata([topic])).topicMetadata[0]?.partitionMetadata.length ?? 0;
  } catch (cause) {
    if ((cause as { type?: string }).type === 'UNKNOWN_TOPIC_OR_PARTITION') return 0;
    throw new Error(`topic ${topic}: ${messageOf(cause)}`, { cause });
  }
}

function explainRefusal(cause: Error & { errors?: (Error & { topic: string; type: string })[] }): void {
  if (!cause.errors) throw cause;
  // Another init may have been faster.
  const refusal = cause.errors.find(({ type }) => type !== 'TOPIC_ALREADY_EXISTS');
  if (refusal) throw new Error(`topic ${refusal.topic} cannot be made: ${refusal.message}`, { cause });
}

function configOf(topic: string, numPartitions: number): ITopicConfig {
  return {
    topic,
    numPartitions,
    configEntries: [
      { name: 'cleanup.policy', value: 'delete' },
      { name: 'retention.ms', value: String(RETENTION_MS) },
      { name: 'retention.bytes', value: '-1' },
    ],
  };
}
