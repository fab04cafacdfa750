import type { SnapshotSummary } from '@dibs/contract';
import { needsGrowth } from '@dibs/filter';
import type { Jobs } from '@dibs/runtime/jobs';
import { DelayedError, type Job, type Queue } from 'bullmq';
import type { BuilderParts } from './building';
import type { Manifest } from './manifest';
import type { Pruner } from './pruner';
import { REBUILD_QUEUE, type RebuildRequest, summaryOf, SURVIVES_KILLS } from './rebuilds';
import { Refresher } from './refresher';
import { Scanner } from './scanner';
import { SharedScans } from './shared-scans';

/** A hole must be mended while a scan runs. */
const JOBS_AT_ONCE = 2;
const SCAN_WAIT_MS = 1000;

/** Answers each request for a snapshot in the cheapest way that is right. */
export class RebuildWorker {
  private readonly queue: Queue<RebuildRequest>;
  private readonly refresher: Refresher;
  private readonly scanner: Scanner;
  private readonly scans: SharedScans;

  constructor(
    private readonly jobs: Jobs,
    private readonly parts: BuilderParts,
    private readonly pruner: Pruner,
  ) {
    this.queue = jobs.queue(REBUILD_QUEUE);
    this.refresher = new Refresher(parts);
    this.scanner = new Scanner(parts);
    this.scans = new SharedScans(jobs, this.scanner);
  }

  start(): void {
    this.scans.start();
    this.jobs.work<RebuildRequest>(REBUILD_QUEUE, (job) => this.answer(job), {
      ...SURVIVES_KILLS,
      concurrency: JOBS_AT_ONCE,
    });
  }

  private async answer(job: Job<RebuildRequest>): Promise<SnapshotSummary> {
    const summary = summaryOf(await this.build(job));
    this.parts.log.info(summary, 'published a snapshot');
    await this.pruner.prune();
    return summary;
  }

  private async build(job: Job<RebuildRequest>): Promise<Manifest> {
    const { full, suspect, scan: begun } = job.data;
    const onProgress = (share: number): void => void job.updateProgress(share).catch(() => undefined);
    if (begun) return this.scans.complete(begun, onProgress);

    const refreshed = full ? undefined : await this.refresher.refresh({ suspect, onProgress });
    if (refreshed && !needsGrowth(refreshed.count, refreshed.capacity, this.parts.sizing)) return refreshed;

    const others = await this.jobs.within(this.queue.getJobs(['active', 'waiting']));
    if (others.some(({ data }) => data.scan)) {
      if (refreshed) return refreshed;
      await job.moveToDelayed(Date.now() + SCAN_WAIT_MS, job.token);
      throw new DelayedError();
    }
    const scan = await this.scanner.plan();
    // If this builder dies, another goes on with the same plan.
    await job.updateData({ ...job.data, scan });
    return this.scans.complete(scan, onProgress);
  }
}
