import type { Runtime } from '@dibs/runtime';
import type { SnapshotStore } from './snapshot-store';

/** A failure stops no snapshot, but the bucket fills up, so it has a metric. */
export class Pruner {
  private hasFailed = false;

  constructor(
    private readonly runtime: Runtime,
    private readonly snapshots: SnapshotStore,
    private readonly kept: number,
  ) {
    runtime.gauge('dibs_prune_failed', "1 if this builder's last try to delete old snapshots failed.", () =>
      Number(this.hasFailed),
    );
  }

  async prune(): Promise<void> {
    try {
      await this.snapshots.prune(this.kept);
      this.hasFailed = false;
    } catch (err) {
      this.hasFailed = true;
      this.runtime.log.error({ err }, 'old snapshots were not pruned');
    }
  }
}
