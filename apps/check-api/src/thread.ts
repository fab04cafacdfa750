// One more thread on the check node's port, over the main thread's filter.
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { CheckCounts } from '@dibs/check';
import { SharedFilter } from '@dibs/filter';
import { createLog, Runtime } from '@dibs/runtime';
import { listen, type Probes } from '@dibs/server';
import { readConfig, readSetting } from '@dibs/settings';
import { checkBudgetFor, joinCluster } from '@dibs/store';
import { CHECK_CONFIG, startChecks } from './checks';
import { link, type ThreadCalls, type ThreadData } from './threads';

const { thread, workers, port, segments } = workerData as ThreadData;
const config = readConfig(CHECK_CONFIG, { DIBS_PORT: String(port) });
const runtime = new Runtime(createLog('check-api', readSetting('DIBS_LOG_LEVEL')).child({ thread }));

const filter = new SharedFilter();
// Emptied, or `workerData` would keep these segments in memory after a swap.
for (const segment of segments.splice(0)) filter.use(segment);
const cluster = await joinCluster(runtime, config.shardUrls, checkBudgetFor(workers));
const checks = await startChecks(runtime, config, cluster, { filter, counts: new CheckCounts() });

// A probe may land on any thread, and only the main one knows the answer.
const main = link<Probes>(parentPort as MessagePort, {
  use: (segment) => filter.use(segment),
  forget: (ids) => ids.forEach((id) => checks.availability.forget(id)),
  counts: () => checks.counts.read(),
  stop: () => void runtime.stop().then(() => process.exit()),
} satisfies ThreadCalls);
await listen(runtime, config, {
  checks,
  namedKeys: cluster.keys,
  isReady: main.isReady,
  metrics: main.metrics,
  sharePort: true,
});
parentPort?.postMessage({ listening: true });
