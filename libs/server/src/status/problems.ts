// What is wrong with a registry, decided once for the console, the command line and the metrics.
import type { HealthProblem, Sample } from '@dibs/contract';
import type { Language } from '@dibs/names';
import { type Facts, isFailed, nodesIn } from './monitor';
import { SAMPLE_MS } from './trend';

/** Each alert rule of this name has the same number, which a test holds. An alert also waits for a while. */
export const LIMITS = {
  DibsStaleLog: 5,
  DibsEventLag: 5,
  DibsOldSnapshot: 1800,
  DibsFullFilter: 1,
  DibsRetryBacklog: 5000,
  DibsStuckRename: 0,
  DibsFailedChecks: 0.01,
  DibsDuplicateKeys: 0.2,
};
const SERVICES = ['check-api', 'register-api', 'sync-worker', 'bloom-builder'];
/** It stays in the list of lost nodes for longer. */
const LOST_NODE_MS = 300_000;
const SEVERITIES = ['critical', 'warning', 'notice'] as const;

type Found = readonly [severity: HealthProblem['severity'], code: string, en: string, zh: string];

export function problemsOf(
  facts: Facts,
  samples: readonly Sample[],
  language: Language,
  now = Date.now(),
): HealthProblem[] {
  return [
    ...ofServers(facts),
    ...ofNodes(facts),
    ...ofLogs(facts),
    ...ofSnapshot(facts, now),
    ...ofWork(facts),
    ...ofTraffic(samples),
  ]
    .sort(([a], [b]) => SEVERITIES.indexOf(a) - SEVERITIES.indexOf(b))
    .map(([severity, code, en, zh]) => ({ code, severity, message: language === 'zh' ? zh : en }));
}

function* ofServers({ shards, cache, disk, nodes, queues, snapshot, migration }: Facts): Iterable<Found> {
  for (const shard of shards) {
    const { number } = shard;
    if (isFailed(shard))
      yield [
        'critical',
        'shard_down',
        `Shard ${number} does not answer (${shard.error}).`,
        `分片 ${number} 没有响应（${shard.error}）`,
      ];
    else if ((shard.heartbeatAgeMs ?? 0) > LIMITS.DibsStaleLog * 1000)
      yield [
        'critical',
        'shard_not_writing',
        `Shard ${number} takes no writes. Is its disk full, or its replica gone?`,
        `分片 ${number} 无法写入，请检查磁盘空间和副本`,
      ];
  }
  if (isFailed(migration) && !shards.some(isFailed))
    yield [
      'critical',
      'shard_down',
      `The catalog cannot be read (${migration.error}).`,
      `无法读取目录（${migration.error}）`,
    ];
  if (isFailed(disk))
    yield ['critical', 'disk_full', `Nothing can be written (${disk.error}).`, `无法写入（${disk.error}）`];
  if (isFailed(cache))
    yield [
      'warning',
      'cache_down',
      'The cache Redis does not answer, so taken names cost shard reads.',
      '缓存 Redis 没有响应，已占用的用户名需要查询分片',
    ];
  if (isFailed(nodes) || isFailed(queues))
    yield [
      'warning',
      'jobs_down',
      'The jobs Redis does not answer, so no snapshot is made, and nothing is known of the nodes.',
      '任务 Redis 没有响应，无法生成快照，也无法得知各节点的状态',
    ];
  if (isFailed(snapshot))
    yield [
      'warning',
      'bucket_down',
      `The snapshots' bucket cannot be read (${snapshot.error}).`,
      `无法读取快照存储桶（${snapshot.error}）`,
    ];
}

function* ofNodes(facts: Facts): Iterable<Found> {
  if (facts.mode !== 'cluster' || isFailed(facts.nodes)) return;
  const nodes = nodesIn(facts);
  for (const service of SERVICES.filter((one) => !nodes.some((node) => node.service === one)))
    yield [
      service === 'bloom-builder' ? 'warning' : 'critical',
      'service_down',
      `No ${service} is running.`,
      `没有正在运行的 ${service}`,
    ];
  for (const { service, name } of facts.lostNodes?.filter(({ silentMs }) => silentMs < LOST_NODE_MS) ?? [])
    yield [
      'warning',
      'node_lost',
      `${service} ${name} has died, and none has started in its place.`,
      `${service} ${name} 已失联，且没有新节点接替`,
    ];
  for (const { name } of nodes.filter(({ service, filter }) => service === 'check-api' && !filter))
    yield [
      'critical',
      'no_filter',
      `check-api ${name} has no filter, so its checks all reach the caches and shards.`,
      `check-api ${name} 没有过滤器，所有查询都会到达缓存和分片`,
    ];
  for (const line of facts.disagreements ?? [])
    yield [
      'warning',
      'settings_differ',
      `The services' settings differ: ${line}.`,
      `各服务的设置不一致：${line}`,
    ];
}

