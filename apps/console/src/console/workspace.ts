import type { Status } from '@dibs/client';
import { html, nothing, type TemplateResult } from 'lit-html';
import { keyed } from 'lit-html/directives/keyed.js';
import { auditPage } from './audit-page';
import { Loaded, messageOf } from './loaded';
import { namePage } from './name-page';
import { overviewPage } from './overview-page';
import { ownerPage } from './owner-page';
import { addressOf, onSubmit, type Page } from './parts';
import { rulesPage } from './rules-page';
import { say, type Session } from './session';
import { snapshotsPage } from './snapshots-page';

/** All that a person sees once they have signed in: the headline, the search, and the page that the URL names. */
export class Workspace {
  private readonly status: Loaded<Status>;
  private page: Page;

  constructor(readonly session: Session) {
    this.status = new Loaded(session, () => session.reader.status());
    this.page = this.pageOfUrl();
  }

  /** Reads everything afresh, as after a change of the URL or the language. */
  open(): void {
    this.close();
    this.page = this.pageOfUrl();
    this.status.reload();
    this.session.redraw();
  }

  poll(): void {
    this.status.poll();
    this.page.poll?.();
  }

  close(): void {
    this.page.close?.();
    for (const dialog of document.querySelectorAll('dialog')) dialog.remove();
  }

  view(): TemplateResult {
    const isCluster = this.status.result?.value.mode === 'cluster';
    const tab = (path: string, title: string): TemplateResult =>
      html`<a href="#/${path}" aria-current=${(location.hash || '#/') === `#/${path}` ? 'page' : 'false'}
        >${title}</a
      >`;
    const search = ({ text = '', kind }: Partial<Record<string, string>>): void => {
      const address = addressOf(kind === 'owners' ? kind : 'names', text);
      if (location.hash === address) this.open();
      else location.hash = address;
    };
    return html`<nav>
        ${tab('', say('Overview', '概览'))}
        ${isCluster ? tab('snapshots', say('Snapshots', '快照')) : nothing}
        ${tab('rules', say('Rules', '规则'))} ${tab('audit', say('Audit log', '审计日志'))}
      </nav>
      <form role="search" class="row" @submit=${onSubmit(search)}>
        <input
          name="text"
          aria-label=${say("A name, or an owner's id", '用户名或所有者 ID')}
          placeholder=${say('Name or owner id', '用户名或所有者 ID')}
          dir="auto"
          autocomplete="off"
          autocapitalize="none"
          maxlength="255"
          required
        />
        <button name="kind" value="names">${say('Name', '查用户名')}</button>
        <button name="kind" value="owners" class="quiet">${say('Owner', '查所有者')}</button>
      </form>
      <section class="health" role="status" aria-label=${say('Health', '健康状况')}>
        ${this.headline()}
      </section>
      <main class="panels">${keyed(this.page, this.page.view())}</main>`;
  }

  private headline(): unknown {
    const { failure, value } = this.status;
    if (failure)
      return html`<p class="critical">
        ${say('The status is not known.', '无法得知 dibs 的状况。')} ${messageOf(failure.error)}
      </p>`;
    if (!value) return html`<p class="muted">${say('Reading the status…', '正在获取状况…')}</p>`;
    if (value.problems.length === 0) return html`<p class="well">${say('All is well.', '一切正常')}</p>`;
    const words = {
      critical: say('Critical', '严重'),
      warning: say('Warning', '警告'),
      notice: say('Notice', '提示'),
    };
    return value.problems.map(
      ({ severity, message }) =>
        html`<p class=${severity}><strong>${words[severity]}</strong> ${message}</p>`,
    );
  }

  private pageOfUrl(): Page {
    const { session, status } = this;
    const [, kind, encoded = ''] = /^#\/(\w+)\/?(.*)/.exec(location.hash) ?? [];
    // Unlike decodeURIComponent, this takes a URL that was typed with a bare % in it.
    const text = new URLSearchParams(`text=${encoded.replace(/[+&]/g, encodeURIComponent)}`).get('text');
    if (kind === 'names' && text) return namePage(session, text);
    if (kind === 'owners' && text) return ownerPage(session, text);
    if (kind === 'rules') return rulesPage(session);
    if (kind === 'audit') return auditPage(session);
    return kind === 'snapshots' ? snapshotsPage(session, status) : overviewPage(session, status);
  }
}
