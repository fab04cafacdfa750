import { hash } from 'node:crypto';
import calculateSlot from 'cluster-key-slot';
import { Cluster, type Redis } from 'ioredis';
import type { CacheRedis } from './cache-redis';

export interface Server {
  /** Its clock minus `performance.now()`, erring towards earlier deadlines. */
  readonly clockOffsetMs: number;
  /**
   * Differs from one start of the server to the next. Marks are kept under it, so those from a dump or a replica,
   * which may have missed a release, are never read.
   */
  readonly life: string;
}

const LIFE_LENGTH = 4;

/** What must be known of the Redis server that holds a key, whether it is the only one or part of a cluster. */
export class Servers {
  private readonly known = new Map<string, Server>();

  constructor(private readonly redis: CacheRedis) {
    // The next connection may be to another process.
    redis.on('close', () => this.known.clear());
  }

  of(hashTag: string): Server | undefined {
    const { redis } = this;
    return this.known.get(redis instanceof Cluster ? (redis.slots[calculateSlot(hashTag)]?.[0] ?? '') : '');
  }

  /** Throws if any does not answer. */
  async read(): Promise<void> {
    const { redis } = this;
    if (!(redis instanceof Cluster)) return this.readOne('', redis);
    await Promise.all(
      redis
        .nodes('master')
        .map((node) => this.readOne(`${node.options.host ?? ''}:${node.options.port ?? ''}`, node)),
    );
  }

  private async readOne(address: string, node: Redis): Promise<void> {
    const info = await node.info('server');
    const field = (name: string): string => new RegExp(`^${name}:(\\w+)`, 'm').exec(info)?.[1] ?? '';
    this.known.set(address, {
      clockOffsetMs: Number(field('server_time_usec')) / 1000 - performance.now(),
      life: hash('sha256', field('run_id'), 'base64url').slice(0, LIFE_LENGTH),
    });
  }
}
