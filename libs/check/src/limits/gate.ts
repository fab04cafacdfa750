import { setTimeout as sleep } from 'node:timers/promises';
import { idToHex, type NameId } from '@dibs/names';
import type { Gate } from '@dibs/registry';
import bloomFilters from 'bloom-filters';
import { LRUCache } from 'lru-cache';
import type { CacheRedis } from '../caches/cache-redis';

const ATTEMPTS_KEPT = 20_000;
const GATE_MS = 250;
const LOSER_WAIT_MS = 50;
const CONTESTED_SHOWN = 10;
const CONTESTED_FOR_MS = 10 * 60_000;

/** A name is contested when this process has lately tried it, so other names cost no call to Redis. */
export class RedisGate implements Gate {
  private readonly attempts = new LRUCache<NameId, true>({ max: ATTEMPTS_KEPT });
  /** Begun afresh every few minutes. */
  private readonly rankings = new LRUCache<'now', InstanceType<typeof bloomFilters.TopK>>({
    max: 1,
    ttl: CONTESTED_FOR_MS,
    memoMethod: () => new bloomFilters.TopK(CONTESTED_SHOWN, 0.001, 0.999),
  });

  constructor(private readonly redis: CacheRedis) {}

  contested(id: NameId): boolean {
    if (!this.attempts.get(id)) {
      this.attempts.set(id, true);
      return false;
    }
    this.rankings.memo('now').add(idToHex(id));
    return true;
  }

  async enter(id: NameId): Promise<boolean> {
    // Without Redis everyone goes first, and the shard's primary key picks the winner.
    const first = await this.redis.set(`gate:${idToHex(id)}`, 1, 'PX', GATE_MS, 'NX').catch(() => 'OK');
    if (!first) await sleep(LOSER_WAIT_MS);
    return first !== null;
  }

  /** Estimates of the attempts after the first. */
  mostContested(): { nameId: string; rivals: number }[] {
    return this.rankings
      .memo('now')
      .values()
      .map(({ value, frequency }) => ({ nameId: value, rivals: frequency }));
  }
}
