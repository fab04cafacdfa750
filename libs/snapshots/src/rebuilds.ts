import type { RebuildJob, SnapshotInfo, SnapshotSummary } from '@dibs/contract';
import { Unavailable } from '@dibs/registry';
import { messageOf } from '@dibs/runtime';
import type { Jobs } from '@dibs/runtime/jobs';
import type { Job, Queue } from 'bullmq';
import { BadSnapshot, type Manifest } from './manifest';
import type { SnapshotStore } from './snapshot-store';

export const REBUILD_QUEUE = 'snapshots';
export const REBUILD_OPTIONS = { removeOnComplete: 50, removeOnFail: 50 };
const WAITING_MAX = 10;

export interface RebuildRequest {
  readonly full: boolean;
}

export function summaryOf(manifest: Manifest): SnapshotSummary {
  const { version, createdAt, buildId, scanId, count, capacity } = manifest;
  return { version, createdAt, full: buildId === scanId, count, capacity };
}

/** What operators can ask of the builders. */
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

  async job(id: string): Promise<RebuildJob | undefined> {
    // Other words would name BullMQ's own keys.
    const job = /^\d+$/.test(id) ? await this.within(this.queue.getJob(id)) : undefined;
    return job && describe(job);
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
