import { setTimeout as sleep } from 'node:timers/promises';
import { Counter, Gauge, Registry } from 'prom-client';
import type { Log } from './log';

const FAILURE_PAUSE_MS = 500;

/** What a running service shares among its parts: its log, its metrics and its end. */
export class Runtime {
  private readonly closers = new Set<() => unknown>();

  /** Asks whoever runs this service to stop it and begin it again, in the same process. */
  restart = (): void => undefined;

  constructor(
    readonly log: Log,
    readonly metrics = new Registry(),
  ) {}

  /** A part of the service that can stop earlier. It also stops with `other`, if that comes first. */
  child(other?: Runtime): Runtime {
    const child = new Runtime(this.log, this.metrics);
    for (const parent of [this, other]) parent?.onStop(() => child.stop());
    return child;
  }

  /** A metric that is read when Prometheus asks. While it cannot be read, it is NaN. */
  gauge(name: string, help: string, read: () => number | undefined | Promise<number>): void {
    new Gauge({
      name,
      help,
      registers: [this.metrics],
      async collect() {
        this.set((await Promise.resolve(read()).catch(() => undefined)) ?? NaN);
      },
    });
  }

  /** A count that its owner keeps, and that is read when Prometheus asks. */
  counter(name: string, help: string, read: () => number): void {
    new Counter({
      name,
      help,
      registers: [this.metrics],
      collect() {
        this.reset();
        this.inc(read());
      },
    });
  }

  /** Parts are closed in the reverse order of their start. */
  onStop(close: () => unknown): void {
    this.closers.add(close);
  }

  /**
   * Repeats `task`, `pauseMs` apart, until the service or the returned function stops it. A failure never
   * ends the loop; each outage is logged when it begins and when it ends.
   */
  every(pauseMs: number, name: string, task: (signal: AbortSignal) => Promise<unknown>): () => Promise<void> {
    const stopping = new AbortController();
    const finished = this.loop(pauseMs, name, task, stopping.signal);
    const stop = async (): Promise<void> => {
      stopping.abort();
      await finished;
      this.closers.delete(stop);
    };
    this.onStop(stop);
    return stop;
  }

  async stop(): Promise<void> {
    // A part that is closing may still start another.
    while (this.closers.size > 0) {
      for (const close of [...this.closers].reverse()) {
        this.closers.delete(close);
        try {
          await close();
        } catch (err) {
          this.log.warn({ err }, 'a part did not close cleanly');
        }
      }
    }
  }

  private async loop(
    pauseMs: number,
    name: string,
    task: (signal: AbortSignal) => Promise<unknown>,
    signal: AbortSignal,
  ): Promise<void> {
    let failing = false;
    while (!signal.aborted) {
      try {
        await task(signal);
        if (failing) this.log.info(`${name} works again`);
        failing = false;
      } catch (err) {
        if (!failing && err !== signal.reason) this.log.warn({ err }, `${name} failed, and will be retried`);
        failing = true;
      }
      await sleep(failing ? FAILURE_PAUSE_MS : pauseMs, undefined, { signal }).catch(() => undefined);
    }
  }
}
