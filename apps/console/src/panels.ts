// lit-html writes every value as text, so no name can become markup.
import type { ChecksStatus, Explanation, Failed, NodeStatus, Status } from '@dibs/client';
import { html, nothing, type TemplateResult } from 'lit-html';

/** Checks bypass the filter at 5 s. */
const LAG_WARNING_MS = 2500;

type Cell = string | number | TemplateResult | null | undefined;

const count = (value: number): string => value.toLocaleString('en');
const time = (iso: string): string => new Date(iso).toLocaleString('en-GB');
const bad = (text: string): TemplateResult => html`<span class="bad">${text}</span>`;
const isFailed = (part: unknown): part is Failed =>
  typeof part === 'object' && part !== null && 'error' in part;

export function table(headers: readonly string[], rows: readonly Cell[][]): TemplateResult {
  if (rows.length === 0) return html`<p class="muted">None.</p>`;
  return html`<table>
    ${
      headers.length > 0
        ? html`<thead>
            <tr>
              ${headers.map((header) => html`<th scope="col">${header}</th>`)}
            </tr>
          </thead>`
        : nothing
    }
    <tbody>
      ${rows.map(
        ([first, ...rest]) =>
          html`<tr>
            <th scope="row"><bdi>${first}</bdi></th>
            ${rest.map((cell) => html`<td>${cell}</td>`)}
          </tr>`,
      )}
    </tbody>
  </table>`;
}

/** A part that this registry does not have gets no panel. */
export function panel<T>(title: string, part: T | Failed | undefined, body: (part: T) => unknown): unknown {
  if (part === undefined) return nothing;
  return html`<section class="card" aria-label=${title}>
    <h2>${title}</h2>
    ${isFailed(part) ? bad(part.error) : body(part)}
  </section>`;
}

const nodesOf = ({ nodes = [] }: Status): readonly NodeStatus[] => (isFailed(nodes) ? [] : nodes);

/** What an operator should look at, if anything. */
export function troubles(status: Status): string[] {
  const { mode, shards, snapshot, queues, nodes, migration } = status;
  const logs = nodesOf(status).flatMap(({ filter }) => filter?.logs ?? []);
  const services =
    mode === 'cluster' && !isFailed(nodes)
      ? ['check-api', 'register-api', 'sync-worker', 'bloom-builder']
      : [];
  const found = [
    ...(status.disagreements ?? []),
    ...shards.flatMap((shard) => (isFailed(shard) ? `shard ${shard.number} is down` : [])),
    ...logs.flatMap(({ shard, hole, lagMs }) =>
      hole ? `log ${shard} has a hole` : (lagMs ?? Infinity) > LAG_WARNING_MS ? `log ${shard} lags` : [],
    ),
    ...services.flatMap((name) =>
      nodesOf(status).some(({ service }) => service === name) ? [] : `no ${name} runs`,
    ),
    ...nodesOf(status).flatMap(({ service, filter }) =>
      service === 'check-api' && !filter ? 'a check node has no filter' : [],
    ),
    ...[snapshot, queues, nodes, migration].flatMap((part) => (isFailed(part) ? part.error : [])),
  ];
  return [...new Set(found)];
}

function funnel(checks: readonly ChecksStatus[]): TemplateResult {
  const layers = Object.keys(checks[0]?.byLayer ?? {}) as (keyof ChecksStatus['byLayer'])[];
  const answered = layers.map((layer) => checks.reduce((sum, { byLayer }) => sum + byLayer[layer], 0));
  const reaching = (at: number): number => answered.slice(at).reduce((sum, one) => sum + one, 0);
  return table(
    ['Layer', 'Reached', '', 'Answered'],
    layers.map((layer, at) => {
      const share = reaching(at) / (reaching(0) || 1);
      return [
        layer,
        `${(100 * share).toFixed(1)}%`,
        html`<progress aria-label="reached ${layer}" value=${share}></progress>`,
        count(answered[at] ?? 0),
      ];
    }),
  );
}

function latency(checks: readonly ChecksStatus[]): TemplateResult {
  const buckets = (checks[0]?.latency ?? []).map(({ upToMs }, at) => ({
    upToMs,
    count: checks.reduce((sum, one) => sum + (one.latency[at]?.count ?? 0), 0),
  }));
  const total = buckets.at(-1)?.count ?? 0;
  const row = (share: number): Cell[] => {
    const upToMs = buckets.find(({ count }) => count >= share * total)?.upToMs;
    return [`${100 * share}% of checks`, upToMs ? `within ${upToMs} ms` : bad('over 1 s')];
  };
  return table([], total > 0 ? [0.5, 0.99, 0.999].map(row) : []);
}

