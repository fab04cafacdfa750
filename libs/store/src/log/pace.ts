import { setTimeout as sleep } from 'node:timers/promises';
import type { Database } from '../drivers/database';
import { readerLagsMs } from './lease';

const LAG_MAX_MS = 1000;
const POLL_MS = 100;
/** A log that has stopped only slows the work: going on is safe. */
const WAIT_MAX_MS = 2000;

/** Bulk writes wait here while a log lags, since checks bypass the filter once it is too far behind. */
export async function untilLogsKeepUp(shards: readonly { readonly db: Database }[]): Promise<void> {
  const deadline = performance.now() + WAIT_MAX_MS;
  while (performance.now() < deadline) {
    const lags = await Promise.all(shards.map(({ db }) => readerLagsMs(db)));
    if (lags.every(({ events }) => (events ?? 0) <= LAG_MAX_MS)) return;
    await sleep(POLL_MS);
  }
}
