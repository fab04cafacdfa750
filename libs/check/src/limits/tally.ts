import type { CacheRedis } from '../caches/cache-redis';

const ADD = `
  local total = redis.call('INCRBY', KEYS[1], ARGV[1])
  if redis.call('PTTL', KEYS[1]) < 0 then redis.call('PEXPIRE', KEYS[1], ARGV[2]) end
  return {total, redis.call('PTTL', KEYS[1])}`;

/** Adds to a count that all nodes share, which ends `windowMs` after it began. Gives its total and the time left. */
export type Tally = (key: string, count: number, windowMs: number) => Promise<[total: number, ms: number]>;

export function redisTally(redis: CacheRedis): Tally {
  return (key, count, windowMs) => redis.eval(ADD, 1, `limit:${key}`, count, windowMs) as ReturnType<Tally>;
}
