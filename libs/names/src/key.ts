// Ids derive from keys, so nothing here may ever change. That is why it uses only the frozen
// table and normalize(), which Unicode keeps stable: no \p{}, no trim(), and toLowerCase() only on ASCII.
import { characterClass } from './ranges';
import table from './tables/key.json' with { type: 'json' };

export interface Name {
  /** What the person typed: trimmed, width-mapped and NFC, with capitals kept. */
  readonly username: string;
  /** The exact key: the canonical form that decides sameness. Any text has one, and it is not for showing. */
  readonly key: string;
}

/** Normalising a pile of marks takes quadratic time. Longer text can never be stored, and is its own key. */
const NORMALIZED_LENGTH_MAX = 1024;

const PLAIN = /^[!-~]*$/;
const SPACE = /[\t-\r \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff]/;
const NORMALIZABLE = new RegExp(`${characterClass(table.normalizable)}+`, 'gu');
const WIDTH = new Map(Object.entries(table.width));
const CANONICAL = new Map(Object.entries(table.map));

/** No step below changes common Han characters, except the few that look like another character. */
const PLAIN_OR_HAN = /^[!-~\u4e00-\u9fff]*$/;
const MAPPED_HAN = new RegExp(
  `[${[...CANONICAL.keys()].filter((char) => PLAIN_OR_HAN.test(char)).join('')}]`,
);

export function parseName(input: string): Name {
  if (PLAIN.test(input)) return { username: input, key: input.toLowerCase() };
  if (PLAIN_OR_HAN.test(input) && !MAPPED_HAN.test(input)) return { username: input, key: lowerAscii(input) };

  const text = trim(input.toWellFormed());
  if (text.length > NORMALIZED_LENGTH_MAX) return { username: text, key: lowerAscii(text) };

  const username = normalize(replaceEach(text, WIDTH), 'NFC');
  const visible = trim(username.replace(/\u200c|\u200d/g, ''));
  const mapped = lowerAscii(replaceEach(normalize(visible, 'NFD'), CANONICAL));
  // A dot above a letter that has a dot, or is as tall as one, cannot be seen.
  return { username, key: normalize(normalize(mapped, 'NFD').replace(/([ijl])\u0307+/g, '$1'), 'NFC') };
}

function trim(text: string): string {
  let start = 0;
  let end = text.length;
  while (start < end && SPACE.test(text.charAt(start))) start++;
  while (start < end && SPACE.test(text.charAt(end - 1))) end--;
  return text.slice(start, end);
}

/** Characters newer than Unicode 15 are left alone, since one Node may know them and another not. */
function normalize(text: string, form: 'NFC' | 'NFD'): string {
  return text.replace(NORMALIZABLE, (run) => run.normalize(form));
}

function lowerAscii(text: string): string {
  return text.replace(/[A-Z]+/g, (capitals) => capitals.toLowerCase());
}

function replaceEach(text: string, replacements: ReadonlyMap<string, string>): string {
  let result = '';
  for (const char of text) result += replacements.get(char) ?? char;
  return result;
}
