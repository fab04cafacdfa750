import { isDeepStrictEqual } from 'node:util';
import { type ChecksStatus, type Layer, LAYERS } from '@dibs/contract';
import { AggregatorRegistry, Counter, Histogram, Registry } from 'prom-client';

const BUCKETS_MS = [0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 25, 50, 100, 250, 1000];
const FAILED = 'dibs_checks_failed_total';
const DURATION = 'dibs_check_duration_seconds';

/** One thread's counts, in a form that can be posted to another. */
export type CountsReading = Awaited<ReturnType<Registry['getMetricsAsJSON']>>;

/** Which layers answered this thread's checks, and how quickly. */
export class CheckCounts {
  private readonly metrics = new Registry();
  /** Plain numbers, since a labelled counter is too slow to raise for each name of a batch. */
  private readonly byLayer: Record<Layer, number> = { policy: 0, filter: 0, local: 0, redis: 0, shard: 0 };
  private readonly duration = new Histogram({
    name: DURATION,
    help: 'Single checks, from the request to the answer.',
    buckets: BUCKETS_MS.map((ms) => ms / 1000),
    registers: [this.metrics],
  });

  readonly failed = new Counter({
    name: FAILED,
    help: 'Names that got no answer.',
    registers: [this.metrics],
  });

  constructor(private readonly ofOtherThreads: () => Promise<CountsReading[]> = () => Promise.resolve([])) {
    const { byLayer } = this;
    new Counter({
      name: 'dibs_checks_total',
      help: 'Names checked, by the layer that answered.',
      labelNames: ['layer'],
      registers: [this.metrics],
      collect() {
        this.reset();
        for (const layer of LAYERS) this.inc({ layer }, byLayer[layer]);
      },
    });
  }

  add(layer: Layer): void {
    this.byLayer[layer]++;
  }

  time(beganAt: number): void {
    this.duration.observe((performance.now() - beganAt) / 1000);
  }

  read(): Promise<CountsReading> {
    return this.metrics.getMetricsAsJSON();
  }

  /** The sums over all threads. */
  async total(): Promise<Registry> {
    return AggregatorRegistry.aggregate([await this.read(), ...(await this.ofOtherThreads())]);
  }

  async status(): Promise<ChecksStatus> {
    const metrics = await (await this.total()).getMetricsAsJSON();
    const values: { labels: object; value: number; metricName?: string }[] = metrics.flatMap(
      (metric) => metric.values,
    );
    const labelled = (labels: object): number =>
      values.find((one) => isDeepStrictEqual(one.labels, labels))?.value ?? 0;
    return {
      byLayer: Object.fromEntries(LAYERS.map((layer) => [layer, labelled({ layer })])) as Record<
        Layer,
        number
      >,
      latency: [...BUCKETS_MS, null].map((upToMs) => ({
        upToMs,
        count: labelled({ le: upToMs ? upToMs / 1000 : '+Inf' }),
      })),
      failed: metrics.find(({ name }) => name === FAILED)?.values[0]?.value ?? 0,
      totalMs: 1000 * (values.find(({ metricName }) => metricName === `${DURATION}_sum`)?.value ?? 0),
    };
  }
}
