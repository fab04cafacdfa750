// lit-html writes every value as text, so no name can become markup.
import type { Failed, MatchedRule, NameRecord } from '@dibs/client';
import { html, nothing, type TemplateResult } from 'lit-html';
import { say } from './session';

export interface Page {
  view(): unknown;
  /** Called every few seconds. */
  poll?(): void;
  close?(): void;
}

export const count = (value: number): string => value.toLocaleString('en');
export const bad = (text: string): TemplateResult => html`<span class="bad">${text}</span>`;
export const isFailed = (part: unknown): part is Failed =>
  typeof part === 'object' && part !== null && 'error' in part;

export function time(iso: string): string {
  const parts = {
    year: 'numeric',
    month: 'short',
    day: 'numeric',
    hour: '2-digit',
    minute: '2-digit',
    second: '2-digit',
  } as const;
  return new Date(iso).toLocaleString(say('en-GB', 'zh-CN'), { ...parts, timeZoneName: 'short' });
}

/** After the #, so that no name reaches a server's log. */
export const addressOf = (kind: 'names' | 'owners', text: string): string =>
  `#/${kind}/${encodeURIComponent(text.toWellFormed())}`;

export function link(kind: 'names' | 'owners', text: string | null | undefined): unknown {
  return text ? html`<a href=${addressOf(kind, text)}><bdi>${shown(text)}</bdi></a>` : nothing;
}

/** An owner's id may begin or end with a space, which only quotes can show. */
export const shown = (text: string): string => (text === text.trim() ? text : JSON.stringify(text));

export function card(title: string, body: unknown, wide = false): TemplateResult {
  return html`<section class="card ${wide ? 'wide' : ''}" aria-label=${title}>
    <h2>${title}</h2>
    ${body}
  </section>`;
}

/** On a phone, each row of a table with headers becomes a block, in which each cell has its header. */
export function table(headers: readonly string[], rows: readonly unknown[][]): TemplateResult {
  if (rows.length === 0) return html`<p class="muted">${say('None.', '无')}</p>`;
  const head = html`<thead>
    <tr>
      ${headers.map((header) => html`<th scope="col">${header}</th>`)}
    </tr>
  </thead>`;
  const rowOf = ([first, ...rest]: unknown[]): TemplateResult =>
    html`<tr>
      <th scope="row">${first}</th>
      ${rest.map((cell, at) => (cell === undefined || cell === nothing ? html`<td></td>` : html`<td data-header=${headers[at + 1] ?? ''}>${cell}</td>`))}
    </tr>`;
  return html`<table class=${headers.length > 4 ? 'stacks' : ''}>
    ${headers.length > 0 ? head : nothing}
    <tbody>
      ${rows.map(rowOf)}
    </tbody>
  </table>`;
}

/** A form's handler, which is given its fields' text without the spaces that a paste brings. */
export function onSubmit(
  handle: (fields: Partial<Record<string, string>>) => unknown,
): (event: SubmitEvent) => void {
  return (event) => {
    event.preventDefault();
    const fields = [...new FormData(event.target as HTMLFormElement, event.submitter)] as [string, string][];
    handle(Object.fromEntries(fields.map(([name, text]) => [name, text.trim()])));
  };
}

export function field(
  name: string,
  label: string,
  { required = true, type = 'text', maxLength = 500 } = {},
): TemplateResult {
  return html`<label class=${type}
    ><span>${label}</span
    ><input
      name=${name}
      type=${type}
      ?required=${required}
      maxlength=${maxLength}
      dir="auto"
      autocomplete="off"
      autocapitalize="none"
  /></label>`;
}

export function stateText({ state }: Pick<NameRecord, 'state'>): string {
  return say(
    state,
    { active: '使用中', held: '冷却中', reserved: '已预留', pending: '改名中', free: '空闲' }[state],
  );
}

export function kindText(kind: MatchedRule['kind']): string {
  return say(kind, { reserved: '保留', protected: '受保护', offensive: '不雅', exception: '例外' }[kind]);
}

export function ruleText({ kind, pattern, list, builtIn }: MatchedRule): string {
  const source =
    list === undefined
      ? ''
      : builtIn
        ? say(', built in', '，内置')
        : say(`, in the list ${list}`, `，属于列表 ${list}`);
  return say(`“${pattern}” (${kind}${source})`, `“${pattern}”（${kindText(kind)}${source}）`);
}

const ACTIONS_ZH: Partial<Record<string, string>> = {
  ...{
    reserve: '预留',
    extend: '续期',
    cancel: '取消预留',
    grant: '授权',
    register: '注册',
    import: '导入',
    assign: '分配',
  },
  ...{
    rename_begin: '开始改名',
    rename_away: '改为新名',
    rename: '改名',
    undo: '撤销改名',
    release: '释放',
    transfer: '转移',
  },
  ...{
    lock: '锁定',
    unlock: '解锁',
    erase: '抹除',
    expire: '到期',
    export: '导出',
    verify: '核对',
    repair: '修复',
  },
  ...{ 'rule.add': '添加规则', 'rule.remove': '删除规则', 'key.add': '添加密钥', 'key.revoke': '吊销密钥' },
};

/** What only operators do goes by the name of its command. */
export function actionText(action: string): string {
  return say(action.replace('_', ' '), ACTIONS_ZH[action] ?? action);
}
