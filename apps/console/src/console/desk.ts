import type { Grant, NameRecord } from '@dibs/client';
import { html } from 'lit-html';
import type { Action } from './dialog';
import { field, time } from './parts';
import { say, type Session } from './session';

export type DeskAction = Action & { readonly label: string };

/** What support can do with a name as it stands. Each write names the owner that the page showed, so it fails if that has changed. */
export function deskActions({ writer }: Session, name: string, record: NameRecord | undefined): DeskAction[] {
  const ownerId = record?.ownerId ?? undefined;
  const action = (label: string, effect: string, run: Action['run'], fields?: unknown): DeskAction => ({
    label,
    title: `${label}: ${name}`,
    effect,
    asks: 'signed',
    run,
    fields,
  });
  const newOwner = field('owner', say("The new owner's id", '新所有者的 ID'), { maxLength: 128 });

  const assign = action(
    say('Assign', '分配'),
    say(
      'The name goes to this owner at once, whatever the rules say.',
      '该用户名将立即归此所有者，不受规则限制。',
    ),
    ({ actor, reason, owner = '' }) => writer.support('assign', name, { actor, reason, ownerId: owner }),
    newOwner,
  );
  const grant = {
    ...action(
      say('Grant', '授权'),
      say(
        'The name is kept for this owner for 7 days. They register it with the code that you get.',
        '该用户名将为此所有者保留 7 天，凭你得到的授权码注册。',
      ),
      ({ actor, reason, owner = '' }) => writer.grant(name, { actor, reason, ownerId: owner }),
      newOwner,
    ),
    result: (granted: Grant) =>
      html`<p>
          ${say('The code is shown only now, and lasts until', '授权码只显示这一次，有效期至')}
          ${time(granted.expiresAt)}
        </p>
        <p><code>${granted.grant}</code></p>`,
  };
  const rename = action(
    say('Rename', '改名'),
    say(
      'The owner gets the new name. Unless only its capitals change, the old one is held, and they cannot go back to it.',
      '所有者将使用新用户名。除非只改大小写，旧用户名将进入冷却期，且不能改回。',
    ),
    ({ actor, reason, to = '' }) =>
      writer.support('rename', name, { actor, reason, to, ownerId: ownerId ?? '' }),
    field('to', say('The new name', '新用户名')),
  );
  const transfer = action(
    say('Transfer', '转移'),
    say(
      'The name goes to another owner at once. Whoever has it now loses it.',
      '该用户名将立即转给另一位所有者，现在的所有者会失去它。',
    ),
    ({ actor, reason, owner = '' }) =>
      writer.support('transfer', name, { actor, reason, to: owner, from: ownerId }),
    newOwner,
  );
  const release = action(
    say('Release', '释放'),
    say(
      'The name is taken away. It is held for a while, unless you free it.',
      '该用户名将被收回并进入冷却期，除非你选择立即放开。',
    ),
    ({ actor, reason, free }) => writer.support('release', name, { actor, reason, ownerId, hold: !free }),
    field('free', say('Free it at once, for anyone', '立即放开，任何人都可注册'), {
      type: 'checkbox',
      required: false,
    }),
  );
  const free = (effect: string): DeskAction =>
    action(release.label, effect, ({ actor, reason }) =>
      writer.support('release', name, { actor, reason, ownerId, hold: false }),
    );
  const lock = action(
    say('Lock', '锁定'),
    say(
      'The name cannot be renamed, released or erased until it is unlocked.',
      '解锁之前，该用户名不能改名、释放或抹除。',
    ),
    ({ actor, reason }) => writer.support('lock', name, { actor, reason }),
  );
  const unlock = action(
    say('Unlock', '解锁'),
    say('The lock is lifted.', '锁定将被解除。'),
    ({ actor, reason }) => writer.support('unlock', name, { actor, reason }),
  );

  if (!record) return [assign, grant];
  if (record.state === 'reserved')
    return [free(say('It is no longer kept, and is free at once.', '取消预留，该用户名立即放开。'))];
  if (record.username === null && !record.locked)
    return [
      transfer,
      free(say('The block is lifted, and anyone may register it.', '解除封存，任何人都可注册。')),
    ];
  if (record.state === 'pending') return [];
  return [
    ...(record.state === 'active' ? [rename] : []),
    transfer,
    ...(record.locked ? [unlock] : [release, lock]),
  ];
}
