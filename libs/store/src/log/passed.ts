import pRetry from 'p-retry';
import type { ClusterShard } from '../cluster';
import { savedPositions } from './lease';

/** Each keeps a saved position on every shard, and recovers from that shard's rows what its log has lost. */
export const DURABLE_READERS = ['events', 'feed', 'marks'] as const;

const POLL_MS = 200;
const WAIT_MAX_MS = 20_000;

/** Returns once every reader has handled all that was written on these shards so far. Only then may their rows go. */
export async function untilReadersPass(shards: readonly ClusterShard[], waitMs = WAIT_MAX_MS): Promise<void> {
  await Promise.all(
    shards.map(async ({ number, db, heartbeat }) => {
      await heartbeat.barrier();
      const { beat } = await heartbeat.read();
      const requirePassed = async (): Promise<void> => {
        const positions = await savedPositions(db);
        const behind = DURABLE_READERS.filter((name) => (positions.get(name)?.beat ?? 0) < beat);
        if (behind.length === 0) return;
        throw new Error(
          `the ${new Intl.ListFormat('en-GB').format(behind)} of shard ${number} have not all been delivered, so nothing was deleted. ` +
            "See that sync-worker, Kafka and the shard's connector run, and repeat this command.",
        );
      };
      await pRetry(requirePassed, {
        retries: Infinity,
        factor: 1,
        minTimeout: POLL_MS,
        maxRetryTime: waitMs,
      });
    }),
  );
}
