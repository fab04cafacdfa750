import { languageOf, TEXTS } from './texts';

/** Shown as the element's `state` attribute, for styling. */
export type State = 'empty' | 'checking' | 'verifying' | 'available' | 'current' | 'unavailable' | 'unknown';

const STATUS_ID = 'dibs-status-';
let views = 0;

function part<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.setAttribute('data-dibs', '');
  return element;
}

/** What the field adds to the page: its message, its suggestions, and the input's validity. */
export class View {
  state: State = 'empty';
  private readonly status = part('p', { id: `${STATUS_ID}${++views}`, role: 'status' });
  private readonly offers = part('div', { role: 'group', hidden: true });
  /** The validity message that this set. Any other is the page's own, and is left alone. */
  private ownMessage = '';

  constructor(
    private readonly host: HTMLElement,
    private readonly onPick: (name: string) => void,
  ) {}

  /** A framework may have taken these parts out, or have put back dead copies of them from saved HTML. */
  attach(input: HTMLInputElement | null): void {
    const { host, status, offers } = this;
    for (const copy of host.querySelectorAll(':scope > [data-dibs]'))
      if (copy !== status && copy !== offers) copy.remove();
    if (!input) return;
    if (host.lastElementChild !== offers || offers.previousElementSibling !== status)
      host.append(status, offers);
    const others = (input.getAttribute('aria-describedby') ?? '')
      .split(' ')
      .filter((id) => id && !id.startsWith(STATUS_ID));
    input.setAttribute('aria-describedby', [...others, status.id].join(' '));
  }

  show(
    input: HTMLInputElement | null,
    state: State,
    message?: string,
    suggestions: readonly string[] = [],
  ): void {
    const texts = TEXTS[languageOf(this.host)];
    this.host.setAttribute('state', (this.state = state));
    this.status.textContent = message ?? (state === 'empty' || state === 'unavailable' ? '' : texts[state]);
    if (input) this.setValidity(input);
    this.offers.ariaLabel = texts.suggestions;
    this.offers.hidden = suggestions.length === 0 || !input?.matches(':read-write');
    const buttons = suggestions.map((name) =>
      part('button', { type: 'button', dir: 'auto', textContent: name, onclick: () => this.onPick(name) }),
    );
    this.offers.replaceChildren(
      part('span', { textContent: texts.suggestions, ariaHidden: 'true' }),
      ...buttons.flatMap((button) => [' ', button]),
    );
  }

  /** Only a refusal holds the form back. The registration decides the rest. */
  setValidity(input: HTMLInputElement): void {
    const isRefused = this.state === 'unavailable';
    if (input.validity.customError && input.validationMessage !== this.ownMessage) return;
    input.setCustomValidity((this.ownMessage = isRefused ? this.status.textContent || this.state : ''));
    input.setAttribute('aria-invalid', String(isRefused));
  }
}
