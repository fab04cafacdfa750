import { once } from 'node:events';
import { type MessagePort, Worker } from 'node:worker_threads';
import type { CountsReading } from '@dibs/check';
import type { SharedSegment } from '@dibs/filter';
import type { NameId } from '@dibs/names';
import { type Runtime, SetupError } from '@dibs/runtime';
import type { Probes } from '@dibs/server';
import { type BirpcReturn, createBirpc } from 'birpc';

const ANSWER_WAIT_MS = 5000;

export interface ThreadData {
  readonly thread: number;
  readonly workers: number;
  readonly port: number;
  readonly segments: SharedSegment[];
}

/** What the main thread can ask of another. Each of those can ask it for the probes. */
export interface ThreadCalls {
  use(segment: SharedSegment): void;
  forget(ids: readonly NameId[]): void;
  counts(): Promise<CountsReading>;
  stop(): void;
}

/** Offers `own` functions to the thread at the other end of the port, and gives that thread's. */
export function link<Theirs extends object>(port: MessagePort | Worker, own: object): BirpcReturn<Theirs> {
  return createBirpc<Theirs>(
    { ...own },
    {
      post: (message) => port.postMessage(message),
      on: (receive) => port.on('message', receive),
      timeout: ANSWER_WAIT_MS,
    },
  );
}

/** The threads that serve checks besides the main one. If one fails, so does the process. */
export class Threads {
  ready = false;
  readonly links: BirpcReturn<ThreadCalls>[] = [];

  constructor(
    private readonly runtime: Runtime,
    private readonly count: number,
  ) {
    const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
    if (count > 0 && (major < 22 || (major === 22 && minor < 12))) {
      throw new SetupError(
        `--workers needs Node 22.12 or later, whose threads can share a port; this is ${process.versions.node}`,
      );
    }
  }

  /** Returns when they all listen. */
  async start(data: Omit<ThreadData, 'thread'>, probes: Probes): Promise<void> {
    const listening = Array.from({ length: this.count }, (_, at) => {
      const worker = new Worker(new URL('check-thread.js', import.meta.url), {
        workerData: { ...data, thread: at + 1 },
      });
      const exit = new Promise((resolve) => worker.once('exit', resolve));
      const calls = link<ThreadCalls>(worker, probes);
      this.links.push(calls);
      this.runtime.onStop(() => {
        this.ready = false;
        return Promise.all([calls.stop.asEvent(), exit]);
      });
      return once(worker, 'message');
    });
    await Promise.all(listening);
    this.ready = true;
  }
}
