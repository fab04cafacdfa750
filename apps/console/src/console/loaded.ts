import { DibsError } from '@dibs/client';
import { html, type TemplateResult } from 'lit-html';
import { say, type Session } from './session';

const SCREENFUL = 25;

/** What went wrong, for a person. */
export function messageOf(error: unknown): string {
  if (!(error instanceof DibsError)) return say('dibs does not answer.', 'dibs 没有响应');
  const known: Partial<Record<string, string>> = {
    unavailable: say('A shard or a service that this needs does not answer.', '所需的分片或服务没有响应'),
    migrating: say(
      'A migration is under way, and dibs does not have every name yet.',
      '正在迁移，dibs 还没有全部用户名',
    ),
    restoring: say('A restore is under way.', '正在恢复'),
    forbidden: say('Your key may not do this.', '你的密钥无权执行此操作'),
    locked: say('The name is locked. Unlock it first.', '该用户名已锁定，请先解锁'),
    not_owner: say('The name has changed hands. Look at it again.', '该用户名已易主，请重新查看'),
  };
  return known[error.code] ?? error.message;
}

/** An answer that belongs to one page. It can reach no other, so a slow one never overwrites a later look-up. */
export class Loaded<T> {
  result: { readonly value: T } | undefined;
  failure: { readonly error: unknown } | undefined;
  private asked = 0;
  private answered = 0;

  constructor(
    private readonly session: Session,
    private readonly read: () => Promise<T>,
  ) {
    this.reload();
  }

  get value(): T | undefined {
    return this.failure ? undefined : this.result?.value;
  }

  /** Unless an answer is still on its way. */
  poll(): void {
    if (this.answered === this.asked) this.reload();
  }

  reload(): void {
    const turn = ++this.asked;
    const settle = (changes: Partial<Loaded<T>>): void => {
      if (turn !== this.asked) return;
      Object.assign(this, { answered: turn, failure: undefined, ...changes });
      this.session.redraw();
    };
    this.read().then(
      (value) => settle({ result: { value } }),
      (error: unknown) =>
        error instanceof DibsError && error.code === 'unauthorized'
          ? this.session.end()
          : settle({ failure: { error } }),
    );
  }

  /** A failure is never shown as an empty answer. */
  view(show: (value: T) => unknown): unknown {
    if (this.failure) return this.failureView(this.failure.error);
    return this.result ? show(this.result.value) : html`<p class="muted">${say('Loading…', '正在加载…')}</p>`;
  }

  private failureView(error: unknown): TemplateResult {
    return html`<p class="bad" role="alert">${say('Not known.', '无法得知。')} ${messageOf(error)}</p>
      <button class="quiet" @click=${() => this.reload()}>${say('Try again', '重试')}</button>`;
  }
}

/** A list that the server gives in pages, and that is shown a screenful at a time. */
export class Paged<Item, Cursor> {
  readonly loaded: Loaded<{ items: readonly Item[]; next?: Cursor | undefined }>;
  private shown = SCREENFUL;

  constructor(
    session: Session,
    read: (cursor?: Cursor) => Promise<{ items: readonly Item[]; next?: Cursor | undefined }>,
  ) {
    this.loaded = new Loaded(session, async () => {
      let page = await read();
      const items = [...page.items];
      while (page.next !== undefined && items.length < this.shown)
        items.push(...(page = await read(page.next)).items);
      return { items, next: page.next };
    });
  }

  view(show: (items: readonly Item[]) => unknown): unknown {
    const more = (): void => {
      this.shown += SCREENFUL;
      this.loaded.reload();
    };
    return this.loaded.view(({ items, next }) => [
      show(items.slice(0, this.shown)),
      items.length > this.shown || next !== undefined
        ? html`<button class="quiet" @click=${more}>${say('Show more', '显示更多')}</button>`
        : '',
    ]);
  }
}
