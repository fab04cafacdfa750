import { EVENT_TOPICS } from '@dibs/contract';
import { eventOf, type Row } from '@dibs/registry';
import type { Runtime } from '@dibs/runtime';
import { ClientKafka } from '@nestjs/microservices';
import { Counter } from 'prom-client';
import { lastValueFrom } from 'rxjs';
import type { LogRecord } from './batch';
import { deadLetterTopic, type LogAddress } from './change-log';
import type { Sink } from './durable-reader';
import { createTopics, kafkaConfig, type KafkaOptions } from './kafka';

/** Keeps a request well under a broker's default limit of 1 MB. */
const EVENTS_PER_SEND = 250;
const PARTITIONS = 6;

export async function createEventTopics(kafka: KafkaOptions): Promise<void> {
  await createTopics(kafka, EVENT_TOPICS, PARTITIONS);
}

/** Publishes the public events. An unreadable record goes, unchanged, to the dead-letter topic. */
export class EventSink implements Sink {
  readonly name = 'events';
  private readonly client: ClientKafka;
  private readonly published: Counter<'topic'>;

  constructor(
    private readonly runtime: Runtime,
    private readonly address: LogAddress,
  ) {
    this.client = new ClientKafka({
      client: kafkaConfig(address),
      producerOnlyMode: true,
      producer: { allowAutoTopicCreation: false },
      send: { acks: -1 },
    });
    runtime.onStop(() => this.client.close());
    this.published = new Counter({
      name: 'dibs_published_total',
      help: 'Events and dead letters published, by topic.',
      labelNames: ['topic'],
      registers: [runtime.metrics],
    });
  }

  async write(rows: readonly Row[]): Promise<void> {
    const events = rows.flatMap((row) => eventOf(row, this.address.registryId) ?? []);
    const headers = { 'content-type': 'application/cloudevents+json; charset=UTF-8' };
    for (const topic of EVENT_TOPICS) {
      const messages = events
        .filter(({ type }) => type === topic)
        .map((value) => ({ key: value.subject, value, headers }));
      while (messages.length > 0) await this.send(topic, messages.splice(0, EVENTS_PER_SEND));
    }
  }

  async setAside(records: readonly LogRecord[], topic: string): Promise<void> {
    for (const { offset, value } of records) {
      await this.send(deadLetterTopic(this.address.namespace), [{ key: `${topic}@${offset}`, value }]);
      this.runtime.log.error({ topic, offset }, 'an unreadable record went to the dead-letter topic');
    }
  }

  private async send(topic: string, messages: object[]): Promise<void> {
    await lastValueFrom(this.client.emitBatch(topic, { messages }));
    this.published.inc({ topic }, messages.length);
  }
}
