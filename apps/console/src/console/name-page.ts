import type { CheckResult, Explanation, HistoryEntry, NameRecord } from '@dibs/client';
import { html, nothing } from 'lit-html';
import { deskActions } from './desk';
import { confirm } from './dialog';
import { Loaded, Paged } from './loaded';
import { actionText, card, link, type Page, ruleText, stateText, table, time } from './parts';
import { say, type Session } from './session';

/** The shard, the history and the layers are asked apart, so that each is shown while another is down. */
export function namePage(session: Session, name: string): Page {
  const record = new Loaded(session, () => session.reader.lookUp(name));
  const layers = new Loaded(session, () => session.reader.explain(name));
  const verdict = new Loaded(session, () => session.reader.check(name));
  const history = new Paged<HistoryEntry, number>(session, async (before) => {
    const page = await session.reader.history(name, before);
    return { items: page.history, next: page.next };
  });
  const reload = (): void => [record, layers, verdict, history.loaded].forEach((one) => one.reload());

  const buttons = (found: NameRecord | undefined): unknown =>
    session.may('support')
      ? html`<div class="row">
          ${deskActions(session, name, found).map((action) => html`<button class="quiet" @click=${() => confirm(session, action, reload)}>${action.label}</button>`)}
        </div>`
      : nothing;
  const standing = (found: NameRecord | undefined): unknown => [
    html`<p class="answer">${found ? answerOf(found) : answerWithoutOwner(layers.value, verdict.value)}</p>`,
    found ? table([], factsOf(found, history.loaded.value?.items ?? [])) : nothing,
    buttons(found),
  ];
  return {
    view: () => [
      html`<section class="card wide" aria-label=${say('Answer', '结论')}>
        <h2><bdi>${name}</bdi></h2>
        ${record.view(standing)}
      </section>`,
      card(say('History', '历史'), history.view(historyTable), true),
      card(say('Layers', '各层'), layers.view(layersTable), true),
    ],
  };
}

function answerOf({ state, ownerId, heldUntil, locked }: NameRecord): unknown {
  const until = heldUntil && time(heldUntil);
  const forOwner = ownerId === null ? '' : [say(', for ', '，所有者：'), link('owners', ownerId)];
  if (state === 'active') return [say('Taken by ', '已被占用，所有者：'), link('owners', ownerId)];
  if (state === 'pending') return [say('A rename to it is under way', '正在改为该用户名'), forOwner];
  if (state === 'reserved')
    return [
      say(`Kept until ${until ?? ''}`, `预留至 ${until ?? ''}`),
      forOwner || say(', for a signup', '，用于注册'),
    ];
  if (until) return [say(`Held until ${until}`, `冷却至 ${until}`), forOwner];
  if (ownerId === null) return say('Blocked for good: its owner was erased', '永久封存：其所有者已被抹除');
  return [
    locked ? say('Held while it is locked', '锁定期间保持冷却') : say('Held for good', '永久保留'),
    forOwner,
  ];
}

function answerWithoutOwner(explanation: Explanation | undefined, verdict: CheckResult | undefined): string {
  if (!explanation)
    return say('Nobody has it. Whether the rules allow it is not known.', '无人使用。尚不知道规则是否允许。');
  const { layers, rule } = explanation;
  if (layers.policy === 'allowed') return say('Free', '可以注册');
  if (rule && layers.policy === 'reserved')
    return say(`Reserved by the rule ${ruleText(rule)}`, `被规则${ruleText(rule)}保留`);
  if (rule && layers.policy === 'offensive')
    return say(`Refused by the rule ${ruleText(rule)}`, `被规则${ruleText(rule)}拒绝`);
  return `${say('Not allowed.', '不允许使用。')} ${verdict?.message ?? ''}`;
}

function factsOf(
  { username, locked, createdAt, renamedTo }: NameRecord,
  history: readonly HistoryEntry[],
): unknown[][] {
  // Only what came with this owner.
  const formerName = history.find((entry) => entry.createdAt === createdAt && entry.renamedFrom)?.renamedFrom;
  return [
    [say('Stored as', '存储的写法'), username !== null && html`<bdi>${username}</bdi>`],
    [say('Created', '创建时间'), time(createdAt)],
    [say('Lock', '锁定'), locked ? say('Locked', '已锁定') : say('Not locked', '未锁定')],
    [say('Former name', '曾用名'), formerName && link('names', formerName)],
    [say('Next name', '现用名'), renamedTo && link('names', renamedTo)],
  ].filter(([, value]) => value);
}

function historyTable(entries: readonly HistoryEntry[]): unknown {
  return table(
    [
      say('When', '时间'),
      say('What', '操作'),
      say('State', '状态'),
      say('Owner', '所有者'),
      say('By', '操作者'),
      say('Reason', '原因'),
    ],
    entries.map((entry) => {
      const { at, action, ownerId, actor, reason, renamedFrom, renamedTo } = entry;
      const other =
        action === 'rename_away'
          ? renamedTo && [' → ', link('names', renamedTo)]
          : renamedFrom && [' ← ', link('names', renamedFrom)];
      return [
        time(at),
        [actionText(action), other],
        stateText(entry),
        link('owners', ownerId),
        actor,
        reason,
      ];
    }),
  );
}

function layersTable({ key, nameId, slot, shard, layers }: Explanation): unknown {
  const titles: Partial<Record<string, string>> = {
    policy: '规则',
    filter: '过滤器',
    local: '本地缓存',
    redis: 'Redis',
    shard: '分片',
    ...{
      allowed: '允许',
      'cannot rule it out': '无法排除',
      'not cached': '未缓存',
      taken: '已占用',
      free: '空闲',
    },
    ...{ active: '使用中', held: '冷却中', pending: '改名中', reserved: '保留', offensive: '不雅' },
  };
  const translated = (text = ''): string => say(text, titles[text] ?? text);
  return table(
    [],
    [
      ...Object.entries(layers).map(([layer, answer]) => [translated(layer), translated(answer)]),
      [say('key', '键'), key],
      ['id', nameId],
      [say('slot', '槽位'), `${slot}, ${shard}`],
    ],
  );
}
