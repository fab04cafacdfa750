// A downstream service. It knows only the public events, and prints each change to its directory as a JSON line.
import 'reflect-metadata';
import { Controller, Inject, Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { EventPattern, type MicroserviceOptions, Payload, Transport } from '@nestjs/microservices';
import { Directory, type NameEvent } from './directory';

@Controller()
class NameEvents {
  constructor(@Inject(Directory) private readonly directory: Directory) {}

  @EventPattern(
    ['registered', 'renamed', 'released', 'transferred', 'erased'].map(
      (what) => `${process.env.DIBS_EVENT_TOPIC_PREFIX ?? ''}username.${what}`,
    ),
  )
  onEvent(@Payload() event: NameEvent): void {
    for (const entry of this.directory.apply(event)) console.log(JSON.stringify(entry));
  }
}

@Module({ controllers: [NameEvents], providers: [Directory] })
class Consumer {}

const brokers = process.env.DIBS_KAFKA_BROKERS?.split(',');
if (!brokers) {
  console.error('DIBS_KAFKA_BROKERS is not set');
  process.exit(1);
}

const app = await NestFactory.createMicroservice<MicroserviceOptions>(Consumer, {
  transport: Transport.KAFKA,
  logger: ['error'],
  options: {
    client: { clientId: 'directory', brokers },
    // The directory is in memory, so each run is a new group that reads from the beginning.
    consumer: { groupId: `directory-${crypto.randomUUID()}`, maxWaitTimeInMs: 500 },
    subscribe: { fromBeginning: true },
  },
});
app.enableShutdownHooks();
await app.listen();
