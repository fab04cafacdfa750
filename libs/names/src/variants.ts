import type { Syntax } from '@dibs/contract';
import { traitsOf } from './characters';
import { SEPARATORS } from './syntax';

/** Friendly and neutral, with no claim to be real or official. A space stands for a separator. */
const FORMS = new Map([
  ['Latin', ['the %', 'hey %', 'its %', 'just %', 'hi %', '% here', '% online', '% hq']],
  // The same in simplified and traditional writing.
  ['Han', ['我是%', '叫我%', '%本人', '%呀', '%在此', '%君', '%的日常', '%你好']],
  ['Hiragana', ['%さん', '%ちゃん', '%くん', '%です', '%だよ']],
  ['Katakana', ['%さん', '%ちゃん', '%くん', '%です', '%だよ']],
  ['Hangul', ['%님', '%씨', '나는%', '%입니다', '안녕%']],
  // Shared by Russian, Ukrainian and others.
  ['Cyrillic', ['я %', '% тут', '% онлайн', 'просто %']],
]);
/** Kana makes a name with Han Japanese, and Han makes one with Latin letters Chinese. */
const PRECEDENCE = ['Hangul', 'Hiragana', 'Katakana', 'Han', 'Cyrillic', 'Latin'];

/** Slurs, codes or bad luck somewhere. */
const UNKIND_NUMBERS = /88|14|18|69|13|38|44|250|420|666|911/g;
const ASCII_ZERO = 0x30;

/** The name cut to the longest allowed, with a separator for each run of spaces, the right middle dot, and no misplaced one. */
export function tidied(username: string, { maxLength, separators }: Syntax): string {
  return cut(username, maxLength)
    .replace(/\s+/g, separators.charAt(0))
    .replace(/([.·・•‧་-])[.·・•‧་-]+/g, '$1')
    .replace(/^[.·・•‧་-]|[.·・•‧་-]$/g, '')
    .replace(/[·・•‧]/g, '・')
    .replace(/(?<=\p{Script=Han})・(?=\p{Script=Han})/gu, '·');
}

/**
 * Names like this tidied one, in its own script, drawn at random: first with words and short numbers, and then with longer
 * ones, which even a popular name has left. Each is made only when it is asked for, and is not checked against the policy.
 */
export function* variantsOf(
  name: string,
  count: number,
  { maxLength, separators }: Syntax,
  random = Math.random,
): Generator<string> {
  const pick = <T>(choices: ArrayLike<T>): T | undefined => choices[Math.floor(random() * choices.length)];
  const { forms, zero, ownSeparator, stem } = shapeOf(name);

  const separator = (): string => ownSeparator ?? pick(separators) ?? '';

  for (let index = 0; index < count; index++) {
    const form = forms && index < count / 2 && random() < 0.5 ? pick(forms) : undefined;
    if (form) {
      const [before = '', after = ''] = form.replace(' ', separator).split('%');
      yield before + cut(name, maxLength - before.length - after.length) + after;
    } else {
      const digits = 2 + Math.floor((5 * index) / count);
      const between = random() < 0.5 ? '' : separator();
      yield cut(stem, maxLength - between.length - digits) + between + numberOf(digits, zero, random);
    }
  }
}

/** The name with a random number of so many digits in place of its own, and cut to fit. */
export function numbered(name: string, digits: number, { maxLength }: Syntax, random: () => number): string {
  const { stem, zero } = shapeOf(name);
  return cut(stem, maxLength - digits) + numberOf(digits, zero, random);
}

function numberOf(length: number, zero: number, random: () => number): string {
  let text = String(1 + Math.floor(random() * 9));
  while (text.length < length) text += String(Math.floor(random() * 10));
  const kind = text.replace(UNKIND_NUMBERS, (unkind) => '7'.repeat(unkind.length));
  return zero === ASCII_ZERO
    ? kind
    : kind.replace(/\d/g, (digit) => String.fromCodePoint(zero + Number(digit)));
}

interface Shape {
  readonly forms: readonly string[] | undefined;
  /** Of the digits that the name is written with. */
  readonly zero: number;
  readonly ownSeparator: string | undefined;
  /** Without a number at its end, which gives way to the new one. */
  readonly stem: string;
}

function shapeOf(name: string): Shape {
  const chars = Array.from(name);
  const traits = chars.map(traitsOf);
  const scripts = new Set<string>();
  for (const one of new Set(traits))
    if (one?.kind === 'letter') for (const script of one.scripts) scripts.add(script);
  const zero = traits.find((one) => one?.zero)?.zero ?? ASCII_ZERO;
  let end = chars.length;
  while (traits[end - 1]?.zero === zero) end--;
  while (end > 0 && SEPARATORS.includes(chars[end - 1] ?? '')) end--;
  return {
    // With a single character, a form makes a sentence, which may be rude.
    forms: chars.length > 1 ? FORMS.get(PRECEDENCE.find((script) => scripts.has(script)) ?? '') : undefined,
    zero,
    ownSeparator: /[_.-]/.exec(name)?.[0],
    stem: end === chars.length ? name : chars.slice(0, end).join(''),
  };
}

export function cut(text: string, codePoints: number): string {
  return text.length <= codePoints ? text : Array.from(text).slice(0, Math.max(0, codePoints)).join('');
}
