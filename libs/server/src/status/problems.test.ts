import { readFileSync } from 'node:fs';
import type { NodeStatus } from '@dibs/contract';
import { parse } from 'yaml';
import type { Facts } from './monitor';
import { LIMITS, problemsOf } from './problems';
import { Trend } from './trend';

const NOW = Date.parse('2027-01-01T12:00:00Z');
const checkNode = {
  service: 'check-api',
  name: 'a',
  filter: { snapshot: 7, logs: [{ shard: 0, lagMs: 200 }] },
};
const others = ['register-api', 'sync-worker', 'bloom-builder'].map((service) => ({ service, name: 'b' }));
const shard = {
  number: 0,
  address: 'here',
  heartbeatAgeMs: 100,
  readerLagMs: { events: 900, feed: 900, marks: 900 },
};
const snapshot = { version: 7, createdAt: '2027-01-01T11:58:00Z', full: true, count: 10, capacity: 100 };
const WELL: Facts = {
  ...{ mode: 'cluster', registryId: 'r', nameKey: 'exact', cache: 'ok', stuckRenames: 0, queues: [] },
  shards: [shard],
  nodes: [checkNode, ...others],
  snapshot,
  migration: { mode: 'normal', verifications: [] },
};
const failed = { error: 'refused' };
const late = [{ ...shard, readerLagMs: { ...shard.readerLagMs, events: 600_000 } }];

test.each<[Partial<Facts>, string[]]>([
  [{}, []],
  [{ cache: failed }, ['cache_down']],
  [{ nodes: failed, queues: failed }, ['jobs_down']],
  [{ shards: [{ ...shard, ...failed }], migration: failed }, ['shard_down']],
  [{ shards: [{ ...shard, heartbeatAgeMs: 9000 }] }, ['shard_not_writing']],
  [{ shards: late }, ['event_lag']],
  [{ shards: late, nodes: others }, ['service_down', 'event_lag']],
  [{ nodes: [{ service: 'check-api', name: 'a' }, ...others] }, ['no_filter']],
  [{ nodes: [{ ...checkNode, refusedSnapshot: 7 }, ...others] }, ['snapshot_refused']],
  [{ lostNodes: [{ service: 'check-api', name: 'c', silentMs: 9000 }] }, ['node_lost']],
  [{ snapshot: null }, ['no_snapshot']],
  [{ snapshot: failed }, ['bucket_down']],
  [{ snapshot: { version: 8, refused: 'its checksum' } }, ['snapshot_refused']],
  [
    { snapshot: { ...snapshot, createdAt: '2027-01-01T11:00:00Z', count: 101 } },
    ['old_snapshot', 'full_filter'],
  ],
  [
    { queues: [{ name: 'mark-retries', waiting: 0, delayed: 500_000, active: 0, failed: 0 }] },
    ['retry_backlog'],
  ],
  [{ stuckRenames: 1 }, ['stuck_rename']],
  [{ migration: { mode: 'migrating', verifications: [] } }, ['migrating']],
])('%j has the problems %j, in both languages', (changes, codes) => {
  const [en, zh] = (['en', 'zh'] as const).map((language) =>
    problemsOf({ ...WELL, ...changes }, [], language, NOW),
  );
  expect(en!.map(({ code }) => code)).toEqual(codes);
  expect(zh!.filter(({ message }) => /\p{Script=Han}/u.test(message))).toHaveLength(codes.length);
});

test('the alert rules have the same limits, and each has a section in the runbook', () => {
  const { rules } = parse(readFileSync('deploy/prometheus/alerts.yml', 'utf8')).groups[0];
  const limits = rules.flatMap(({ alert, expr }: any) =>
    alert in LIMITS ? [[alert, Number(/ > ([\d.]+)/.exec(expr)![1])]] : [],
  );
  expect(Object.fromEntries(limits)).toEqual(LIMITS);
  expect(
    rules.filter(({ alert }: any) => !readFileSync('docs/runbook.md', 'utf8').includes(`## ${alert}\n`)),
  ).toEqual([]);
});

test('totals become rates, in which a node that starts again makes no jump, and failed checks are a problem', () => {
  const node = (seconds: number, checks: number, failures: number): NodeStatus => ({
    ...checkNode,
    upMs: seconds * 1000,
    checks: {
      byLayer: { policy: 0, filter: checks, local: 0, redis: 0, shard: 0 },
      latency: [
        { upToMs: 1, count: checks * 0.9 },
        { upToMs: 10, count: checks },
        { upToMs: null, count: checks },
      ],
      totalMs: 0,
      failed: failures,
    },
  });
  const trend = new Trend();
  for (const one of [node(100, 9000, 0), node(105, 9500, 50), node(2, 40, 0)])
    trend.add({ shards: [shard], nodes: [one] }, new Date(NOW));
  expect(trend.samples).toMatchObject([
    { byLayer: { filter: 100 }, failed: 10, p50Ms: 1, p99Ms: 10, filterLagMs: 200, eventLagMs: 900 },
    { byLayer: { filter: 0 }, failed: 0, p50Ms: null },
  ]);
  expect(problemsOf(WELL, trend.samples, 'en', NOW)).toMatchObject([
    { code: 'failed_checks', message: expect.stringContaining('9%') },
  ]);
});
