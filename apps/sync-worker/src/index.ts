import {
  beatClocksOf,
  DurableReader,
  LOG_SETTINGS,
  logAddress,
  supervise,
  SUPERVISE_MS,
} from '@dibs/changes';
import { EventSink } from '@dibs/events';
import { listen, LISTEN_SETTINGS } from '@dibs/http';
import { announce, Jobs, JOBS_SETTINGS } from '@dibs/jobs';
import { connectCache, Marks, MarkSink, retryMarks } from '@dibs/marks';
import { countStuckRenames, Ledger, sweep, SWEEP_INTERVAL_MS } from '@dibs/registry';
import { readSettings, type Runtime } from '@dibs/runtime';
import { BUDGETS, joinCluster } from '@dibs/shards';

export async function serve(runtime: Runtime): Promise<void> {
  const settings = readSettings([
    ...LISTEN_SETTINGS,
    ...LOG_SETTINGS,
    ...JOBS_SETTINGS,
    'DIBS_CONNECT_URL',
    'DIBS_SHARD_URLS',
    'DIBS_REDIS_URL',
    'DIBS_MAX_STALENESS_MS',
  ]);
  const cluster = await joinCluster(runtime, settings.DIBS_SHARD_URLS, BUDGETS.background);
  const { catalog, store } = cluster;
  const address = logAddress(settings, catalog);
  const marks = await Marks.start(
    runtime,
    await connectCache(runtime, settings.DIBS_REDIS_URL),
    settings.DIBS_MAX_STALENESS_MS,
  );
  const jobs = new Jobs(runtime, settings);
  const clocks = beatClocksOf(cluster);

  const markSink = new MarkSink(marks, clocks, jobs);
  runtime.gauge('dibs_mark_retry_jobs', 'Jobs of marks that wait to be written.', () => markSink.backlog());
  runtime.gauge('dibs_stuck_renames', 'Renames that have been pending for over a minute.', () =>
    countStuckRenames(store),
  );
  for (const sink of [new EventSink(runtime, address), markSink]) {
    cluster.eachShard((shard, scope) => new DurableReader(scope, address, shard, sink).start());
  }
  cluster.eachShard((shard, scope) =>
    scope.every(SUPERVISE_MS, `keeping the connector of shard ${shard.number} running`, () =>
      supervise(settings.DIBS_CONNECT_URL, address, shard, runtime.log),
    ),
  );
  retryMarks(jobs, marks, store);
  const ledger = new Ledger(
    store,
    (row, beganAt) => void marks.noteChange(row, beganAt),
    () => cluster.mode.current.mode,
  );
  runtime.every(SWEEP_INTERVAL_MS, 'sweeping', (signal) => sweep(ledger, signal));
  announce(runtime, jobs, 'sync-worker');
  await listen(runtime, settings);
}
