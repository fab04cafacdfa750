import type { Failed, Sample, Status } from '@dibs/client';
import { html, nothing } from 'lit-html';
import { Chart, type Lines } from './chart';
import { Loaded } from './loaded';
import { bad, card, count, isFailed, link, type Page, table, time } from './parts';
import { say, type Session } from './session';

export function overviewPage(session: Session, status: Loaded<Status>): Page {
  const samples = new Loaded(session, () => session.reader.samples());
  const charts = new Map<string, Chart>();
  function chartCard([title, lines]: [string, Lines]): unknown {
    const chart = charts.get(title) ?? new Chart(lines);
    charts.set(title, chart);
    return card(
      title,
      samples.view((all) => chart.show(all)),
    );
  }
  return {
    poll: () => samples.poll(),
    close: () => charts.forEach((chart) => chart.destroy()),
    view: () => status.value && [chartsOf(status.value).map(chartCard), panelsOf(status.value)],
  };
}

function chartsOf({ mode }: Status): [string, Lines][] {
  const titles = { policy: '规则', filter: '过滤器', local: '本地缓存', redis: 'Redis', shard: '分片' };
  const layers = (Object.keys(titles) as (keyof Sample['byLayer'])[]).filter(
    (layer) => mode === 'cluster' || layer !== 'redis',
  );
  const charts: [string, Lines][] = [
    [
      say('Checks a second, by the layer that answered', '每秒查询数（按答复的层）'),
      Object.fromEntries(layers.map((layer) => [say(layer, titles[layer]), ({ byLayer }) => byLayer[layer]])),
    ],
    [
      say('Errors a second', '每秒错误数'),
      { [say('checks with no answer', '未答复的查询')]: ({ failed }) => failed },
    ],
    [
      say('Latency of single checks, in ms', '单个查询的延迟（毫秒）'),
      { p50: ({ p50Ms }) => p50Ms, p99: ({ p99Ms }) => p99Ms },
    ],
    [
      say('Worst lag, in ms', '最大日志延迟（毫秒）'),
      {
        [say('filter', '过滤器')]: ({ filterLagMs }) => filterLagMs,
        [say('events', '事件')]: ({ eventLagMs }) => eventLagMs,
      },
    ],
  ];
  return mode === 'cluster' ? charts : charts.slice(0, -1);
}

/** A part that this registry does not have gets no panel. */
function panel<T>(title: string, part: T, body: (part: Exclude<T, Failed | undefined>) => unknown): unknown {
  return part === undefined
    ? nothing
    : card(title, isFailed(part) ? bad(part.error) : body(part as Exclude<T, Failed | undefined>));
}

function panelsOf(status: Status): unknown[] {
  const { mode, nodes, lostNodes = [], queues, contested, migration, reshard } = status;
  const isQuiet = !isFailed(migration) && migration.mode === 'normal' && migration.verifications.length === 0;
  const lost = lostNodes.map(({ service, name, silentMs }) => {
    const seconds = count(Math.round(silentMs / 1000));
    return [service, [name, ' ', bad(say(`lost ${seconds} s ago`, `${seconds} 秒前失联`))]];
  });
  return [
    panel(
      say('Lag by shard, in ms', '各分片延迟（毫秒）'),
      mode === 'cluster' ? status : undefined,
      shardsTable,
    ),
    panel(say('Nodes', '节点'), mode === 'cluster' ? nodes : undefined, (all) =>
      table([], [...all.map(({ service, name }) => [service, name]), ...lost]),
    ),
    panel(say('Queues', '队列'), queues, (all) =>
      table(
        [say('Queue', '队列'), say('Waiting', '等待'), say('Running', '运行'), say('Failed', '失败')],
        all.map((one) => [one.name, count(one.waiting + one.delayed), one.active, one.failed]),
      ),
    ),
    panel(say('Contested names', '争抢的用户名'), contested, (names) =>
      table(
        [say('Name', '用户名'), say('Rivals', '争抢次数')],
        names.map(({ username, nameId, rivals }) => [
          username ? link('names', username) : nameId.slice(0, 8),
          count(rivals),
        ]),
      ),
    ),
    panel(say('Verifications', '核对记录'), isQuiet ? undefined : migration, ({ verifications }) =>
      table(
        [],
        verifications.map(({ beganAt, clean, names, missing, extra, otherOwner, unreadable }) => {
          const differ = missing + extra + otherOwner;
          const fault =
            names === null
              ? say('not ended', '未结束')
              : say(
                  `${differ} differ, ${unreadable} unreadable`,
                  `${differ} 个不一致，${unreadable} 行无法读取`,
                );
          return [time(beganAt), clean ? say('clean', '一致') : bad(fault)];
        }),
      ),
    ),
    panel(say('Reshard', '重新分片'), reshard, ({ direction, movedSlots, remainingSlots, slotsByShard }) => [
      html`<p>
        ${direction === 'forward' ? say(`${movedSlots} slots moved, ${remainingSlots} to go`, `已移动 ${movedSlots} 个槽位，还剩 ${remainingSlots} 个`) : say(`Rolling back: ${remainingSlots} slots to go`, `正在回滚：还剩 ${remainingSlots} 个槽位`)}
      </p>`,
      table([say('Shard', '分片'), say('Slots', '槽位数')], Object.entries(slotsByShard)),
    ]),
  ];
}

function shardsTable({ shards, nodes = [] }: Status): unknown {
  const logs = (isFailed(nodes) ? [] : nodes).flatMap(({ filter }) => filter?.logs ?? []);
  const lag = (...lags: (number | null | undefined)[]): unknown => {
    const worst = Math.max(...lags.map((ms) => ms ?? Infinity));
    return Number.isFinite(worst) ? count(worst) : bad(say('unknown', '未知'));
  };
  return table(
    [say('Shard', '分片'), say('Filter', '过滤器'), say('Events', '事件'), say('Marks', '缓存标记')],
    shards.map((shard) => {
      if (isFailed(shard)) return [shard.number, bad(say('down', '无响应'))];
      const own = logs.filter((log) => log.shard === shard.number);
      const { events, feed, marks } = shard.readerLagMs ?? {};
      return [
        shard.number,
        own.some(({ hole }) => hole) ? bad(say('hole', '缺口')) : lag(...own.map(({ lagMs }) => lagMs)),
        lag(events, feed),
        lag(marks),
      ];
    }),
  );
}