function shardRows(status: Status): Cell[][] {
  const logs = nodesOf(status).flatMap(({ filter }) => filter?.logs ?? []);
  const lag = (...lags: (number | null | undefined)[]): Cell => {
    const worst = Math.max(...lags.map((ms) => ms ?? Infinity));
    return !Number.isFinite(worst)
      ? bad('unknown')
      : worst > LAG_WARNING_MS
        ? bad(`${count(worst)} ms`)
        : `${worst} ms`;
  };
  return status.shards.map((shard) => {
    const own = logs.filter((log) => log.shard === shard.number);
    if (isFailed(shard)) return [shard.number, bad(shard.error)];
    return [
      shard.number,
      own.some(({ hole }) => hole) ? bad('hole') : lag(...own.map(({ lagMs }) => lagMs)),
      lag(shard.readerLagMs?.events),
      lag(shard.readerLagMs?.marks),
    ];
  });
}

export function statusPanels(status: Status, rebuild: TemplateResult): unknown[] {
  const checks = nodesOf(status).flatMap((node) => node.checks ?? []);
  return [
    panel('Checks by layer, since the nodes started', checks, funnel),
    panel('Latency inside dibs', checks, latency),
    panel('Log lag', status.mode === 'cluster' ? status : undefined, () =>
      table(['Shard', 'Filter', 'Events', 'Marks'], shardRows(status)),
    ),
    panel('Snapshot', status.snapshot, (snapshot) => {
      if (!snapshot || 'refused' in snapshot)
        return html`<p>${bad(snapshot?.refused ?? 'There is none yet.')}</p>
          ${rebuild}`;
      const rows = [
        ['Version', snapshot.version],
        ['Made', time(snapshot.createdAt)],
        ['Names', `${count(snapshot.count)} of ${count(snapshot.capacity)}`],
      ];
      return html`${table([], rows)}${rebuild}`;
    }),
    panel('Queues', status.queues, (queues) =>
      table(
        ['Queue', 'Waiting', 'Running', 'Failed'],
        queues.map((one) => [one.name, one.waiting + one.delayed, one.active, one.failed]),
      ),
    ),
    panel('Contested names', status.contested, (names) =>
      table(
        ['Name', 'Rivals'],
        names.map(({ username, nameId, rivals }) => [username ?? nameId.slice(0, 8), count(rivals)]),
      ),
    ),
    panel(
      'Migration',
      status.migration,
      ({ mode, since, verifications }) =>
        html` <p>${mode === 'normal' ? 'dibs is the authority.' : `${mode} since ${time(since ?? '')}`}</p>
          ${
            verifications.length === 0
              ? nothing
              : table(
                  ['Verify', 'Result'],
                  verifications.map((run) => [
                    time(run.beganAt),
                    run.clean
                      ? 'clean'
                      : bad(
                          run.names === null
                            ? 'not ended'
                            : `${run.missing + run.extra + run.otherOwner} differ, ${run.unreadable} unreadable`,
                        ),
                  ]),
                )
          }`,
    ),
    panel(
      'Reshard',
      status.reshard,
      ({ direction, movedSlots, remainingSlots }) =>
        html` <p>${direction}: ${movedSlots} slots moved, ${remainingSlots} to go</p>
          <progress
            aria-label="slots moved"
            value=${movedSlots}
            max=${direction === 'forward' ? movedSlots + remainingSlots : 4096}
          ></progress>`,
    ),
    panel('Nodes', status.mode === 'cluster' ? status.nodes : undefined, (nodes) =>
      table(
        [],
        nodes.map(({ service, name }) => [service, name]),
      ),
    ),
  ];
}

export function explanationOf({
  username,
  key,
  nameId,
  slot,
  shard,
  layers,
  history,
}: Explanation): TemplateResult {
  return html` ${table([], [['Username', username], ['Key', key], ['Id', nameId], ['Slot', `${slot}, on ${shard}`], ...Object.entries(layers)])}
    <h2 class="row">History</h2>
    ${table(
      ['When', 'What', 'Owner', 'By'],
      history.map(({ at, action, state, ownerId, actor, reason = '' }) => [
        time(at),
        `${action}: ${state}`,
        ownerId,
        actor && `${actor}: ${reason}`,
      ]),
    )}`;
}
