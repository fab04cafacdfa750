import type { RebuildJob, SnapshotInfo, SnapshotSummary } from '@dibs/contract';
import { Unavailable } from '@dibs/registry';
import { messageOf } from '@dibs/runtime';
import type { Jobs } from '@dibs/runtime/jobs';
import type { Job, JobType, Queue } from 'bullmq';
import { BadSnapshot, countOf, type Manifest } from './manifest';
import type { ScanPlan } from './scanner';
import type { SnapshotStore } from './snapshot-store';

export const REBUILD_QUEUE = 'snapshots';
export const REBUILD_OPTIONS = { removeOnComplete: 50, removeOnFail: 50 };
/** A job whose builder has died goes to another after this lock has run out. */
export const SURVIVES_KILLS = { lockDuration: 15_000, stalledInterval: 5000, maxStalledCount: 20 };
const WAITING_MAX = 10;

export interface RebuildRequest {
  readonly full: boolean;
  /** The `buildId` of packs that a node found damaged. */
  readonly suspect?: string;
  /** Once it has begun a scan. */
  readonly scan?: ScanPlan;
}

export function summaryOf(manifest: Manifest): SnapshotSummary {
  const { version, createdAt, buildId, scanId, deltas, capacity } = manifest;
  return {
    version,
    createdAt,
    full: buildId === scanId && deltas.length === 0,
    count: countOf(manifest),
    capacity,
  };
}

/** What operators and nodes can ask of the builders. */
export class Rebuilds {
  private readonly queue: Queue<RebuildRequest>;

  constructor(
    private readonly jobs: Jobs,
    private readonly snapshots: SnapshotStore,
  ) {
    this.queue = jobs.queue(REBUILD_QUEUE);
  }

  async request(full: boolean): Promise<RebuildJob> {
    if ((await this.within(this.queue.getWaitingCount())) >= WAITING_MAX) {
      throw new Unavailable(`${WAITING_MAX} rebuilds are already waiting: is a bloom-builder running?`);
    }
    return describe(await this.within(this.queue.add('manual', { full }, REBUILD_OPTIONS)));
  }

  /** A builder then reads those packs, and scans the shards if they are damaged for it too. */
  async reportDamage({ buildId }: Manifest): Promise<void> {
    const options = { ...REBUILD_OPTIONS, deduplication: { id: buildId } };
    await this.within(this.queue.add('damage', { full: false, suspect: buildId }, options));
  }

  async job(id: string): Promise<RebuildJob | undefined> {
    // Other words would name BullMQ's own keys.
    const job = /^\d+$/.test(id) ? await this.within(this.queue.getJob(id)) : undefined;
    return job && describe(job);
  }

  /** Those that run or wait, or else the last that ended. */
  async current(): Promise<RebuildJob[]> {
    // A job can be removed while the list is read.
    const newest = async (count: number, ...states: JobType[]): Promise<Job<RebuildRequest>[]> =>
      (await this.within(this.queue.getJobs(states, 0, count - 1))).filter(Boolean);
    const open = await newest(WAITING_MAX, 'active', 'waiting');
    if (open.length > 0) return open.map(describe);
    return (await newest(1, 'completed', 'failed'))
      .sort((a, b) => (b.finishedOn ?? 0) - (a.finishedOn ?? 0))
      .slice(0, 1)
      .map(describe);
  }

  async list(): Promise<SnapshotInfo[]> {
    const versions = await this.snapshots.versions();
    return Promise.all(
      versions.map(async (version) => {
        const manifest = await this.snapshots.inspect(version);
        return manifest instanceof BadSnapshot ? { version, refused: manifest.message } : summaryOf(manifest);
      }),
    );
  }

  private within<T>(call: Promise<T>): Promise<T> {
    return this.jobs.within(call).catch((cause: unknown) => {
      throw new Unavailable(messageOf(cause), { cause });
    });
  }
}

/** From one read of the job, so that its state and its result agree. */
function describe(stored: Job<RebuildRequest>): RebuildJob {
  const { id = '', data, progress, processedOn, finishedOn, failedReason } = stored;
  const job = { id, full: data.full, progress: Number(progress) };
  if (!finishedOn) return { ...job, state: processedOn ? 'running' : 'waiting' };
  if (failedReason) return { ...job, state: 'failed', error: failedReason };
  return { ...job, state: 'done', snapshot: stored.returnvalue as SnapshotSummary };
}
