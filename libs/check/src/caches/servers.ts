import { hash } from 'node:crypto';
import { infoOf } from '@dibs/runtime/redis';
import calculateSlot from 'cluster-key-slot';
import { Cluster, type Redis } from 'ioredis';
import type { CacheRedis } from './cache-redis';

export interface Server {
  /** Its clock minus `performance.now()`, erring towards earlier deadlines. */
  readonly clockOffsetMs: number;
  /**
   * Changes when the server starts or is promoted. Marks are kept under it, so those from a dump or a replica,
   * which may have missed a release, are never read.
   */
  readonly life: string;
}

const LIFE_LENGTH = 4;

/** What must be known of the Redis server that holds a key, whether it is the only one or part of a cluster. */
export class Servers {
  /** The one address has proved to be a Cluster's, which was down when the client was chosen. */
  needsClusterClient = false;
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
    const { run_id = '', master_replid2 = '', server_time_usec, role, cluster_enabled } = await infoOf(node);
    this.needsClusterClient = node === this.redis && cluster_enabled === '1';
    if (this.needsClusterClient) throw new Error('it is a Redis Cluster, so the service starts again');
    if (role === 'slave') {
      // Its marks are no longer kept up, and a node that only reads would never be told READONLY.
      this.known.delete(address);
      if (node === this.redis) node.disconnect(true);
      throw new Error('it has become a replica');
    }
    // All zeros, unless it has been a replica.
    const promotion = master_replid2.replace(/^0+$/, '');
    this.known.set(address, {
      clockOffsetMs: Number(server_time_usec) / 1000 - performance.now(),
      life: hash('sha256', run_id + promotion, 'base64url').slice(0, LIFE_LENGTH),
    });
  }
}
