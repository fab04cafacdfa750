import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Lab, percentilesOf } from '@dibs/bench';
import { EVENT_TOPICS, type NameEvent } from '@dibs/contract';
import { readConfig } from '@dibs/settings';
import { execa } from 'execa';
import { Pool } from 'undici';
import { Backup } from './backup';
import { PROMISES, violationsIn } from './checker';
import { type Answer, Clients, type Send } from './clients';
import { type Call, groupBy, isUnknown, type PublishedEvent, type Span, succeeded } from './history';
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

export function sendTo(url: string, serviceKey: string, adminKey = serviceKey): Send {
  const pool = new Pool(url, { headersTimeout: 15_000, keepAliveTimeout: 1000, keepAliveMaxTimeout: 1000 });
  return async ({ method, path, body, key }) => {
    const headers = {
      authorization: `Bearer ${path.startsWith('/v1/admin/') ? adminKey : serviceKey}`,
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
  readonly outages: Span[] = [];
  private backup: Backup | undefined;
  private readonly prefix = `c${randomInt(1e6)}`;

  constructor(
    readonly lab: Lab,
    readonly seed: number,
    { from }: Options,
  ) {
    this.random = seeded(seed);
    this.clients = new Clients(
      sendTo(lab.setting('DIBS_URL'), lab.setting('DIBS_SERVICE_KEY'), lab.setting('DIBS_ADMIN_KEY')),
      seeded(seed + 1),
      this.prefix,
      from === undefined,
    );
  }

  /** The verdict restores it, and judges what it holds as look-ups that were made while it was taken. */
  async takeBackup(): Promise<void> {
    this.backup = await Backup.take(this.lab, this.clients);
  }

  /** Sets the exit code if a promise was broken. */
  async verdict(): Promise<object> {
    await this.clients.stop();
    await this.lab.healthy();
    await sleep(2000);
    const { calls } = this.clients;
    const restored = (await this.backup?.lookUps()) ?? [];
    const violations = violationsIn({
      calls: [...calls, ...restored],
      events: await this.events(),
      outages: this.outages,
    });
    if (violations.length > 0) process.exitCode = 1;
    return {
      seed: this.seed,
      calls: calls.length,
      writes: calls.filter(({ key }) => key).length,
      succeeded: Object.fromEntries(
        Array.from(
          groupBy(calls.filter(succeeded), ({ kind }) => kind),
          ([kind = '', all]) => [kind, all.length],
        ),
      ),
      namesJudgedInBackup: restored.length,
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
    const { brokers, sasl } = readConfig(['kafka'], this.lab.stack.environment).kafka;
    const security = Object.entries(
      sasl
        ? {
            'security.protocol': 'SASL_SSL',
            'ssl.ca.location': this.lab.setting('NODE_EXTRA_CA_CERTS'),
            'sasl.mechanism': 'PLAIN',
            'sasl.username': sasl.username,
            'sasl.password': sasl.password,
          }
        : {},
    ).flatMap((setting) => ['-X', setting.join('=')]);
    for (const topic of EVENT_TOPICS) {
      const options = ['-C', '-b', brokers.join(), ...security, '-t', topic, '-e', '-q'];
      for await (const line of execa('kcat', options, { buffer: false, timeout: 120_000 })) {
        const { id, type, data } = JSON.parse(line) as NameEvent;
        events.push({ id, type, username: data.username ?? '', owner: data.ownerId ?? '' });
      }
    }
    return events;
  }
}
