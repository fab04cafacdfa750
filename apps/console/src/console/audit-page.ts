import type { AuditEntry } from '@dibs/client';
import { html } from 'lit-html';
import { Paged } from './loaded';
import { actionText, bad, card, field, link, onSubmit, type Page, table, time } from './parts';
import { say, type Session } from './session';

export function auditPage(session: Session): Page {
  function search({ actor, day }: Partial<Record<string, string>>): Paged<AuditEntry, string> {
    // A day begins in the reader's own zone, like the times that are shown.
    const query = {
      actor: actor === '' ? undefined : actor,
      since: day ? new Date(`${day}T00:00`).toISOString() : undefined,
    };
    return new Paged(session, async (after) => {
      const { entries, next } = await session.reader.audit({ ...query, after });
      return { items: entries, next };
    });
  }
  let entries = search({});

  const form = (): unknown =>
    html`<form class="fields" @submit=${onSubmit((fields) => (entries = search(fields)))}>
      ${field('actor', say('Actor', '操作者'), { required: false, maxLength: 128 })}
      ${field('day', say('Since', '起始日期'), { required: false, type: 'date' })}
      <button>${say('Filter', '筛选')}</button>
    </form>`;
  const headers = (): string[] => [
    say('When', '时间'),
    say('Who', '操作者'),
    say('What', '操作'),
    say('Name', '用户名'),
    say('Owner', '所有者'),
    say('Reason', '原因'),
  ];
  return {
    view: () =>
      card(
        say('Audit log', '审计日志'),
        [form(), entries.view((all) => table(headers(), all.map(rowOf)))],
        true,
      ),
  };
}

function rowOf({
  at,
  actor,
  key,
  action,
  outcome,
  detail,
  username,
  to,
  ownerId,
  formerOwnerId,
  reason,
}: AuditEntry): unknown[] {
  return [
    time(at),
    key && key !== actor ? `${actor} (${key})` : actor,
    [
      actionText(action),
      detail && `: ${detail}`,
      outcome === 'unknown' ? bad(say(' (outcome unknown)', '（结果未知）')) : '',
    ],
    username && [link('names', username), to && [' → ', link('names', to)]],
    ownerId && [formerOwnerId && [link('owners', formerOwnerId), ' → '], link('owners', ownerId)],
    reason,
  ];
}
