import type { RebuildJob, SnapshotInfo, Status } from '@dibs/client';
import { html, nothing } from 'lit-html';
import { confirm } from './dialog';
import { Loaded } from './loaded';
import { bad, card, count, isFailed, type Page, table, time } from './parts';
import { say, type Session } from './session';

/** The rebuilds come from the status, so the page keeps nothing that a lost answer or a reload could lose. */
export function snapshotsPage(session: Session, status: Loaded<Status>): Page {
  const snapshots = new Loaded(session, () => session.reader.snapshots());

  function button(title: string, effect: string, full: boolean): unknown {
    const action = {
      title,
      effect,
      asks: 'nothing',
      run: () => session.reader.rebuildSnapshot(full),
    } as const;
    return html`<button class="quiet" @click=${() => confirm(session, action, () => status.reload())}>
      ${title}
    </button>`;
  }
  const buttons = (): unknown =>
    html`<div class="row">
      ${button(say('Rebuild', '重建'), say('A snapshot is made from the last one and the logs.', '根据上一个快照和日志生成新快照。'), false)}
      ${button(say('Scan the shards', '扫描分片'), say('Every name is read from the shards, which loads them for a while.', '将从各分片读取全部用户名，会给分片带来一段时间的负载。'), true)}
    </div>`;
  const headers = (): string[] => [
    say('Version', '版本'),
    say('Made', '生成时间'),
    say('From', '来源'),
    say('Names', '用户名数'),
    say('Capacity', '容量'),
  ];
  return {
    poll: () => snapshots.poll(),
    view: () => [
      card(
        say('Rebuilding', '重建任务'),
        [status.view(rebuildsOf), session.may('admin') ? buttons() : nothing],
        true,
      ),
      card(
        say('Snapshots', '快照'),
        snapshots.view((all) => table(headers(), all.map(rowOf))),
        true,
      ),
    ],
  };
}

function rebuildsOf({ rebuilds = [], nodes = [] }: Status): unknown {
  if (isFailed(rebuilds)) return html`<p>${bad(rebuilds.error)}</p>`;
  const hasBuilder = !isFailed(nodes) && nodes.some(({ service }) => service === 'bloom-builder');
  function lineOf(job: RebuildJob): unknown {
    if (job.state === 'done')
      return say(`Published snapshot ${job.snapshot.version}.`, `已发布快照 ${job.snapshot.version}`);
    if (job.state === 'failed')
      return bad(say(`The last rebuild failed: ${job.error}`, `上次重建失败：${job.error}`));
    if (!hasBuilder)
      return bad(
        say(
          'A rebuild waits for a builder: no bloom-builder is running.',
          '重建任务正在等待：没有正在运行的 bloom-builder',
        ),
      );
    if (job.state === 'waiting') return say('A rebuild waits for its turn.', '重建任务正在排队');
    return html`${say('A rebuild is running.', '正在重建')}<progress
        aria-label=${say('Progress', '进度')}
        value=${job.progress}
      ></progress>`;
  }
  return html`<div role="status">${rebuilds.map((job) => html`<p>${lineOf(job)}</p>`)}</div>`;
}

function rowOf(snapshot: SnapshotInfo): unknown[] {
  if ('refused' in snapshot)
    return [snapshot.version, bad(say(`Refused: ${snapshot.refused}`, `已拒绝：${snapshot.refused}`))];
  const source = snapshot.full
    ? html`<strong>${say('Full scan', '全量扫描')}</strong>`
    : say('The logs', '日志');
  return [
    snapshot.version,
    time(snapshot.createdAt),
    source,
    count(snapshot.count),
    count(snapshot.capacity),
  ];
}
