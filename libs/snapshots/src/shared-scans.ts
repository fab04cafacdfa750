import { setTimeout as sleep } from 'node:timers/promises';
import type { Jobs } from '@dibs/runtime/jobs';
import type { Job, Queue } from 'bullmq';
import pRetry from 'p-retry';
import type { Manifest } from './manifest';
import { type Pack, packsFor } from './pack';
import { SURVIVES_KILLS } from './rebuilds';
import type { ScannedPack, Scanner, ScanPlan } from './scanner';

const PACK_QUEUE = 'snapshot-packs';
/** While one pack waits for its shard, the other is filled. */
const PACKS_AT_ONCE = 2;
const POLL_MS = 200;
const RETRY_MS = 2000;
/** A scan outlasts an outage of this length, and keeps the packs that it has. */
const OUTAGE_MAX_MS = 3600_000;
const DAY = { age: 24 * 3600 };

interface PackJob {
  readonly plan: Omit<ScanPlan, 'positions'>;
  readonly pack: Pack;
}

/** Shares each scan among all builders, as one job for each pack. */
export class SharedScans {
  private readonly queue: Queue<PackJob>;

  constructor(
    private readonly jobs: Jobs,
    private readonly scanner: Scanner,
  ) {
    this.queue = jobs.queue(PACK_QUEUE);
  }

  start(): void {
    this.jobs.work<PackJob>(PACK_QUEUE, ({ data }) => this.scanner.scan(data.plan, data.pack), {
      ...SURVIVES_KILLS,
      concurrency: PACKS_AT_ONCE,
    });
  }

  /** Goes on from wherever an earlier call with this plan stopped. */
  async complete(plan: ScanPlan, onProgress: (share: number) => void): Promise<Manifest> {
    const packs = packsFor(plan.capacity);
    const scanned = new Map<Pack, ScannedPack>();
    while (scanned.size < packs.length) {
      const waiting = acrossShards(packs.filter((pack) => !scanned.has(pack)));
      const found = await patiently(() => this.jobs.within(this.jobsFor(plan, waiting)));
      for (const [pack, job] of found) {
        if (job?.returnvalue) scanned.set(pack, job.returnvalue as ScannedPack);
        else if (job?.finishedOn) throw new Error(job.failedReason);
      }
      onProgress(scanned.size / packs.length);
      if (scanned.size < packs.length) await sleep(POLL_MS);
    }
    return patiently(() =>
      this.scanner.publish(
        plan,
        packs.flatMap((pack) => scanned.get(pack) ?? []),
      ),
    );
  }

  /** Adds those that are missing. */
  private async jobsFor(
    { buildId, capacity }: ScanPlan,
    packs: readonly Pack[],
  ): Promise<Map<Pack, Job<PackJob> | undefined>> {
    const idOf = ({ number }: Pack): string => `${buildId}-${number}`;
    const found = new Map(
      await Promise.all(packs.map(async (pack) => [pack, await this.queue.getJob(idOf(pack))] as const)),
    );
    const opts = {
      attempts: OUTAGE_MAX_MS / RETRY_MS,
      backoff: RETRY_MS,
      stackTraceLimit: 1,
      removeOnComplete: DAY,
      removeOnFail: DAY,
    };
    await this.queue.addBulk(
      packs
        .filter((pack) => !found.get(pack))
        .map((pack) => ({
          name: 'pack',
          data: { plan: { buildId, capacity }, pack },
          opts: { ...opts, jobId: idOf(pack) },
        })),
    );
    return found;
  }
}

function patiently<T>(work: () => Promise<T>): Promise<T> {
  return pRetry(work, {
    retries: Infinity,
    factor: 1,
    minTimeout: RETRY_MS,
    maxRetryTime: OUTAGE_MAX_MS,
    unref: true,
  });
}

/** Shards hold ranges of packs. In the order of their numbers' reversed bits, neighbours are far apart, so all shards work at once. */
export function acrossShards(packs: readonly Pack[]): Pack[] {
  const place = ({ number }: Pack): number =>
    parseInt(Array.from(number.toString(2).padStart(8, '0')).reverse().join(''), 2);
  return packs.toSorted((a, b) => place(a) - place(b));
}
