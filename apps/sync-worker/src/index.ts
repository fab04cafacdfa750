import { beatClocksOf, DurableReader, EventSink, type Sink, SUPERVISE_MS, Supervisor } from '@dibs/changes';
import { connectCache, Marks, MarkSink, retryMarks } from '@dibs/check';
import { countStuckRenames, eventOf, ledgerOn, sweep, SWEEP_INTERVAL_MS } from '@dibs/registry';
import type { Runtime } from '@dibs/runtime';
import { announce, Jobs } from '@dibs/runtime/jobs';
import { listen } from '@dibs/server';
import { readConfig } from '@dibs/settings';
import { BUDGETS, FORGET_INTERVAL_MS, forgetOldBulkIds, joinCluster } from '@dibs/store';

export async function serve(runtime: Runtime): Promise<void> {
  const config = readConfig([
    'listen',
    'kafka',
    'jobs',
    'connectUrl',
    'shardUrls',
    'cacheUrls',
    'maxStalenessMs',
  ]);
  const cluster = await joinCluster(runtime, config.shardUrls, BUDGETS.background, config.kafka);
  const { catalog, store } = cluster;
  const address = { ...config.kafka, registryId: catalog.registryId };
  const marks = await Marks.start(
    runtime,
    await connectCache(runtime, config.cacheUrls),
    config.maxStalenessMs,
  );
  const jobs = new Jobs(runtime, config.jobs);
  const clocks = beatClocksOf(cluster);

  const markSink = new MarkSink(marks, clocks, jobs);
  runtime.gauge('dibs_mark_retry_jobs', 'Jobs of marks that wait to be written.', () => markSink.backlog());
  runtime.gauge('dibs_stuck_renames', 'Renames that have been pending for over a minute.', () =>
    countStuckRenames(store),
  );
  const feedSink: Sink = {
    name: 'feed',
    write: (rows) => cluster.feed.append(rows.filter((row) => eventOf(row, catalog.registryId))),
  };
  runtime.every(FORGET_INTERVAL_MS, 'deleting old events from the feed', () => cluster.feed.forgetOld());
  for (const sink of [new EventSink(runtime, address), feedSink, markSink]) {
    cluster.eachShard((shard, scope) => new DurableReader(scope, address, shard, sink).start());
  }
  cluster.eachShard((shard, scope) => {
    const supervisor = new Supervisor(config.connectUrl, address, shard, runtime.log);
    scope.every(SUPERVISE_MS, `keeping the connector of shard ${shard.number} running`, () =>
      supervisor.step(),
    );
  });
  cluster.eachShard(({ number, db }, scope) =>
    scope.every(FORGET_INTERVAL_MS, `deleting the old bulk ids of shard ${number}`, () =>
      forgetOldBulkIds(db),
    ),
  );
  retryMarks(jobs, marks, store);
  const ledger = ledgerOn(cluster, (row, beganAt) => void marks.noteChange(row, beganAt));
  runtime.every(SWEEP_INTERVAL_MS, 'sweeping', (signal) => sweep(ledger, signal));
  announce(runtime, jobs, 'sync-worker', () => ({ settings: config.mustMatch }));
  await listen(runtime, config);
}
