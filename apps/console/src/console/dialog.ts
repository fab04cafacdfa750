import { DibsError } from '@dibs/client';
import { html, nothing, render } from 'lit-html';
import { messageOf } from './loaded';
import { field, onSubmit } from './parts';
import { say, type Session } from './session';

export interface Action {
  readonly title: string;
  /** What will happen, in a sentence or two. */
  readonly effect: string;
  readonly fields?: unknown;
  /** `signed` also asks who is acting, if the key does not say. */
  readonly asks: 'signed' | 'reason' | 'nothing';
  readonly run: (fields: Partial<Record<string, string>> & { reason: string }) => Promise<unknown>;
  /** Shows what `run` gave, in place of closing the dialog. */
  readonly result?: (outcome: never) => unknown;
}

/** Asks for a reason and a confirmation, and then acts. `onEnd` is called after every try, since a failed one may have written. */
export function confirm(
  session: Session,
  { title, effect, fields, asks, run, result }: Action,
  onEnd: () => void,
): void {
  const dialog = Object.assign(document.createElement('dialog'), { ariaLabel: title });
  const close = html`<button type="button" class="quiet" @click=${() => dialog.close()}>
    ${say('Close', '关闭')}
  </button>`;

  async function submit(given: Partial<Record<string, string>>): Promise<void> {
    draw(true);
    try {
      const outcome = await run({ ...given, reason: given.reason ?? '' });
      if (result)
        render(
          html`<h2>${title}</h2>
            ${result(outcome as never)}
            <div class="row">${close}</div>`,
          dialog,
        );
      else dialog.close();
    } catch (error) {
      const isRefused = error instanceof DibsError && error.problem.status < 500;
      draw(
        false,
        `${messageOf(error)} ${isRefused ? '' : say('It may have been done: look before you repeat it.', '操作可能已生效，请先查看再重试')}`,
      );
    }
    onEnd();
  }

  function draw(isBusy: boolean, failure = ''): void {
    render(
      html`<form @submit=${onSubmit(submit)}>
        <h2><bdi>${title}</bdi></h2>
        <p>${effect}</p>
        ${fields}
        ${asks === 'signed' && !session.caller.named ? field('actor', say('Your name', '你的名字'), { maxLength: 128 }) : nothing}
        ${asks === 'nothing' ? nothing : field('reason', say('Reason', '原因'), { maxLength: 200 })}
        <p class="bad" role="alert">${failure}</p>
        <div class="row"><button ?disabled=${isBusy}>${say('Confirm', '确认')}</button>${close}</div>
      </form>`,
      dialog,
    );
  }

  dialog.onclose = () => dialog.remove();
  draw(false);
  document.body.append(dialog);
  dialog.showModal();
}
