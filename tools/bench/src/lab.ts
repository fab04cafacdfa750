import { existsSync, mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DibsAdmin } from '@dibs/client';
import { createLog, Runtime } from '@dibs/runtime';
import { CLI, DEFAULT_FIRST_PORT, program, ROOT, Stack, untilHealthy, type UpOptions } from '@dibs/stack';
import { BUDGETS, type Cluster, joinCluster } from '@dibs/store';
import { launch, type Running, temporaryFolder, untilReady } from '@dibs/testing';
import pWaitFor from 'p-wait-for';

export type Service = Running & { url: string };

/** A stack to measure, and what one benchmark starts beside it. */
export class Lab {
  /** A reader of the logs that the running release does not have, and that `healthy` does not wait for. */
  idleReader: string | undefined;
  readonly runtime = new Runtime(createLog('bench', 'silent'));
  readonly folder = temporaryFolder();
  readonly client: DibsAdmin;
  /** Of each run of wrk, and how many rounds count. */
  readonly seconds: number;
  readonly rounds: number;

  constructor(
    readonly stack: Stack,
    readonly quick: boolean,
    rounds = quick ? 0 : 9,
  ) {
    this.client = new DibsAdmin(this.setting('DIBS_URL'), this.setting('DIBS_ADMIN_KEY'));
    [this.seconds, this.rounds] = [quick ? 1 : 2, rounds];
    this.runtime.onStop(this.folder.remove);
  }

  setting(name: string): string {
    return this.stack.environment[name] ?? '';
  }

  join(): Promise<Cluster> {
    return joinCluster(this.runtime, this.setting('DIBS_SHARD_URLS').split(','), BUDGETS.background);
  }

  healthy(): Promise<void> {
    return untilHealthy(this.stack.environment, this.idleReader);
  }

  /** One more service, on the stack's own Node. */
  serve(args: string[], env: Record<string, string> = {}): Promise<Service> {
    return this.start(CLI, ['serve', ...args], env);
  }

  embedded(env: Record<string, string>): Promise<Service> {
    return this.start(CLI, ['start', '--data', mkdtempSync(join(this.folder.path, 'embedded-'))], env);
  }

  /** The peer has a database of its own in the cache's Redis. */
  get peerRedisUrl(): string {
    return `${this.setting('DIBS_REDIS_URL')}/1`;
  }

  baseline(): Promise<Service> {
    return this.start(join(ROOT, 'build/baseline.js'), [], { DIBS_REDIS_URL: this.peerRedisUrl });
  }

  /** Runs a service of the stack with these settings until the benchmark ends. */
  async restart(part: string, env: Record<string, string>): Promise<void> {
    await this.without(part);
    this.runtime.onStop(() => this.stack.kill(part));
    await this.stack.start(part, env);
    await this.healthy();
  }

  /** Keeps a part of the stack stopped until the benchmark ends. */
  async without(part: string): Promise<void> {
    await this.stack.kill(part);
    this.runtime.onStop(() => this.stack.start(part));
  }

  async rebuild(full: boolean): Promise<void> {
    const { version } = await this.client.finishedRebuild(await this.client.rebuildSnapshot(full));
    if (!full) return;
    const isLoaded = async (): Promise<boolean> =>
      (await metric(this.setting('DIBS_CHECK_URL'), 'dibs_snapshot_version')) >= version;
    await pWaitFor(isLoaded, { interval: 250, timeout: 120_000 });
  }

  private start(script: string, args: string[], env: Record<string, string>): Promise<Service> {
    const running = launch(
      script,
      args,
      { ...this.stack.environment, DIBS_PORT: '0', ...env },
      program('node'),
    );
    this.runtime.onStop(() => running.stop());
    return untilReady(running, 600_000);
  }
}

export async function metric(url: string, series: string): Promise<number> {
  const lines = (await (await fetch(`${url}/metrics`)).text()).split('\n');
  return Number(lines.find((line) => line.startsWith(`${series} `))?.slice(series.length) ?? 0);
}

/** A process's resident memory now, or at its highest. Linux only, and NaN once it has ended. */
export function memoryMb({ pid }: { pid: number }, which: 'VmRSS' | 'VmHWM'): number {
  const status = existsSync(`/proc/${pid}`) ? readFileSync(`/proc/${pid}/status`, 'utf8') : '';
  return Math.round((Number(new RegExp(`${which}:\\s*(\\d+)`).exec(status)?.[1]) * 1024) / 1e6);
}

/** Runs `work` on the running stack of this name, or else on an empty one of its own. */
export async function onStack<T>(
  name: string | undefined,
  work: (stack: Stack) => Promise<T>,
  options: UpOptions = {},
): Promise<T> {
  if (name) return work(new Stack(name));
  const stack = new Stack('bench');
  const wipe = (): Promise<void> => stack.down({ wipe: true });
  process.once('SIGINT', () => void wipe().finally(() => process.exit(1)));
  await wipe();
  try {
    await stack.up({ port: DEFAULT_FIRST_PORT + 200, ...options });
    return await work(stack);
  } finally {
    await wipe();
  }
}
