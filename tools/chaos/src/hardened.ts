// Faults that only a hardened stack can have.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Lab } from '@dibs/bench';
import { kafkaConfig } from '@dibs/changes';
import { readConfig } from '@dibs/settings';
import { dibs, eventually, failOver } from '@dibs/testing';
import { Redis } from 'ioredis';
import kafkajs from 'kafkajs';
import { type Fault, outage } from './faults';

/** Longer than a broker's session, so that its partitions have moved. */
const NOTICED_MS = 12_000;

const trustOf = (lab: Lab): { ca: Buffer } => ({ ca: readFileSync(lab.setting('NODE_EXTRA_CA_CERTS')) });

async function withAdmin<T>(lab: Lab, work: (admin: kafkajs.Admin) => Promise<T>): Promise<T> {
  const config = kafkaConfig(readConfig(['kafka'], lab.stack.environment).kafka);
  const admin = new kafkajs.Kafka({ ...config, ssl: trustOf(lab) }).admin();
  await admin.connect();
  return work(admin).finally(() => admin.disconnect());
}

/** Chooses a broker, and gives its node id. */
type Choice = (admin: kafkajs.Admin, lab: Lab) => Promise<number>;

async function partitionsOf(admin: kafkajs.Admin, topic: string): Promise<kafkajs.PartitionMetadata[]> {
  return (await admin.fetchTopicMetadata({ topics: [topic] })).topics[0]?.partitions ?? [];
}

function leaderOf(topic: string): Choice {
  return async (admin) => (await partitionsOf(admin, topic))[0]?.leader ?? 1;
}

/** The worst broker to lose: Connect stops its tasks, and must start them while the brokers look for their controller. */
async function controllerAsCoordinator(admin: kafkajs.Admin, lab: Lab): Promise<number> {
  // Brokers tell clients of a random controller.
  const quorum = readFileSync(lab.stack.pathOf('kafka', 'data/__cluster_metadata-0/quorum-state'), 'utf8');
  const { leaderId } = JSON.parse(quorum) as { leaderId: number };
  const topic = '__consumer_offsets';
  const partitions = await partitionsOf(admin, topic);
  const all = [...new Set([leaderId, ...partitions.flatMap(({ replicas }) => replicas)])];
  // The only replica leads, and goes on leading when the others are back.
  for (const replicas of [[leaderId], all]) {
    const partitionAssignment = partitions.map(({ partitionId }) => ({ partition: partitionId, replicas }));
    await admin.alterPartitionReassignments({ topics: [{ topic, partitionAssignment }] });
    await eventually(async () => {
      const now = await partitionsOf(admin, topic);
      if (now.some(({ leader, isr }) => leader !== leaderId || isr.length !== replicas.length))
        throw new Error(`${topic} has not moved`);
    });
  }
  await sleep(NOTICED_MS);
  await lab.healthy();
  return leaderId;
}

/** The cluster must heal while the broker is still away. A topic of somebody else's is offline meanwhile. */
function withoutBroker(how: 'kill' | 'pause', choose: Choice): Fault {
  return async (lab) => {
    const broker = await withAdmin(lab, async (admin) => {
      const node = await choose(admin, lab);
      const replicaAssignment = [{ partition: 0, replicas: [node] }];
      await admin.createTopics({
        waitForLeaders: false,
        topics: [{ topic: `unrelated-${Date.now()}`, replicaAssignment }],
      });
      return node === 1 ? 'kafka' : `kafka-${node - 1}`;
    });
    await lab.stack[how](broker);
    try {
      await sleep(NOTICED_MS);
      const began = performance.now();
      await lab.healthy();
      console.error(
        `healthy without ${broker} after ${Math.round((NOTICED_MS + performance.now() - began) / 1000)} s`,
      );
      if (how === 'pause') return;
      const { exitCode, stderr } = await dibs(['init'], lab.stack.environment);
      if (exitCode !== 0) throw new Error(`dibs init: ${stderr}`);
    } finally {
      await lab.stack.start(broker);
      await sleep(NOTICED_MS);
    }
  };
}

/** There and back, so that each part ends at its own address. */
function redisFailover(part: string, variable: string, proof: (lab: Lab) => Promise<unknown>): Fault {
  return async (lab) => {
    const { password } = new URL(lab.setting(variable));
    const connect = (name: string): Redis =>
      new Redis(lab.stack.parts.find((one) => one.name === name)?.port ?? 0, '127.0.0.1', {
        password,
        tls: trustOf(lab),
      });
    const [first, second] = [connect(part), connect(`${part}-replica`)];
    lab.runtime.onStop(() => [first, second].forEach((redis) => redis.disconnect()));
    for (const [primary, replica] of [
      [first, second],
      [second, first],
    ] as const) {
      await failOver(primary, replica);
      await sleep(5000);
      await lab.healthy();
      await proof(lab);
    }
  };
}

async function cacheAnswers(lab: Lab): Promise<void> {
  const name = `cached_${Date.now()}`;
  await lab.client.register(name, name);
  await sleep(2000);
  const { redis } = (await lab.client.explain(name)).layers;
  if (redis !== 'occupied')
    throw new Error(`after the failover, the cache says "${redis ?? ''}" of a new name`);
}

export const HARDENED_FAULTS: Record<string, Fault> = {
  "kill a change log's leader": withoutBroker('kill', leaderOf('dibs.changes.0')),
  "pause an event topic's leader": withoutBroker('pause', leaderOf('username.registered')),
  "pause the controller, as Connect's coordinator": withoutBroker('pause', controllerAsCoordinator),
  'cache Redis fails over': redisFailover('redis', 'DIBS_REDIS_URL', cacheAnswers),
  'jobs Redis fails over': redisFailover('redis-jobs', 'DIBS_JOBS_REDIS_URL', (lab) => lab.rebuild(false)),
  'kill mysql-1': outage('kill', 'mysql-1'),
  'kill connect': outage('kill', 'connect'),
};
