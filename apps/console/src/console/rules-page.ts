import type { Rule, RuleListSummary, RulePreview, StoredRule } from '@dibs/client';
import { html, nothing } from 'lit-html';
import { type Action, confirm } from './dialog';
import { Loaded, Paged } from './loaded';
import { card, count, field, kindText, link, onSubmit, type Page, ruleText, table, time } from './parts';
import { say, type Session } from './session';

const KINDS: readonly Rule['kind'][] = ['protected', 'reserved', 'offensive', 'exception'];

/** A rule can be added only from its preview. */
export function rulesPage(session: Session): Page {
  const rules = new Paged<StoredRule, never>(session, async () => ({
    items: (await session.reader.rules()).reverse(),
  }));
  const lists = new Loaded(session, () => session.reader.ruleLists());
  let trial: { rule: Rule; preview: Loaded<RulePreview> } | undefined;

  const button = (label: string, action: Omit<Action, 'title'>, rule: Rule): unknown =>
    session.may('admin')
      ? html`<button
          class="quiet"
          @click=${() => confirm(session, { ...action, title: `${label}: ${ruleText(rule)}` }, () => rules.loaded.reload())}
        >
          ${label}
        </button>`
      : nothing;

  function preview({ kind, pattern = '', owner, names = '' }: Partial<Record<string, string>>): void {
    const rule = { kind: kind as Rule['kind'], pattern, ownerId: owner === '' ? undefined : owner };
    trial = {
      rule,
      preview: new Loaded(session, () =>
        session.reader.previewRule(rule, { usernames: names.split(/[\s,，]+/).filter(Boolean) }),
      ),
    };
    session.redraw();
  }

  const previewOf = (rule: Rule, { usernames, matched, scanned, examples, next }: RulePreview): unknown => [
    html`<p class="answer">
      ${say(`${ruleText(rule)} matches ${count(matched)} of ${count(scanned)} stored names`, `${ruleText(rule)}匹配已存的 ${count(scanned)} 个用户名中的 ${count(matched)} 个`)}${next ? say(', which are a sample', '（抽样）') : ''}
    </p>`,
    html`<div class="row">${examples.map((name) => link('names', name))}</div>`,
    usernames.length === 0
      ? nothing
      : table(
          [say('Name', '用户名'), say('This rule', '此规则'), say('Already', '已有规则')],
          usernames.map((one) => [
            one.username,
            one.matches ? say('matches', '匹配') : say('does not match', '不匹配'),
            one.rule && ruleText(one.rule),
          ]),
        ),
    html`<div class="row">
      ${button(say('Add the rule', '添加规则'), { effect: say('It holds for new names within seconds. Nobody loses a name.', '几秒内对新用户名生效，不影响已有的用户名。'), asks: 'reason', run: ({ reason }) => session.writer.addRule(rule, reason) }, rule)}
    </div>`,
  ];

  const rowOf = (rule: StoredRule): unknown[] => [
    html`<bdi>${rule.pattern}</bdi>`,
    kindText(rule.kind),
    link('owners', rule.ownerId),
    rule.note,
    time(rule.addedAt),
    button(
      say('Remove', '删除'),
      {
        effect: say('It stops holding within seconds.', '几秒内失效。'),
        asks: 'reason',
        run: ({ reason }) => session.writer.removeRule(rule, reason),
      },
      rule,
    ),
  ];
  const listsTable = (all: readonly RuleListSummary[]): unknown =>
    table(
      [say('List', '列表'), say('Kind', '类型'), say('Rules', '规则数'), say('Imported', '导入时间')],
      all.map((list) => [list.name, kindText(list.kind), count(list.rules), time(list.importedAt)]),
    );

  const form = (): unknown =>
    html`<form class="fields" @submit=${onSubmit(preview)}>
      <label
        ><span>${say('Kind', '类型')}</span
        ><select name="kind">
          ${KINDS.map((kind) => html`<option value=${kind}>${kindText(kind)}</option>`)}
        </select></label
      >
      ${field('pattern', say('Pattern', '模式'))}
      ${field('owner', say('Owner who may have a protected name', '可使用受保护名称的所有者'), { required: false })}
      ${field('names', say('Names to try', '要测试的用户名'), { required: false })}
      <button>${say('Preview', '预览')}</button>
    </form>`;
  return {
    view() {
      const { rule, preview: loaded } = trial ?? {};
      const headers = [
        say('Pattern', '模式'),
        say('Kind', '类型'),
        say('Except for', '例外所有者'),
        say('Note', '备注'),
        say('Added', '添加时间'),
        '',
      ];
      return [
        card(
          say('Try a rule', '测试规则'),
          [form(), rule && loaded?.view((found) => previewOf(rule, found))],
          true,
        ),
        card(
          say('Rules', '规则'),
          rules.view((all) => table(headers, all.map(rowOf))),
          true,
        ),
        card(say('Imported lists', '导入的列表'), lists.view(listsTable), true),
      ];
    },
  };
}
