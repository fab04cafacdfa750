// Makes a name for somebody who has not chosen one, such as a person who signs up through another site.
import { hash } from 'node:crypto';
import type { Syntax } from '@dibs/contract';
import { lettersOf, traitsOf } from './characters';
import { parseName } from './key';
import type { Policy } from './policy';
import { cut, numbered } from './variants';

/** How many digits each try adds. Even the commonest name has a free number with the last. */
const DIGITS = [2, 2, 3, 4, 6, 9];
const RANDOM_NAMES = 50;
const RANDOM_LENGTH = 12;
/** From the tag or the @ of an address, to its end. An @ that begins a word is a handle's. */
const DOMAIN = /(\+[^\s@]*)?((?<=\S)@\s*|\s@\s+|(?<!\S)@(?=\S+\.\w))[^\s>]*/gu;
const HAN_NAME = /^\p{Script=Han}{2,4}$/u;
const DOUBLE_SURNAME =
  /^(欧阳|歐陽|司马|司馬|上官|诸葛|諸葛|东方|東方|皇甫|尉迟|公孙|慕容|令狐|夏侯|司徒|长孙|宇文|端木|南宫|独孤)./u;

export interface Wish {
  readonly hints: readonly string[];
  readonly ascii: boolean;
  readonly ownerId: string;
}

/** Allowed names, the likest first. With enough tries, one of them is free. One `seed` always gives the same ones. */
export async function* candidatesFrom(
  { hints, ascii, ownerId }: Wish,
  policy: Policy,
  seed: string,
): AsyncIterable<string> {
  let draws = 0;
  const random = (): number => hash('sha256', `${draws++} ${seed}`, 'buffer').readUInt32BE() / 2 ** 32;
  const { syntax } = policy;
  const isAllowed = (name: string): boolean => !policy.refusal(parseName(name), ownerId);
  function* allowedForms(stem: string, plain = [stem]): Iterable<string> {
    // A number would only get around the rule.
    if (stem === '' || (plain.length > 0 && policy.wordRefusal(parseName(stem), ownerId))) return;
    const numbers = DIGITS.map((digits) =>
      numbered(stem, Math.max(digits, syntax.minLength - stem.length), syntax, random),
    );
    yield* [...plain, ...numbers].filter(isAllowed);
  }

  for (const hint of hints) {
    const text = parseName(hint).username.replace(DOMAIN, ' ');
    if (!ascii) yield* allowedForms(stemOf(text, syntax));
    if (ascii || /[^ -~]/.test(text)) yield* allowedForms(stemOf(await inAscii(text), syntax));
  }
  yield* allowedForms('user', []);

  // The settings or the rules may leave no room for that.
  const script = ascii || syntax.scripts.includes('Latin') ? 'ASCII' : (syntax.scripts[0] ?? '');
  const letters = script === 'ASCII' ? Array.from('bcdfghjkmnpqrstvxz') : lettersOf(script);
  const length = Math.min(syntax.maxLength, Math.max(RANDOM_LENGTH, syntax.minLength, syntax.minLengthCjk));
  for (let count = 0; count < RANDOM_NAMES; count++)
    yield Array.from({ length }, () => letters[Math.floor(random() * letters.length)]).join('');
}

/** The text's words in small letters, with a separator between them. */
function stemOf(text: string, { separators, maxLength }: Syntax): string {
  const chars = Array.from(text.replace(/['’]/g, '').replaceAll('İ', 'i').toLowerCase(), (char) =>
    traitsOf(char) ? char : ' ',
  );
  return cut(chars.join('').trim().replace(/ +/g, ' '), maxLength)
    .trim()
    .replaceAll(' ', separators.charAt(0));
}

/** The libraries are large and seldom needed, so they are loaded only now. */
async function inAscii(text: string): Promise<string> {
  const { default: anyAscii } = await import('any-ascii');
  // Emoji would be spelled out.
  const words = text.replace(/[^\p{L}\p{M}\p{N}'’]+/gu, ' ');
  if (!/\p{Script=Han}/u.test(words)) return anyAscii(words);

  const { pinyin } = await import('pinyin-pro');
  const spell = (han: string): string => {
    const isName = HAN_NAME.test(han);
    const syllables = pinyin(han, {
      toneType: 'none',
      type: 'array',
      v: true,
      surname: isName ? 'head' : 'off',
    });
    // The family name, and then the given name as one word.
    if (isName) syllables.splice(DOUBLE_SURNAME.test(han) ? 2 : 1, 0, ' ');
    return ` ${syllables.join('')} `;
  };
  return anyAscii(words.replace(/\p{Script=Han}+/gu, spell));
}
