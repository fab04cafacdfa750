import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Lab, percentilesOf } from '@dibs/bench';
import { EVENT_TOPICS, type NameEvent } from '@dibs/contract';
import { execa } from 'execa';
import { Pool } from 'undici';
import { PROMISES, violationsIn } from './checker';
import { type Answer, Clients, type Send } from './clients';
import { type Call, isUnknown, type PublishedEvent } from './history';
import { seeded } from './seeded';

export interface Options {
  readonly calls?: number;
  readonly rows?: number;
  readonly only?: string;
  readonly from?: string;
}

export function latencyOf(calls: readonly Call[]): object {
  return percentilesOf(calls.map(({ start, end }) => end - start));
}

export function sendTo(url: string, serviceKey: string): Send {
  const pool = new Pool(url, { headersTimeout: 15_000, keepAliveTimeout: 1000, keepAliveMaxTimeout: 1000 });
  return async ({ method, path, body, key }) => {
    const headers = {
      authorization: `Bearer ${serviceKey}`,
      'content-type': 'application/json',
      'idempotency-key': key,
    };
    const answer = await pool.request({ method, path, headers, body: body && JSON.stringify(body) });
    const text = await answer.body.text();
    return { status: answer.statusCode, body: text ? (JSON.parse(text) as Answer['body']) : undefined };
  };
}

/** Rival clients at work through the gateway, and the verdict on what they saw. */
export class Trial {
  readonly clients: Clients;
  /** For the schedule. The clients draw from another, since their order is not ours to fix. */
  readonly random: () => number;
  private readonly prefix = `c${randomInt(1e6)}`;

  constructor(
    readonly lab: Lab,
    readonly seed: number,
  ) {
    this.random = seeded(seed);
    this.clients = new Clients(
      sendTo(lab.setting('DIBS_URL'), lab.setting('DIBS_SERVICE_KEY')),
      seeded(seed + 1),
      this.prefix,
    );
  }

  /** Sets the exit code if a promise was broken. */
  async verdict(): Promise<object> {
    await this.clients.stop();
    await this.lab.healthy();
    await sleep(2000);
    const { calls } = this.clients;
    const violations = violationsIn({
      calls,
      events: (await this.events()).filter(({ username }) => username.startsWith(this.prefix)),
    });
    if (violations.length > 0) process.exitCode = 1;
    return {
      seed: this.seed,
      calls: calls.length,
      writes: calls.filter(({ key }) => key).length,
      unanswered: calls.filter(isUnknown).length,
      violations: Object.fromEntries(
        PROMISES.map((promise) => [promise, violations.filter((one) => one.promise === promise).length]),
      ),
      examples: violations.slice(0, 5).map((one) => ({
        ...one,
        writes: calls.filter(({ key, name, from }) => key && [name, from].includes(one.call.name)),
      })),
    };
  }

  /** Read by a client that shares no code with dibs. */
  async events(): Promise<PublishedEvent[]> {
    const events: PublishedEvent[] = [];
    for (const topic of EVENT_TOPICS) {
      for await (const line of execa(
        'kcat',
        ['-C', '-b', this.lab.setting('DIBS_KAFKA_BROKERS'), '-t', topic, '-e', '-q'],
        { buffer: false, timeout: 120_000 },
      )) {
        const { id, type, data } = JSON.parse(line) as NameEvent;
        events.push({ id, type, username: data.username ?? '', owner: data.ownerId ?? '' });
      }
    }
    return events;
  }
}
