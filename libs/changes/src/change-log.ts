import type { Cluster, ClusterShard, Position, TopicNames } from '@dibs/store';
import type { Cluster as Brokers } from 'kafkajs';
import { advance, type Batch, type LogRecord } from './batch';
import { brokerConnections, type KafkaOptions } from './kafka';
import { logTopic } from './topics';

const FETCH_BYTES = 256 * 1024;
const FETCH_WAIT_MS = 300;
const READ_UNCOMMITTED = 0;

/** Where one registry's change logs are. */
export interface LogAddress extends KafkaOptions, TopicNames {
  readonly registryId: string;
}

interface Fetched {
  responses: {
    partitions: { messages: { offset: string; value: Buffer | null; isControlRecord: boolean }[] }[];
  }[];
}

/** One connection to one shard's change log. It keeps no position: read it through a `Follower`. */
export class ChangeLog {
  readonly topic: string;
  private connections: Brokers | undefined;

  constructor(
    private readonly address: LogAddress,
    shard: number,
  ) {
    this.topic = logTopic(address.namespace, shard);
  }

  /** The next records, or none after a short wait. A position that the log no longer has reads as a hole. */
  async read(from: Position): Promise<Batch> {
    const records = await this.use((kafka) =>
      this.fetch(kafka, from.offset).catch(async (error: unknown) => {
        if ((error as Error).name !== 'KafkaJSOffsetOutOfRange') throw error;
        return this.fetch(kafka, await this.edge(kafka, 'start'));
      }),
    );
    return advance(from, records, this.address.registryId);
  }

  /** The offset that the next record will get. */
  end(): Promise<number> {
    return this.use((kafka) => this.edge(kafka, 'end'));
  }

  async close(): Promise<void> {
    const { connections } = this;
    this.connections = undefined;
    await connections?.disconnect();
  }

  private async fetch(kafka: Brokers, offset: number): Promise<LogRecord[]> {
    const [nodeId = ''] = Object.keys(kafka.findLeaderForPartitions(this.topic, [0]));
    const broker = await kafka.findBroker({ nodeId });
    const { responses } = (await broker.fetch({
      maxWaitTime: FETCH_WAIT_MS,
      isolationLevel: READ_UNCOMMITTED,
      topics: [
        {
          topic: this.topic,
          partitions: [{ partition: 0, fetchOffset: String(offset), maxBytes: FETCH_BYTES }],
        },
      ],
    })) as Fetched;
    // A broker sends whole batches, which may begin before the offset.
    return (responses[0]?.partitions[0]?.messages ?? [])
      .map(({ offset, value, isControlRecord }) => ({
        offset: Number(offset),
        value,
        isMarker: isControlRecord,
      }))
      .filter((record) => record.offset >= offset);
  }

  private async edge(kafka: Brokers, which: 'start' | 'end'): Promise<number> {
    const [found] = await kafka.fetchTopicsOffset([
      { topic: this.topic, partitions: [{ partition: 0 }], fromBeginning: which === 'start' },
    ]);
    return Number(found?.partitions[0]?.offset);
  }

  /** After any failure the next call connects afresh, and so finds the partition's new leader. */
  private async use<T>(work: (kafka: Brokers) => Promise<T>): Promise<T> {
    try {
      if (!this.connections) {
        this.connections = brokerConnections(this.address);
        await this.connections.connect();
        await this.connections.addTargetTopic(this.topic);
      }
      return await work(this.connections);
    } catch (error) {
      await this.close();
      throw error;
    }
  }
}

export type LogReader = Pick<ChangeLog, 'topic' | 'read' | 'end' | 'close'>;

/** A shard, as those who read its log need it. */
export type ShardLog = Pick<ClusterShard, 'number' | 'logStart'> & { openLog(): LogReader };

/** The shards that are in use now. */
export function shardLogsOf(cluster: Cluster, address: LogAddress): (ClusterShard & ShardLog)[] {
  return cluster.shards.map((shard) => ({ ...shard, openLog: () => new ChangeLog(address, shard.number) }));
}
