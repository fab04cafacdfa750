import type { Runtime } from '@dibs/runtime';
import { type Cluster, type ClusterShard, HEARTBEAT_INTERVAL_MS } from '@dibs/store';

const SAMPLES_KEPT = 300;

/**
 * Dates a shard's heartbeats on this process's monotonic clock, trusting no other clock.
 *
 * If a read that began at time t saw beat n, then beat n + 1 committed after t, and so follows in the log
 * every write acknowledged before t. Its list of slots may be older than t, but that of n + 2 cannot be.
 */
export class BeatClock {
  private readonly samples: { beganAt: number; beat: number }[] = [];

  static follow(runtime: Runtime, { number, heartbeat }: ClusterShard): BeatClock {
    const clock = new BeatClock();
    runtime.every(HEARTBEAT_INTERVAL_MS, `reading the heartbeat of shard ${number}`, async () => {
      const beganAt = performance.now();
      clock.note(beganAt, (await heartbeat.read()).beat);
    });
    return clock;
  }

  note(beganAt: number, beat: number): void {
    this.samples.push({ beganAt, beat });
    if (this.samples.length > SAMPLES_KEPT) this.samples.shift();
  }

  /** A `performance.now()` that this heartbeat, and all that follows it in the log, is newer than. */
  notBefore(beat: number): number {
    return this.samples.findLast((sample) => sample.beat + 2 <= beat)?.beganAt ?? -Infinity;
  }
}

/** A clock for each of the cluster's shards, by number, also for those that are added later. */
export function beatClocksOf(cluster: Cluster): ReadonlyMap<number, BeatClock> {
  const clocks = new Map<number, BeatClock>();
  cluster.eachShard((shard, scope) => clocks.set(shard.number, BeatClock.follow(scope, shard)));
  return clocks;
}
