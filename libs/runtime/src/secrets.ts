import { unescape } from 'node:querystring';

/** Hiding a shorter secret would garble ordinary words, and so show what it is. */
const HIDDEN_LENGTH_MIN = 5;
const URL_WITH_PASSWORD = /([a-z][\w+.-]*:\/\/[^\s:/]*:)([^\s/]+)@/gi;

const known = new Set<string>();

/** From now on, `withoutSecrets` hides this text. */
export function keepSecret(secret: string): void {
  for (const form of [secret, unescape(secret)]) if (form.length >= HIDDEN_LENGTH_MIN) known.add(form);
}

export function keepPasswordsSecret(urls: string): void {
  for (const [, , password = ''] of urls.matchAll(URL_WITH_PASSWORD)) keepSecret(password);
}

/** Servers and libraries repeat what they were sent in their errors, so every message passes through here. */
export function withoutSecrets(text: string): string {
  return [...known]
    .sort((a, b) => b.length - a.length)
    .reduce((rest, secret) => rest.replaceAll(secret, '***'), text.replace(URL_WITH_PASSWORD, '$1***@'));
}

/** A raw / ? or # ends a URL's password early, and the rest would be shown as its host or path. */
export function hasUnencodedPassword(url: string): boolean {
  return /^[^/]*\/\/[^/?#]*[/?#].*@/.test(url);
}
