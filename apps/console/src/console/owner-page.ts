import type { NameRecord } from '@dibs/client';
import { html, nothing } from 'lit-html';
import { type Action, confirm } from './dialog';
import { Paged } from './loaded';
import { card, link, type Page, shown, stateText, table, time } from './parts';
import { say, type Session } from './session';

export function ownerPage(session: Session, ownerId: string): Page {
  const names = new Paged<NameRecord, never>(session, async () => ({
    items: await session.reader.namesOf(ownerId),
  }));
  const erase = (): Action => ({
    title: say(`Erase owner ${shown(ownerId)}`, `抹除所有者 ${shown(ownerId)}`),
    effect: say(
      'Their names and id are deleted everywhere in dibs, and the names stay blocked. This cannot be undone. The reason is kept, so name a ticket, not the person.',
      '其用户名和 ID 将从 dibs 中全部删除，这些用户名会被永久封存，且无法撤销。原因会被保留，请填写工单号，不要写个人信息。',
    ),
    asks: 'reason',
    run: ({ reason }) => session.writer.erase(ownerId, { reason }),
    result: (erased: number) =>
      html`<p>
        ${erased > 0 ? say(`Erased. Names that stay blocked: ${erased}.`, `已抹除。封存的用户名：${erased} 个。`) : say('This owner had no name. If you expected one, check the id.', '该所有者没有用户名。如与预期不符，请核对 ID。')}
      </p>`,
  });
  const rowOf = (record: NameRecord): unknown[] => [
    link('names', record.username),
    stateText(record) + (record.locked ? say(', locked', '，已锁定') : ''),
    time(record.createdAt),
    record.heldUntil && time(record.heldUntil),
    link('names', record.renamedTo),
  ];
  const headers = (): string[] => [
    say('Name', '用户名'),
    say('State', '状态'),
    say('Created', '创建时间'),
    say('Until', '截止'),
    say('Next name', '现用名'),
  ];
  return {
    view: () =>
      card(
        say(`Owner ${shown(ownerId)}`, `所有者 ${shown(ownerId)}`),
        [
          names.view((records) => table(headers(), records.map(rowOf))),
          session.may('support')
            ? html`<div class="row">
                <button class="quiet" @click=${() => confirm(session, erase(), () => names.loaded.reload())}>
                  ${say('Erase', '抹除')}
                </button>
              </div>`
            : nothing,
        ],
        true,
      ),
  };
}
