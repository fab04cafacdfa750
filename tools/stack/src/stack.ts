import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '@dibs/runtime';
import { execa } from 'execa';
import pRetry, { AbortError } from 'p-retry';
import { makeCertificate } from './certificate';
import { Daemon } from './daemon';
import { untilHealthy } from './healthy';
import {
  DEFAULT_FIRST_PORT,
  environmentOf,
  type Layout,
  MYSQL_SERVERS_MAX,
  shardUrl,
  STACK_HOME,
} from './layout';
import { accepts, type Part } from './part';
import { CLI, serversOf, servicesOf } from './parts';
import { installPrograms, program } from './programs';

const START_WAIT_MS = 120_000;
const DEFAULT_SHARDS = 2;

export interface UpOptions {
  readonly shards?: number;
  readonly port?: number;
  readonly cli?: string | undefined;
  /** Three brokers that compress, exactly-once Connect, Redis replicas, and TLS and passwords on every server. */
  readonly hardened?: boolean;
}

/** The whole cluster as local processes. Each part keeps its data, log and process id in a folder of its name. */
export class Stack {
  private readonly folder: string;
  private readonly layoutFile: string;

  constructor(name = 'local') {
    if (!/^[\w-]+$/.test(name) || name === 'programs') throw new Error(`"${name}" cannot name a stack`);
    this.folder = join(STACK_HOME, name);
    this.layoutFile = join(this.folder, 'layout.json');
  }

  get environment(): Record<string, string> {
    return environmentOf(this.layout);
  }

  async up({ shards, port, cli, hardened }: UpOptions = {}): Promise<void> {
    await installPrograms();
    if (!existsSync(this.layoutFile)) {
      const tls = hardened ? join(this.folder, 'tls') : undefined;
      this.layout = { ...newLayout(shards ?? DEFAULT_SHARDS, port ?? DEFAULT_FIRST_PORT), cli, tls };
      if (tls) await makeCertificate(tls);
    }
    const { layout } = this;
    if ((shards ?? layout.shards) !== layout.shards || (port ?? layout.firstPort) !== layout.firstPort) {
      throw new Error(
        `this stack has ${layout.shards} shards and begins at port ${layout.firstPort}; "down --wipe" it first`,
      );
    }
    if (hardened && !layout.tls) throw new Error('this stack is not hardened; "down --wipe" it first');
    await this.startAll(serversOf(layout));
    await execa(program('node'), [layout.cli ?? CLI, 'init'], { env: this.environment });
    await this.startAll(servicesOf(layout));
    await untilHealthy(this.environment);
  }

  async down({ wipe = false } = {}): Promise<void> {
    if (!existsSync(this.layoutFile)) return;
    // In reverse, so that no part waits for one that has gone.
    for (const part of this.parts.reverse()) await this.daemon(part).end(wipe ? 'SIGKILL' : 'SIGTERM');
    if (wipe) rmSync(this.folder, { recursive: true, force: true });
  }

  /** From now on, a service that starts is of this checkout. */
  useOwnRelease(): void {
    this.layout = { ...this.layout, cli: undefined };
  }

  /** Starts one more empty MySQL server, and returns its URL. */
  async addShard(): Promise<string> {
    const index = this.layout.mysqlServers;
    if (index >= MYSQL_SERVERS_MAX) throw new Error(`a stack has at most ${MYSQL_SERVERS_MAX} MySQL servers`);
    this.layout = { ...this.layout, mysqlServers: index + 1 };
    await this.start(`mysql-${index}`);
    return shardUrl(this.layout, index);
  }

  async start(name: string, env: Record<string, string> = {}): Promise<void> {
    const part = this.part(name);
    const daemon = this.daemon(part);
    if (daemon.pid) {
      daemon.signal('SIGCONT');
    } else {
      if (
        await accepts(part.port).then(
          () => true,
          () => false,
        )
      )
        throw new Error(`${name} needs port ${part.port}, which is in use`);
      mkdirSync(join(this.folder, name), { recursive: true });
      const launch = await part.prepare(join(this.folder, name));
      await daemon.launch({ ...launch, env: { ...launch.env, ...env } });
    }
    const probe = (): Promise<unknown> =>
      daemon.pid ? part.probe() : Promise.reject(new AbortError('it exited'));
    await pRetry(probe, { retries: Infinity, factor: 1, minTimeout: 200, maxRetryTime: START_WAIT_MS }).catch(
      (cause: unknown) => {
        const lastLines = readFileSync(daemon.logFile, 'utf8').split('\n').slice(-10).join('\n');
        throw new Error(
          `${name} did not start (${messageOf(cause)}). The end of ${daemon.logFile}:\n${lastLines}`,
          { cause },
        );
      },
    );
  }

  /** Where the server's root user signs in, without a password. */
  mysqlSocket(index: number): string {
    return this.pathOf(`mysql-${index}`, 'data/mysql.sock');
  }

  pathOf(name: string, file: string): string {
    return join(this.folder, name, file);
  }

  pidOf(name: string): number {
    return this.running(name).pid ?? 0;
  }

  stop(name: string): Promise<void> {
    return this.daemon(this.part(name)).end('SIGTERM');
  }

  kill(name: string): Promise<void> {
    return this.daemon(this.part(name)).end('SIGKILL');
  }

  pause(name: string): void {
    this.running(name).signal('SIGSTOP');
  }

  resume(name: string): void {
    this.running(name).signal('SIGCONT');
  }

  private async startAll(parts: readonly Part[]): Promise<void> {
    // Every start has ended before a failure is reported, so that "down" finds them all.
    for (const result of await Promise.allSettled(parts.map(({ name }) => this.start(name)))) {
      if (result.status === 'rejected') throw result.reason;
    }
  }

  private get layout(): Layout {
    if (!existsSync(this.layoutFile)) throw new Error('there is no stack yet; run "npm run stack -- up"');
    return JSON.parse(readFileSync(this.layoutFile, 'utf8')) as Layout;
  }

  private set layout(layout: Layout) {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    writeFileSync(this.layoutFile, JSON.stringify(layout));
  }

  get parts(): Part[] {
    return [...serversOf(this.layout), ...servicesOf(this.layout)];
  }

  private part(name: string): Part {
    const { parts } = this;
    const part = parts.find((one) => one.name === name);
    if (!part)
      throw new Error(`there is no part "${name}"; there are ${parts.map((one) => one.name).join(', ')}`);
    return part;
  }

  private running(name: string): Daemon {
    const daemon = this.daemon(this.part(name));
    if (!daemon.pid) throw new Error(`${name} is not running`);
    return daemon;
  }

  private daemon({ name }: Part): Daemon {
    return new Daemon(join(this.folder, name));
  }
}

export function newLayout(shards: number, firstPort: number): Layout {
  const key = (): string => randomBytes(24).toString('hex');
  return { firstPort, shards, mysqlServers: shards, serviceKey: key(), adminKey: key() };
}
