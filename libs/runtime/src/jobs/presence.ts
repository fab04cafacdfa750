import { hostname } from 'node:os';
import type { Runtime } from '../runtime';
import type { Jobs } from './jobs';

const REPORT_MS = 1000;
const REPORT_TTL_MS = 5000;

/** Lists this process in the cluster's status for as long as it runs. */
export function announce(
  runtime: Runtime,
  jobs: Jobs,
  service: string,
  report?: () => object | Promise<object>,
): void {
  const name = `${hostname()}:${process.pid}`;
  const key = `${jobs.prefix}:nodes:${service}:${name}`;
  runtime.every(REPORT_MS, 'reaching the jobs Redis', async () => {
    const status = { service, name, ...(await report?.()) };
    await jobs.within(
      jobs.connected().then((redis) => redis.set(key, JSON.stringify(status), 'PX', REPORT_TTL_MS)),
    );
  });
}

/** What each running process last announced. */
export async function announcedNodes<Report>(jobs: Jobs): Promise<Report[]> {
  const redis = await jobs.connected();
  const pages = redis.scanStream({ match: `${jobs.prefix}:nodes:*`, count: 1000 });
  const keys = [...new Set(((await pages.toArray()) as string[][]).flat())].sort();
  const reports = keys.length > 0 ? await redis.mget(keys) : [];
  return reports.flatMap((report) => (report ? [JSON.parse(report) as Report] : []));
}
