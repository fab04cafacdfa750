import type { FilterStatus } from '@dibs/contract';
import type { Runtime } from '@dibs/runtime';
import { Gauge } from 'prom-client';
import type { LiveFilter } from './live-filter';

export function filterStatus({ loaded }: LiveFilter): FilterStatus | undefined {
  return (
    loaded && {
      snapshot: loaded.manifest.version,
      logs: [...loaded.tails].map(([shard, { completeUntil, hole }]) => ({
        shard,
        lagMs: completeUntil === -Infinity ? null : Math.round(performance.now() - completeUntil),
        hole: hole?.cause,
      })),
    }
  );
}

export function exposeFilter(runtime: Runtime, filter: LiveFilter): void {
  const version = (): number => filter.loaded?.manifest.version ?? 0;
  runtime.gauge('dibs_snapshot_version', 'The snapshot that this node loaded; 0 if none.', version);
  runtime.counter(
    'dibs_snapshots_refused_total',
    'Snapshots found damaged, incomplete or foreign.',
    () => filter.refusals,
  );
  const byShard = (name: string, help: string, read: (log: FilterStatus['logs'][number]) => number): Gauge =>
    new Gauge({
      name,
      help,
      labelNames: ['shard'],
      registers: [runtime.metrics],
      collect() {
        this.reset();
        for (const log of filterStatus(filter)?.logs ?? []) this.set({ shard: log.shard }, read(log));
      },
    });
  byShard(
    'dibs_log_lag_seconds',
    'At most this much of a shard is missing from the filter.',
    ({ lagMs }) => (lagMs ?? Infinity) / 1000,
  );
  byShard('dibs_log_hole', "1 while a shard's log has a hole that no snapshot has mended.", ({ hole }) =>
    hole ? 1 : 0,
  );
}
