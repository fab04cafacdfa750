import { once } from 'node:events';
import { type Processor, Queue, Worker, type WorkerOptions } from 'bullmq';
import { Redis } from 'ioredis';
import pTimeout from 'p-timeout';
import { messageOf } from '../errors';
import { AFTER_FAILOVER } from '../redis';
import type { Runtime } from '../runtime';

export interface JobsOptions {
  readonly url: string;
  readonly namespace: string;
}

const CALL_TIMEOUT_MS = 3000;
const CLOSE_TIMEOUT_MS = 3000;

/** BullMQ queues on the jobs Redis. Nothing here waits for that server to be up. */
export class Jobs {
  /** Begins every key. */
  readonly prefix: string;
  private readonly redis: Redis;
  private readonly firstAttempt: Promise<unknown>;

  constructor(
    private readonly runtime: Runtime,
    private readonly options: JobsOptions,
  ) {
    this.prefix = options.namespace;
    this.redis = this.connect({ enableOfflineQueue: false });
    this.firstAttempt = once(this.redis, 'ready').catch(() => undefined);
  }

  /** The connection, once its first attempt has ended. While Redis is away its commands fail at once. */
  async connected(): Promise<Redis> {
    await this.firstAttempt;
    return this.redis;
  }

  queue<Data>(name: string): Queue<Data> {
    const queue = new Queue<Data>(name, {
      connection: this.redis,
      prefix: this.prefix,
      skipVersionCheck: true,
    });
    // A failed call is reported by its caller.
    queue.on('error', () => undefined);
    return queue;
  }

  work<Data>(name: string, processor: Processor<Data>, options: Partial<WorkerOptions>): void {
    const connection = this.connect({ maxRetriesPerRequest: null });
    const worker = new Worker<Data>(name, processor, { ...options, connection, prefix: this.prefix });
    worker.on('error', (err) =>
      this.runtime.log.debug({ err, queue: name }, 'the worker lost its connection'),
    );
    worker.on('failed', (job, err) => {
      if (job?.attemptsMade === 1) this.runtime.log.warn({ err, queue: name, job: job.id }, 'a job failed');
    });
    // A job that is cut off is found stalled, and runs again.
    this.runtime.onStop(() => pTimeout(worker.close(), { milliseconds: CLOSE_TIMEOUT_MS, message: false }));
  }

  /** Bounds a call to a queue, which would otherwise wait for Redis for ever. */
  async within<T>(call: Promise<T>): Promise<T> {
    try {
      return await pTimeout(call, { milliseconds: CALL_TIMEOUT_MS });
    } catch (cause) {
      throw new Error(`the jobs Redis: ${messageOf(cause)}`, { cause });
    }
  }

  private connect(options: { enableOfflineQueue?: false; maxRetriesPerRequest?: null }): Redis {
    const redis = new Redis(this.options.url, { ...options, ...AFTER_FAILOVER, retryStrategy: () => 500 });
    redis.on('error', () => undefined);
    this.runtime.onStop(() => redis.disconnect());
    return redis;
  }
}
