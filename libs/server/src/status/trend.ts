import { type Layer, LAYERS, type NodeStatus, type Sample } from '@dibs/contract';
import { isFailed, nodesIn, type Pulse } from './monitor';

export const SAMPLE_MS = 5000;
const SAMPLES_KEPT = 120;

const worstOf = (lags: readonly (number | null | undefined)[]): number | null => {
  const known = lags.filter((lag) => typeof lag === 'number');
  return known.length > 0 ? Math.max(...known) : null;
};

/** Turns the totals that nodes report into the rates of the last minutes. */
export class Trend {
  readonly samples: Sample[] = [];
  private before: readonly NodeStatus[] | undefined;

  add(pulse: Pulse, at: Date): void {
    const nodes = nodesIn(pulse);
    // A node counts from its second report on, so one that starts or stops makes no jump.
    const steps = nodes.flatMap((now) => {
      const then = this.before?.find(({ service, name }) => service === now.service && name === now.name);
      const seconds = ((now.upMs ?? 0) - (then?.upMs ?? Infinity)) / 1000;
      return then && seconds > 0 ? [{ now, then, seconds }] : [];
    });
    const isFirst = this.before === undefined;
    this.before = nodes;
    if (isFirst) return;

    const rate = (total: (node: NodeStatus) => number | undefined): number =>
      steps.reduce(
        (sum, { now, then, seconds }) => sum + Math.max(0, (total(now) ?? 0) - (total(then) ?? 0)) / seconds,
        0,
      );
    const bounds = nodes.find(({ checks }) => checks)?.checks?.latency ?? [];
    const buckets = bounds.map((_, index) => rate(({ checks }) => checks?.latency[index]?.count));
    const percentile = (share: number): number | null => {
      const index = buckets.findIndex((count) => count > 0 && count >= share * (buckets.at(-1) ?? 0));
      // The last bucket has no bound, so the one before it stands in.
      return index < 0 ? null : (bounds[Math.min(index, bounds.length - 2)]?.upToMs ?? null);
    };
    this.samples.push({
      at: at.toISOString(),
      byLayer: Object.fromEntries(
        LAYERS.map((layer) => [layer, rate(({ checks }) => checks?.byLayer[layer])]),
      ) as Record<Layer, number>,
      failed: rate(({ checks }) => checks?.failed),
      registrations: rate(({ registrations }) => registrations?.all),
      duplicates: rate(({ registrations }) => registrations?.duplicates),
      p50Ms: percentile(0.5),
      p99Ms: percentile(0.99),
      filterLagMs: worstOf(nodes.flatMap(({ filter }) => filter?.logs.map(({ lagMs }) => lagMs) ?? [])),
      eventLagMs: worstOf(pulse.shards.map((shard) => (isFailed(shard) ? null : shard.readerLagMs?.events))),
    });
    this.samples.splice(0, this.samples.length - SAMPLES_KEPT);
  }
}
