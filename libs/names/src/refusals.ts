import type { Reason, Syntax } from '@dibs/contract';
import type { SyntaxFault } from './syntax';

export const LANGUAGES = ['en', 'zh'] as const;
export type Language = (typeof LANGUAGES)[number];

export interface Refusal {
  readonly reason: Reason;
  /** For the person typing. It never quotes the name. */
  readonly message: Readonly<Record<Language, string>>;
}

function refusal(reason: Reason, en: string, zh: string): Refusal {
  return { reason, message: { en, zh } };
}

export const TAKEN = refusal('taken', 'This username is taken.', '用户名已被占用');
export const RESERVED = refusal('reserved', 'This username is reserved.', '该用户名为系统保留，请换一个');
export const OFFENSIVE = refusal(
  'offensive',
  'This username contains a word that is not allowed.',
  '用户名含有不允许使用的词语',
);

export function syntaxRefusals({
  minLength,
  minLengthCjk,
  maxLength,
  separators,
  scripts,
}: Syntax): Record<SyntaxFault, Refusal> {
  const signs = Array.from(separators).join(' ');
  const instead = separators.charAt(0);
  const punctuation = Array.from(separators.replace('_', ''));
  const asciiOnly = scripts.join() === 'ASCII';
  const scriptList = scripts.map((script) => (script === 'ASCII' ? 'a-z' : script)).join(', ');
  return {
    short: refusal(
      'too_short',
      `Use at least ${minLength} characters.`,
      `用户名至少需要 ${minLength} 个字符${scripts.includes('Han') && minLengthCjk !== minLength ? `（含汉字时至少 ${minLengthCjk} 个）` : ''}`,
    ),
    shortCjk: refusal(
      'too_short',
      `Use at least ${minLengthCjk} characters.`,
      `用户名至少需要 ${minLengthCjk} 个字`,
    ),
    long: refusal('too_long', `Use at most ${maxLength} characters.`, `用户名最多 ${maxLength} 个字符`),
    space: refusal(
      'invalid_character',
      `Leave out the spaces${instead && `, or use ${instead} instead`}.`,
      `用户名不能包含空格${instead && `，可以用 ${instead} 代替`}`,
    ),
    invisible: refusal(
      'invalid_character',
      'This username contains an invisible character. Type it again instead of pasting it.',
      '用户名含有不可见字符，请重新输入，不要粘贴',
    ),
    character: refusal(
      'invalid_character',
      signs
        ? `Use only everyday letters, digits and these signs: ${signs}`
        : 'Use only everyday letters and digits.',
      signs ? `只能使用常用文字、数字和这些符号：${signs}` : '只能使用常用文字和数字',
    ),
    script: refusal(
      'invalid_character',
      asciiOnly ? 'Use only the letters a to z, without accents.' : `Use only these scripts: ${scriptList}.`,
      asciiOnly ? '只能使用英文字母 a 到 z' : `只能使用这些文字：${scriptList}`,
    ),
    separator: refusal(
      'invalid_format',
      `Put ${punctuation.join(' and ')} only between other characters, one at a time.`,
      `${punctuation.join(' 和 ')} 不能用在开头或结尾，也不能连用`,
    ),
    noLetter: refusal('invalid_format', 'Include at least one letter.', '用户名至少要有一个字母或汉字'),
    marks: refusal(
      'invalid_format',
      'An accent or sign is repeated, piled up, or not on a letter.',
      '附加符号重复、过多或没有附在字母上',
    ),
    direction: refusal(
      'invalid_format',
      'A right-to-left username must start with a letter.',
      '从右向左书写的用户名必须以字母开头',
    ),
    mixedScripts: refusal(
      'mixed_script',
      'Use letters of one alphabet. Latin letters may be mixed only with Chinese, Japanese or Korean.',
      '不能混用不同的文字；拉丁字母只能与中文、日文或韩文混用',
    ),
    mixedDigits: refusal('mixed_script', 'Use one kind of digits.', '不能混用不同体系的数字'),
    lookalike: refusal(
      'lookalike',
      'This username looks just like one in Latin letters. Add or change a letter.',
      '该用户名容易被误认为拉丁字母的用户名，请增改一个字母',
    ),
  };
}