function* ofLogs(facts: Facts): Iterable<Found> {
  const logs = nodesIn(facts).flatMap(({ filter }) => filter?.logs ?? []);
  const worst = (lags: readonly (number | null | undefined)[]): number =>
    Math.max(0, ...lags.map((ms) => ms ?? Infinity)) / 1000;
  for (const shard of facts.shards) {
    const { number } = shard;
    const own = logs.filter((log) => log.shard === number);
    if (own.some(({ hole }) => hole))
      yield [
        'critical',
        'log_hole',
        `The log of shard ${number} has a hole, so its checks bypass the filter.`,
        `分片 ${number} 的日志有缺口，其查询会绕过过滤器`,
      ];
    else if (worst(own.map(({ lagMs }) => lagMs)) > LIMITS.DibsStaleLog)
      yield [
        'critical',
        'stale_log',
        `The log of shard ${number} lags, so its checks bypass the filter.`,
        `分片 ${number} 的日志延迟，其查询会绕过过滤器`,
      ];
    // The shard itself keeps these, so they are known with every other service down.
    if (isFailed(shard) || !shard.readerLagMs) continue;
    const { events, feed, marks } = shard.readerLagMs;
    const seconds = Math.round(worst([events, feed, marks]));
    if (seconds === Infinity)
      yield [
        'warning',
        'event_lag',
        `The events of shard ${number} have not begun to flow.`,
        `分片 ${number} 的事件尚未开始传递`,
      ];
    else if (seconds > LIMITS.DibsEventLag)
      yield [
        'warning',
        'event_lag',
        `The events or cache marks of shard ${number} lag by ${seconds} s.`,
        `分片 ${number} 的事件或缓存标记延迟 ${seconds} 秒`,
      ];
  }
}

function* ofSnapshot(facts: Facts, now: number): Iterable<Found> {
  const { snapshot } = facts;
  if (snapshot === null) yield ['warning', 'no_snapshot', 'There is no snapshot.', '还没有快照'];
  if (!snapshot || isFailed(snapshot)) return;
  const { version } = snapshot;
  if ('refused' in snapshot || nodesIn(facts).some(({ refusedSnapshot }) => refusedSnapshot === version))
    yield [
      'warning',
      'snapshot_refused',
      `The newest snapshot, ${version}, has been refused.`,
      `最新的快照 ${version} 已被拒绝`,
    ];
  if ('refused' in snapshot) return;
  const seconds = (now - Date.parse(snapshot.createdAt)) / 1000;
  const minutes = Math.round(seconds / 60);
  if (seconds > LIMITS.DibsOldSnapshot)
    yield [
      'warning',
      'old_snapshot',
      `The newest snapshot is ${minutes} minutes old.`,
      `最新的快照是 ${minutes} 分钟前生成的`,
    ];
  if (snapshot.count / snapshot.capacity > LIMITS.DibsFullFilter)
    yield [
      'warning',
      'full_filter',
      'The filter has more names than it was built for.',
      '过滤器中的用户名已超过其容量',
    ];
}

function* ofWork({ queues = [], stuckRenames = 0, migration, reshard }: Facts): Iterable<Found> {
  const waiting = Math.max(
    0,
    ...(isFailed(queues) ? [] : queues).map((queue) => queue.waiting + queue.delayed),
  );
  if (waiting > LIMITS.DibsRetryBacklog)
    yield [
      'warning',
      'retry_backlog',
      `${waiting} jobs of cache marks are waiting.`,
      `有 ${waiting} 个缓存标记任务在等待`,
    ];
  if (!isFailed(stuckRenames) && stuckRenames > LIMITS.DibsStuckRename)
    yield [
      'warning',
      'stuck_rename',
      'A rename has been pending for over a minute.',
      '有改名操作已挂起超过一分钟',
    ];
  const mode = isFailed(migration) ? 'normal' : migration.mode;
  if (mode === 'migrating')
    yield [
      'warning',
      mode,
      'A migration is under way, so no name is called available.',
      '正在迁移，任何用户名都不会显示为可用',
    ];
  if (mode === 'restoring')
    yield [
      'critical',
      mode,
      'A restore has not finished, so no name can be checked or written.',
      '恢复尚未完成，无法查询或写入用户名',
    ];
  if (reshard && !isFailed(reshard))
    yield [
      'notice',
      'resharding',
      `A reshard has not been finished: ${reshard.remainingSlots} slots are still to move.`,
      `重新分片尚未结束：还有 ${reshard.remainingSlots} 个槽位待移动`,
    ];
}

function* ofTraffic(samples: readonly Sample[]): Iterable<Found> {
  const mean = (seconds: number, of: (sample: Sample) => number): number => {
    const count = (seconds * 1000) / SAMPLE_MS;
    return samples.slice(-count).reduce((sum, sample) => sum + of(sample), 0) / count;
  };
  const failed = mean(15, (sample) => sample.failed);
  const share =
    failed / (failed + mean(15, ({ byLayer }) => Object.values(byLayer).reduce((sum, rate) => sum + rate)));
  const percent = Math.round(100 * share);
  if (share > LIMITS.DibsFailedChecks)
    yield [
      'critical',
      'failed_checks',
      `${percent}% of checks have just got no answer.`,
      `刚才有 ${percent}% 的查询没有得到答复`,
    ];
  const duplicates = mean(300, (sample) => sample.duplicates);
  if (duplicates > 1 && duplicates / mean(300, (sample) => sample.registrations) > LIMITS.DibsDuplicateKeys)
    yield [
      'warning',
      'duplicate_keys',
      'Many registrations are of names that exist.',
      '大量注册请求针对的是已存在的用户名',
    ];
}
