import type { NameId } from '@dibs/names';
import { atCommit, type Row, type Sighting } from '@dibs/registry';
import type { Runtime } from '@dibs/runtime';
import type { Result } from 'ioredis';
import type { CacheRedis } from './cache-redis';
import { type Occupancy, occupancyOf } from './occupancy';
import { Servers } from './servers';

const OCCUPIED_TTL_MS = 7 * 24 * 3600 * 1000;
const TOMBSTONE_TTL_MS = 60_000;
const SERVERS_READ_MS = 1000;

/** A mark is the version and then one digit, which Redis stores as a single integer. */
const KINDS = ['free', 'occupied', 'expiring', 'tombstone'] as const;
type Kind = (typeof KINDS)[number];

/** Drops a write that is older than the mark, or that arrives late: the newer mark may have been evicted. */
const WRITE_MARK = `
  local time = redis.call('TIME')
  if time[1] * 1000 + time[2] / 1000 >= tonumber(ARGV[3]) then return 0 end
  local current = redis.call('GET', KEYS[1])
  if current and (tonumber(string.sub(current, 1, -2)) or 0) > tonumber(ARGV[1]) then return 1 end
  redis.call('SET', KEYS[1], ARGV[1] .. ARGV[2], 'PXAT', ARGV[4])
  return 1`;

declare module 'ioredis' {
  interface RedisCommander<Context> {
    writeMark(
      key: string,
      version: number,
      kind: number,
      deadline: number,
      expiry: number,
    ): Result<0 | 1, Context>;
  }
}

/** What Redis remembers of names. Ids are salted, so registries can share a server. */
export class Marks {
  readonly servers: Servers;

  constructor(
    private readonly redis: CacheRedis,
    readonly maxStalenessMs: number,
  ) {
    redis.defineCommand('writeMark', { numberOfKeys: 1, lua: WRITE_MARK });
    this.servers = new Servers(redis);
  }

  static async start(runtime: Runtime, redis: CacheRedis, maxStalenessMs: number): Promise<Marks> {
    const marks = new Marks(redis, maxStalenessMs);
    await marks.servers.read().catch(() => undefined);
    runtime.every(SERVERS_READ_MS, 'reaching the cache Redis', () =>
      marks.servers.read().finally(() => marks.servers.needsClusterClient && runtime.restart()),
    );
    return marks;
  }

  /** Undefined until the server has been heard from. */
  placeOf(id: NameId): { key: string; clockOffsetMs: number } | undefined {
    const tag = Buffer.from(id, 'latin1').toString('base64url');
    const server = this.servers.of(tag);
    return server && { key: `${server.life}{${tag}}`, clockOffsetMs: server.clockOffsetMs };
  }

  /** Never fails: a cache that is down knows nothing. `free` was true at most `maxStalenessMs` ago. */
  async get(id: NameId): Promise<Occupancy | undefined> {
    const place = this.placeOf(id);
    const mark = place && (await this.redis.get(place.key).catch(() => null));
    const kind = mark ? KINDS[Number(mark.at(-1))] : undefined;
    return kind === 'tombstone' ? undefined : kind;
  }

  /** Offers what a shard said to a read that began at `beganAt`, a `performance.now()`. */
  offer(id: NameId, seen: Sighting, beganAt: number): void {
    void this.write(id, seen, beganAt);
  }

  /** Only a shard read may cache "free". A change that frees a name leaves a tombstone, which means "ask the shard". */
  async noteChange(row: Row, committedAfter: number): Promise<boolean> {
    // Bulk loads would push out the marks of names that people ask for.
    if (row.copied || row.lastWrite === 'import') return true;
    const status = occupancyOf(atCommit(row));
    return this.write(row.id, atCommit(row), committedAfter, status === 'free' ? 'tombstone' : status);
  }

  /** `seen` was true at or after `beganAt`. False if Redis was away or the write came too late. */
  async write(id: NameId, seen: Sighting, beganAt: number, kind: Kind = occupancyOf(seen)): Promise<boolean> {
    const place = this.placeOf(id);
    if (!place || performance.now() - beganAt >= this.maxStalenessMs) return false;
    try {
      const began = Math.floor(beganAt + place.clockOffsetMs);
      const version = seen.row?.version ?? 0;
      const deadline = began + this.maxStalenessMs;
      return (
        (await this.redis.writeMark(
          place.key,
          version,
          KINDS.indexOf(kind),
          deadline,
          began + Math.floor(this.ttlMs(kind, seen)),
        )) === 1
      );
    } catch {
      return false;
    }
  }

  private ttlMs(kind: Kind, { row, nowUs }: Sighting): number {
    if (kind === 'free') return this.maxStalenessMs;
    if (kind === 'tombstone') return TOMBSTONE_TTL_MS;
    // The jitter keeps a bulk load's marks from expiring together.
    return Math.min(
      ((row?.expiresAtUs ?? Infinity) - nowUs) / 1000,
      OCCUPIED_TTL_MS * (1 - Math.random() / 10),
    );
  }
}
