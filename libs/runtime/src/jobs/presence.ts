import { hostname } from 'node:os';
import type { Redis } from 'ioredis';
import type { Runtime } from '../runtime';
import type { Jobs } from './jobs';

const REPORT_MS = 1000;
const REPORT_TTL_MS = 5000;
/** A process that ends without saying so is remembered for this long. */
const REMEMBERED_MS = 3_600_000;

interface Named {
  readonly service: string;
  readonly name: string;
  readonly upMs?: number | undefined;
}

/** Lists this process in the cluster's status for as long as it runs. */
export function announce(
  runtime: Runtime,
  jobs: Jobs,
  service: string,
  report?: () => object | Promise<object>,
): void {
  const name = `${hostname()}:${process.pid}`;
  const [key = '', memory = ''] = ['nodes', 'seen'].map(
    (kind) => `${jobs.prefix}:${kind}:${service}:${name}`,
  );
  const beganAt = performance.now();
  const send = (command: (redis: Redis) => Promise<unknown>): Promise<unknown> =>
    jobs.within(jobs.connected().then(command));
  runtime.onStop(() => send((redis) => redis.del(key, memory)).catch(() => undefined));
  runtime.every(REPORT_MS, 'reaching the jobs Redis', async () => {
    const own = { service, name, upMs: Math.round(performance.now() - beganAt) };
    const status = JSON.stringify({ ...own, ...(await report?.()) });
    await send((redis) =>
      Promise.all([
        redis.set(key, status, 'PX', REPORT_TTL_MS),
        redis.set(memory, JSON.stringify(own), 'PX', REMEMBERED_MS),
      ]),
    );
  });
}

/** What each running process last announced, and those that have died and have not been replaced. */
export async function announcedNodes<Report extends Named>(
  jobs: Jobs,
): Promise<{ nodes: Report[]; lost: (Named & { silentMs: number })[] }> {
  const redis = await jobs.connected();
  async function read<Value>(kind: string): Promise<(readonly [Value, ttlMs: number])[]> {
    const pages = redis.scanStream({ match: `${jobs.prefix}:${kind}:*`, count: 1000 });
    const keys = [...new Set(((await pages.toArray()) as string[][]).flat())].sort();
    const found = await Promise.all(keys.map((key) => Promise.all([redis.get(key), redis.pttl(key)])));
    return found.flatMap(([json, ttlMs]) =>
      json && ttlMs > 0 ? [[JSON.parse(json) as Value, ttlMs] as const] : [],
    );
  }
  const [reports, memories] = await Promise.all([read<Report>('nodes'), read<Named>('seen')]);
  const seen = memories.map(([node, ttlMs]) => ({ ...node, silentMs: REMEMBERED_MS - ttlMs }));
  return { nodes: reports.map(([report]) => report), lost: unreplaced(seen) };
}

/** A process that began after another of its service had died has taken that one's place. */
function unreplaced<Seen extends Named & { silentMs: number }>(seen: readonly Seen[]): Seen[] {
  const ageOf = ({ silentMs, upMs = 0 }: Seen): number => silentMs + upMs;
  const spare = seen.toSorted((a, b) => ageOf(b) - ageOf(a));
  return seen
    .filter(({ silentMs }) => silentMs > REPORT_TTL_MS)
    .sort((a, b) => b.silentMs - a.silentMs)
    .filter((dead) => {
      const at = spare.findIndex((other) => other.service === dead.service && ageOf(other) < dead.silentMs);
      if (at >= 0) spare.splice(at, 1);
      return at < 0;
    });
}
