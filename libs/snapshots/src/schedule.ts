import { setTimeout as sleep } from 'node:timers/promises';
import { Follower, type LogReader, type ShardLog } from '@dibs/changes';
import type { Runtime } from '@dibs/runtime';
import type { Jobs } from '@dibs/runtime/jobs';
import type { Queue } from 'bullmq';
import type { Builder } from './builder';
import { BadSnapshot, type Manifest, refuseHole, resumeAt } from './manifest';
import { REBUILD_OPTIONS, REBUILD_QUEUE, type RebuildRequest, summaryOf } from './rebuilds';
import type { SnapshotStore } from './snapshot-store';

export interface ScheduleParts {
  readonly runtime: Runtime;
  readonly jobs: Jobs;
  readonly builder: Builder;
  readonly snapshots: SnapshotStore;
  readonly shards: () => readonly ShardLog[];
  readonly intervalMs: number;
  readonly fullIntervalMs: number | undefined;
  readonly kept: number;
}

const WATCH_MS = 1000;
const SCHEDULE_CHECK_MS = 10_000;
const REPAIR_PAUSE_MS = 2000;

/** Runs the builder on schedule, on request, and whenever the newest snapshot is missing, bad or followed by a hole. */
export class Schedule {
  private readonly queue: Queue<RebuildRequest>;
  private watched: { manifest: Manifest; followers: Map<number, Follower> } | undefined;
  private readonly logs = new Map<number, LogReader>();
  private registered = false;

  constructor(private readonly parts: ScheduleParts) {
    this.queue = parts.jobs.queue(REBUILD_QUEUE);
  }

  start(): void {
    const { runtime, jobs, builder, snapshots, kept } = this.parts;
    jobs.work<RebuildRequest>(
      REBUILD_QUEUE,
      async (job) => {
        const progress = (done: number, total: number): void =>
          void job.updateProgress(done / total).catch(() => undefined);
        const summary = summaryOf(
          await (job.data.full ? builder.rebuild(progress) : builder.refresh(progress)),
        );
        runtime.log.info(summary, 'published a snapshot');
        await snapshots
          .prune(kept)
          .catch((err: unknown) => runtime.log.warn({ err }, 'old snapshots were not pruned'));
        return summary;
      },
      { lockDuration: 15_000, stalledInterval: 5000 },
    );
    runtime.onStop(() => Promise.all([...this.logs.values()].map((log) => log.close())));
    const ofNewest = (read: (manifest: Manifest) => number) => () =>
      this.watched && read(this.watched.manifest);
    runtime.gauge(
      'dibs_snapshot_age_seconds',
      'Of the newest snapshot.',
      ofNewest(({ createdAt }) => (Date.now() - Date.parse(createdAt)) / 1000),
    );
    runtime.gauge(
      'dibs_filter_fill_ratio',
      'Names in the newest snapshot, over its capacity.',
      ofNewest(({ count, capacity }) => count / capacity),
    );
    runtime.every(SCHEDULE_CHECK_MS, 'keeping the schedule', () => jobs.within(this.keepSchedule()));
    runtime.every(WATCH_MS, 'watching for holes', async (signal) => {
      if (await this.isSound(signal)) return;
      // `refresh` meets the same fault, and scans.
      await jobs.within(
        this.queue.add('repair', { full: false }, { ...REBUILD_OPTIONS, deduplication: { id: 'repair' } }),
      );
      await sleep(REPAIR_PAUSE_MS, undefined, { signal });
    });
  }

  /** Sets this process's intervals once, and again only if Redis has lost them. */
  private async keepSchedule(): Promise<void> {
    const { intervalMs, fullIntervalMs } = this.parts;
    for (const [name, every] of [
      ['refresh', intervalMs],
      ['full', fullIntervalMs],
    ] as const) {
      const existing = await this.queue.getJobScheduler(name);
      if (existing && (this.registered || existing.every === every)) continue;
      if (!every) await this.queue.removeJobScheduler(name);
      else
        await this.queue.upsertJobScheduler(
          name,
          { every, startDate: Date.now() + every },
          { data: { full: name === 'full' }, opts: REBUILD_OPTIONS },
        );
    }
    this.registered = true;
  }

  /** Reads the logs on from the newest snapshot, as a check node that had just loaded it would. */
  private async isSound(signal: AbortSignal): Promise<boolean> {
    const { snapshots, shards } = this.parts;
    const [version] = await snapshots.versions();
    if (!version) return false;
    try {
      if (this.watched?.manifest.version !== version)
        this.watched = { manifest: await snapshots.manifest(version), followers: new Map() };
      const { manifest, followers } = this.watched;
      for (const shard of shards()) {
        const log = this.logs.get(shard.number) ?? shard.openLog();
        const follower =
          followers.get(shard.number) ?? new Follower(log, resumeAt(manifest, shard), { onHole: refuseHole });
        this.logs.set(shard.number, log);
        followers.set(shard.number, follower);
        await follower.toEnd(() => signal.aborted);
      }
      return true;
    } catch (error) {
      if (error instanceof BadSnapshot) return false;
      throw error;
    }
  }
}
