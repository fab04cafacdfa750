// Who is signed in, and in which language. The key lives only here, and is gone when the page is.
import { type Caller, DibsAdmin } from '@dibs/client';
import { keepLanguage, keptLanguage } from '../language';

let language = keptLanguage();

export const say = (en: string, zh: string): string => (language === 'zh' ? zh : en);

export function switchLanguage(): void {
  language = keepLanguage(language === 'zh' ? 'en' : 'zh');
}

export class Session {
  constructor(
    private readonly key: string,
    readonly caller: Caller,
    /** Draws the page again. */
    readonly redraw: () => void,
    /** For when the key has been revoked. */
    readonly end: () => void,
  ) {}

  /** A read that fails is shown as failed at once. */
  get reader(): DibsAdmin {
    return clientWith(this.key, 0);
  }

  /** A write is repeated, since its outcome may be unknown. */
  get writer(): DibsAdmin {
    return clientWith(this.key, 2);
  }

  /** Only for what the page offers: the server decides. */
  may(role: 'support' | 'admin'): boolean {
    return this.caller.role === 'admin' || this.caller.role === role;
  }
}

export function clientWith(key: string, retries: number): DibsAdmin {
  return new DibsAdmin(location.origin, key, { retries, language });
}
