import { DibsAdmin } from '@dibs/client';
import type { Status } from '@dibs/contract';
import pRetry from 'p-retry';
import { SERVICES } from './layout';

const LAG_MAX_MS = 2000;
const WAIT_MS = 100_000;

/** Waits until every service runs, every log flows and the filter is trusted. */
export async function untilHealthy(
  environment: Record<string, string | undefined>,
  idleReader?: string,
): Promise<void> {
  const client = new DibsAdmin(environment.DIBS_URL ?? '', environment.DIBS_ADMIN_KEY, { retries: 0 });
  await pRetry(
    async () => {
      const status = await client.status();
      if (!isHealthy(status, idleReader))
        throw new Error(`the cluster is not healthy: ${JSON.stringify(status)}`);
    },
    { retries: Infinity, factor: 1, minTimeout: 250, maxRetryTime: WAIT_MS },
  );
}

function isHealthy({ shards, nodes = [] }: Status, idleReader?: string): boolean {
  if ('error' in nodes) return false;
  const isRecent = (lagMs: number | null | undefined): boolean => (lagMs ?? Infinity) < LAG_MAX_MS;
  const checkNodes = nodes.filter(({ service }) => service === 'check-api');
  return (
    SERVICES.every((name) => nodes.some(({ service }) => service === name)) &&
    checkNodes.every(({ filter }) => filter?.logs.every(({ lagMs, hole }) => !hole && isRecent(lagMs))) &&
    shards.every(
      (shard) =>
        !('error' in shard) &&
        ['events', ...Object.keys(shard.readerLagMs ?? {})].every(
          (reader) => reader === idleReader || isRecent(shard.readerLagMs?.[reader]),
        ),
    )
  );
}
