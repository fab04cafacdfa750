import { DibsError } from '@dibs/client';
import { html, nothing, render, type TemplateResult } from 'lit-html';
import { messageOf } from './console/loaded';
import { field, onSubmit } from './console/parts';
import { clientWith, say, Session, switchLanguage } from './console/session';
import { Workspace } from './console/workspace';

const POLL_MS = 2000;

let workspace: Workspace | undefined;
/** Why nobody is signed in. A function, so that it follows the language. */
let notice: (() => string) | undefined;

const unknownKey = (): string =>
  say(
    'dibs does not know this key. It may be mistyped, or have been revoked.',
    'dibs 不认识这个密钥，它可能输错了，或已被吊销。',
  );
const serviceKey = (): string =>
  say(
    "This is a backend's key. Use your own, or DIBS_ADMIN_KEY.",
    '这是后端服务的密钥。请使用你自己的密钥或 DIBS_ADMIN_KEY。',
  );

async function signIn({ key: typed = '' }: Partial<Record<string, string>>): Promise<void> {
  const key = typed.trim();
  try {
    // A header could not carry any other.
    if (/^[!-~]{1,255}$/.test(key)) {
      const session: Session = new Session(
        key,
        await clientWith(key, 0).me(),
        draw,
        () => workspace?.session === session && signOut(unknownKey),
      );
      workspace = new Workspace(session);
    } else notice = unknownKey;
  } catch (error) {
    const code = error instanceof DibsError ? error.code : undefined;
    notice =
      code === 'unauthorized' ? unknownKey : code === 'forbidden' ? serviceKey : () => messageOf(error);
  }
  draw();
}

/** The URL may hold a name too. */
function signOut(why?: () => string): void {
  workspace?.close();
  [workspace, notice] = [undefined, why];
  history.replaceState(null, '', location.pathname + location.search);
  draw();
}

function signInForm(): TemplateResult {
  return html`<main class="card narrow">
    <form @submit=${onSubmit(signIn)}>
      ${field('key', say('Your own key, or the admin key', '你自己的密钥，或管理员密钥'), { type: 'password' })}
      <p role="alert" class="bad">${notice?.()}</p>
      <button>${say('Sign in', '登录')}</button>
    </form>
  </main>`;
}

function draw(): void {
  document.documentElement.lang = say('en', 'zh');
  document.title = say('Console · dibs', '控制台 · dibs');
  const { name, role } = workspace?.session.caller ?? {};
  const onLanguage = (): void => {
    switchLanguage();
    workspace?.open();
    draw();
  };
  render(
    html`<header>
        <h1>dibs</h1>
        ${workspace ? html`<span class="muted"><bdi>${name}</bdi> · ${role}</span>` : nothing}
        <button class="quiet" lang=${say('zh', 'en')} @click=${onLanguage}>${say('中文', 'English')}</button>
        ${workspace ? html`<button class="quiet" @click=${() => signOut()}>${say('Sign out', '退出')}</button>` : nothing}
      </header>
      ${workspace?.view() ?? signInForm()}`,
    document.getElementById('console') as HTMLElement,
  );
}

addEventListener('hashchange', () => workspace?.open());
setInterval(() => document.hidden || workspace?.poll(), POLL_MS);
draw();
