import type { Status } from '@dibs/contract';
import type { Language } from '@dibs/names';
import { Migration } from '@dibs/registry';
import { Runtime } from '@dibs/runtime';
import { Inject, Injectable } from '@nestjs/common';
import { Gauge } from 'prom-client';
import { isFailed, MONITOR, type Monitor, orError, type Pulse } from './monitor';
import { problemsOf } from './problems';
import { SAMPLE_MS, Trend } from './trend';

/** A registry's status with its problems, for people and for Prometheus. */
@Injectable()
export class Health {
  readonly trend = new Trend();
  private pulse: Pulse = { shards: [] };

  constructor(
    @Inject(Runtime) runtime: Runtime,
    @Inject(MONITOR) private readonly monitor: Monitor,
    @Inject(Migration) private readonly migration: Migration,
  ) {
    runtime.every(SAMPLE_MS, 'sampling the status', async () =>
      this.trend.add((this.pulse = await monitor.pulse()), new Date()),
    );

    const registers = [runtime.metrics];
    const problems = new Gauge({
      name: 'dibs_problems',
      help: 'What the status lists as wrong.',
      labelNames: ['code', 'severity'],
      registers,
      collect: async (): Promise<void> => {
        const found = (await this.status('en')).problems;
        problems.reset();
        problems.set({ code: 'none', severity: 'none' }, Number(found.length === 0));
        for (const { code, severity } of found) problems.inc({ code, severity });
      },
    });
    const lags = new Gauge({
      name: 'dibs_reader_lag_seconds',
      help: "How far a shard's events, feed and marks are behind it.",
      labelNames: ['shard', 'reader'],
      registers,
      collect: (): void => {
        lags.reset();
        for (const shard of this.pulse.shards)
          for (const [reader, ms] of Object.entries((isFailed(shard) ? undefined : shard.readerLagMs) ?? {}))
            lags.set({ shard: shard.number, reader }, (ms ?? Infinity) / 1000);
      },
    });
  }

  async status(language: Language): Promise<Status> {
    const [parts, migration] = await Promise.all([this.monitor.facts(), orError(this.migration.status())]);
    const facts = { ...parts, migration };
    return { problems: problemsOf(facts, this.trend.samples, language), ...facts };
  }
}
