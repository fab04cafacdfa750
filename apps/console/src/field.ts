// <dibs-username><input name="username"></dibs-username>: checks the name as it is typed. It needs no key.
import { ask } from './field/ask';
import { languageOf } from './field/texts';
import { type State, View } from './field/view';

const PAUSE_MS = 300;
const SUBMIT_WAIT_MS = 2000;
/** After each failure in a row. Then it waits for the next key. */
const RETRY_SECONDS = [1, 2, 4, 8, ...Array<number>(30).fill(10)];
const SUGGESTIONS = { usual: 3, max: 10 };

const folded = (name: string): string => name.trim().normalize('NFKC').toLowerCase();

class DibsUsername extends HTMLElement {
  static readonly observedAttributes = ['current', 'endpoint', 'suggest', 'lang'];

  private readonly view = new View(this, (name) => this.take(name));
  private readonly observer = new MutationObserver(() => this.refresh());
  private connection = new AbortController();
  private asking = new AbortController();
  /** What the state is about. A script, a framework or the Back button can change either without an event. */
  private checked: { input: HTMLInputElement | null; value: string | undefined } | undefined;
  private answered = Promise.resolve();
  private submitting: 'no' | 'waiting' | 'now' = 'no';

  connectedCallback(): void {
    const options = { capture: true, signal: (this.connection = new AbortController()).signal };
    const root = this.getRootNode();
    // An input method's unfinished letters are not the name.
    this.addEventListener('input', (event) => (event.isComposing ? this.forget() : this.check()), options);
    this.addEventListener('compositionend', () => this.check(), options);
    // These come before the browser validates the form, so that an old refusal does not hold back a new value.
    for (const type of ['click', 'keydown', 'invalid'])
      root.addEventListener(type, () => this.checked && this.refresh(), options);
    root.addEventListener('submit', (event) => this.guard(event as SubmitEvent), options);
    // The value changes only after these.
    const soon = (): unknown => setTimeout(() => this.refresh());
    root.addEventListener('reset', soon, options);
    // A page that comes back from the browser's cache has an old answer.
    addEventListener('pageshow', ({ persisted }) => (persisted ? this.check() : soon()), options);
    this.observer.observe(this, { childList: true, subtree: true });
    this.checked = undefined;
    this.refresh();
  }

  disconnectedCallback(): void {
    this.observer.disconnect();
    this.connection.abort();
    this.asking.abort();
  }

  attributeChangedCallback(): void {
    if (this.checked) this.check();
  }

  /** Checks again, as after a change of language. */
  check(pauseMs = PAUSE_MS): void {
    this.forget();
    const { input } = this;
    const value = input?.value;
    this.checked = { input, value };
    const current = this.getAttribute('current');
    if (value && current && folded(value) === folded(current)) this.show('current');
    else if (value) {
      this.show('checking');
      this.answered = this.askAfter(pauseMs, value, this.asking.signal);
    }
  }

  private get input(): HTMLInputElement | null {
    return this.querySelector('input:not([type=hidden])');
  }

  private show(state: State, message?: string, suggestions?: readonly string[]): void {
    this.view.show(this.input, state, message, suggestions);
    this.observer.takeRecords();
  }

  /** An answer that is still on its way is now about another name. */
  private forget(): void {
    this.asking.abort();
    this.asking = new AbortController();
    this.checked = undefined;
    this.show('empty');
  }

  private refresh(): void {
    const { input, checked } = this;
    this.view.attach(input);
    this.observer.takeRecords();
    if (input !== checked?.input || input?.value !== checked.value) this.check();
  }

  /** Settles at the first answer or failure. After a failure it goes on trying. */
  private async askAfter(pauseMs: number, value: string, signal: AbortSignal, failures = 0): Promise<void> {
    await new Promise((resolve) => setTimeout(resolve, pauseMs));
    const wanted = parseInt(this.getAttribute('suggest') ?? '');
    const answer = await ask({
      endpoint: this.getAttribute('endpoint') ?? '',
      username: value.trim() || value,
      suggest: Number.isNaN(wanted) ? SUGGESTIONS.usual : Math.min(Math.max(wanted, 0), SUGGESTIONS.max),
      language: languageOf(this),
      signal,
      onChallenge: () => signal.aborted || this.show('verifying'),
    }).catch(() => undefined);
    if (signal.aborted) return;
    if (answer && 'available' in answer) {
      this.show(answer.available ? 'available' : 'unavailable', answer.message, answer.suggestions);
      this.dispatchEvent(new CustomEvent('dibs-check', { detail: answer, bubbles: true }));
      return;
    }
    this.show('unknown', answer?.code === 'rate_limited' ? answer.detail : undefined);
    const seconds = RETRY_SECONDS[failures];
    if (seconds)
      void this.askAfter(1000 * Math.max(seconds, answer?.retryAfter ?? 0), value, signal, failures + 1);
  }

  /** Holds a submission back until the name has been checked, or for a moment, and then repeats it. */
  private guard(event: SubmitEvent): void {
    const { input } = this;
    const { submitter } = event;
    const form = input?.form;
    if (
      !form ||
      form !== event.target ||
      !input.willValidate ||
      form.noValidate ||
      submitter?.hasAttribute('formnovalidate')
    )
      return;
    this.refresh();
    const isOpen = this.view.state === 'checking' || this.view.state === 'verifying';
    if (this.view.state !== 'unavailable' && (!isOpen || this.submitting === 'now')) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (!isOpen) {
      // The page has cleared the refusal, or the browser would not have come this far.
      this.view.setValidity(input);
      input.reportValidity();
    } else if (this.submitting === 'no') {
      void this.submitWhenChecked(form, submitter);
    }
  }

  private async submitWhenChecked(form: HTMLFormElement, submitter: HTMLElement | null): Promise<void> {
    if (this.view.state === 'checking') this.check(0);
    const value = this.input?.value;
    this.submitting = 'waiting';
    await Promise.race([this.answered, new Promise((resolve) => setTimeout(resolve, SUBMIT_WAIT_MS))]);
    this.submitting = 'now';
    // Somebody who has typed on has changed their mind.
    if (this.input?.value === value) form.requestSubmit(submitter?.isConnected ? submitter : null);
    this.submitting = 'no';
  }

  private take(name: string): void {
    const { input } = this;
    if (!input?.matches(':read-write')) return;
    // React wraps the input's own setter, and would take a value that came through it for its own.
    Reflect.set(HTMLInputElement.prototype, 'value', name, input);
    input.focus();
    for (const type of ['input', 'change']) input.dispatchEvent(new Event(type, { bubbles: true }));
  }
}

if (!customElements.get('dibs-username')) customElements.define('dibs-username', DibsUsername);
export type { DibsUsername };
