import type { Syntax } from '@dibs/contract';
import { traitsOf } from './characters';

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
const UNKIND_NUMBERS = /88|14|18|69|13|38|44|250|420|666|911/;
const ASCII_ZERO = 0x30;

/**
 * Names like this one, in its own script, drawn at random: first with words and short numbers, and then with longer
 * ones, which even a popular name has left. They are not checked against the policy.
 */
export function variantsOf(
  username: string,
  count: number,
  { maxLength, separators }: Syntax,
  random = Math.random,
): string[] {
  const pick = <T>(choices: ArrayLike<T>): T | undefined => choices[Math.floor(random() * choices.length)];
  const joined = Array.from(username).slice(0, maxLength).join('').replace(/\s+/g, separators.charAt(0));
  const traits = Array.from(joined).flatMap((char) => traitsOf(char) ?? []);
  const script = PRECEDENCE.find((one) =>
    traits.some(({ kind, scripts }) => kind === 'letter' && scripts.includes(one)),
  );
  const zero = traits.find((one) => one.zero)?.zero ?? ASCII_ZERO;
  // A number that the name ends in gives way to the new one.
  const stem = joined.replace(
    new RegExp(`[_.-]*[${String.fromCodePoint(zero)}-${String.fromCodePoint(zero + 9)}]*$`, 'u'),
    '',
  );
  const ownSeparator = /[_.-]/.exec(joined)?.[0];

  function number(length: number): string {
    const text = String(Math.floor((1 + random() * 9) * 10 ** (length - 1)));
    const kind = text.replace(new RegExp(UNKIND_NUMBERS, 'g'), (unkind) => '7'.repeat(unkind.length));
    return kind.replace(/\d/g, (digit) => String.fromCodePoint(zero + Number(digit)));
  }

  function fill(form: string, name: string): string {
    const frame = form.replace(' ', ownSeparator ?? pick(separators) ?? '');
    const room = maxLength - (Array.from(frame).length - 1);
    return frame.replace('%', () => Array.from(name).slice(0, Math.max(0, room)).join(''));
  }

  const variants = Array.from({ length: count }, (_, index) => {
    const worded = script && index < count / 2 && random() < 0.5 ? pick(FORMS.get(script) ?? []) : undefined;
    const digits = 2 + Math.floor((5 * index) / count);
    return worded ? fill(worded, joined) : fill(`%${pick(['', ' ']) ?? ''}${number(digits)}`, stem);
  });
  return joined === username ? variants : [joined, ...variants];
}
