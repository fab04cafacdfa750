import { setTimeout as sleep } from 'node:timers/promises';
import { Follower, type LogReader, type ShardLog } from '@dibs/changes';
import type { Runtime } from '@dibs/runtime';
import type { Jobs } from '@dibs/runtime/jobs';
import type { Queue } from 'bullmq';
import { BadSnapshot, countOf, type Manifest, refuseHole, resumeAt } from './manifest';
import { REBUILD_OPTIONS, REBUILD_QUEUE, type RebuildRequest } from './rebuilds';
import type { SnapshotStore } from './snapshot-store';

export interface ScheduleParts {
  readonly runtime: Runtime;
  readonly jobs: Jobs;
  readonly snapshots: SnapshotStore;
  readonly shards: () => readonly ShardLog[];
  readonly intervalMs: number;
  readonly fullIntervalMs: number | undefined;
}

const WATCH_MS = 1000;
const SCHEDULE_CHECK_MS = 10_000;
const REPAIR_PAUSE_MS = 2000;

/** Asks for a snapshot on schedule, and whenever the newest is missing, bad or followed by a hole. */
export class Schedule {
  private readonly queue: Queue<RebuildRequest>;
  private watched: { manifest: Manifest; followers: Map<number, Follower> } | undefined;
  private readonly logs = new Map<number, LogReader>();
  private registered = false;

  constructor(private readonly parts: ScheduleParts) {
    this.queue = parts.jobs.queue(REBUILD_QUEUE);
  }

  start(): void {
    const { runtime, jobs } = this.parts;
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
      ofNewest((manifest) => countOf(manifest) / manifest.capacity),
    );
    runtime.every(SCHEDULE_CHECK_MS, 'keeping the schedule', () => jobs.within(this.keepSchedule()));
    runtime.every(WATCH_MS, 'watching for holes', async (signal) => {
      if (await this.isSound(signal)) return;
      // The refresh meets the same fault, and cures it.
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
