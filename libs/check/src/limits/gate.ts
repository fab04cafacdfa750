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
const PERIOD_MS = 5 * 60_000;

const periodNow = (): number => Math.floor(Date.now() / PERIOD_MS);

/** A name is contested when this process has lately tried it, so other names cost no call to Redis. */
export class RedisGate implements Gate {
  private readonly attempts = new LRUCache<NameId, true>({ max: ATTEMPTS_KEPT });
  /** By period. Each also counts the period before its own, so that a rush is never cut in two by a new one. */
  private readonly rankings = new LRUCache<number, InstanceType<typeof bloomFilters.TopK>>({
    max: 2,
    memoMethod: () => new bloomFilters.TopK(CONTESTED_SHOWN, 0.001, 0.999),
  });

  constructor(private readonly redis: CacheRedis) {}

  contested(id: NameId): boolean {
    if (!this.attempts.get(id)) {
      this.attempts.set(id, true);
      return false;
    }
    const now = periodNow();
    for (const period of [now, now + 1]) this.rankings.memo(period).add(idToHex(id));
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
      .memo(periodNow())
      .values()
      .map(({ value, frequency }) => ({ nameId: value, rivals: frequency }));
  }
}
