import { EVENT_TOPICS } from '@dibs/contract';
import { eventOf, type Row } from '@dibs/registry';
import type { Runtime } from '@dibs/runtime';
import { ClientKafka } from '@nestjs/microservices';
import { Counter } from 'prom-client';
import { lastValueFrom } from 'rxjs';
import type { LogRecord } from './batch';
import type { LogAddress } from './change-log';
import type { Sink } from './durable-reader';
import { kafkaConfig } from './kafka';
import { deadLetterTopic, eventTopic } from './topics';

/** Keeps a request well under a broker's default limit of 1 MB. */
const EVENTS_PER_SEND = 250;

/** Publishes the public events. An unreadable record goes, unchanged, to the dead-letter topic. */
export class EventSink implements Sink {
  readonly name = 'events';
  private readonly client: ClientKafka;
  private readonly published: Counter<'topic'>;
  /** Numbers the connections, so that several sends that fail together close only their own. */
  private connection = 0;

  constructor(
    private readonly runtime: Runtime,
    private readonly address: LogAddress,
  ) {
    this.client = new ClientKafka({
      client: kafkaConfig(address),
      producerOnlyMode: true,
      // The reader repeats a failed send, over a new connection.
      producer: { allowAutoTopicCreation: false, retry: { retries: 0 } },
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
      while (messages.length > 0)
        await this.send(eventTopic(this.address, topic), messages.splice(0, EVENTS_PER_SEND));
    }
  }

  async setAside(records: readonly LogRecord[], topic: string): Promise<void> {
    for (const { offset, value } of records) {
      await this.send(deadLetterTopic(this.address.namespace), [{ key: `${topic}@${offset}`, value }]);
      this.runtime.log.error({ topic, offset }, 'an unreadable record went to the dead-letter topic');
    }
  }

  private async send(topic: string, messages: object[]): Promise<void> {
    const { connection } = this;
    try {
      await lastValueFrom(this.client.emitBatch(topic, { messages }));
    } catch (error) {
      // After a timeout, kafkajs would go on sending to a dead leader for five minutes.
      if (connection === this.connection) {
        this.connection++;
        await this.client.close();
      }
      throw error;
    }
    this.published.inc({ topic }, messages.length);
  }
}
