import type { Reason, Syntax, WordRule } from '@dibs/contract';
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

export const RULE_REFUSALS: Record<WordRule['kind'], Refusal | undefined> = {
  reserved: refusal('reserved', 'This username is reserved. Try another.', '该用户名为系统保留，请换一个'),
  protected: refusal(
    'reserved',
    'This username looks like a protected name. Try another, or contact support if that name is yours.',
    '该用户名与受保护的名称相似，请换一个；如果该名称属于你，请联系客服',
  ),
  offensive: refusal(
    'offensive',
    'This username contains a word that is not allowed. Try another, or contact support if it is your real name.',
    '用户名含有不允许使用的词语，请换一个；如果这是你的真实姓名，请联系客服',
  ),
  exception: undefined,
};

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
      `用户名不能包含空格，请去掉${instead && `，或用 ${instead} 代替`}`,
    ),
    invisible: refusal(
      'invalid_character',
      'This username contains an invisible character. Type it again instead of pasting it.',
      '用户名含有不可见字符，请重新输入，不要粘贴',
    ),
    emoji: refusal('invalid_character', 'Leave out the emoji.', '用户名不能包含表情符号，请去掉'),
    dot: refusal(
      'invalid_character',
      'Put · only between Chinese characters, ・ in a name with kana, and ་ between Tibetan syllables.',
      '间隔号 · 只能用在汉字之间，・ 只能用在假名旁，་ 只能用在藏文音节之间，请修改',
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
      `${punctuation.join(' 和 ')} 不能用在开头或结尾，也不能连用，请去掉多余的`,
    ),
    noLetter: refusal('invalid_format', 'Include at least one letter.', '请至少加入一个字母或汉字'),
    marks: refusal(
      'invalid_format',
      'Remove the accent or sign that is repeated, piled up, or not on a letter.',
      '请去掉重复、过多或没有附在字母上的附加符号',
    ),
    direction: refusal(
      'invalid_format',
      'Start a right-to-left username with a letter.',
      '从右向左书写的用户名，请以字母开头',
    ),
    mixedScripts: refusal(
      'mixed_script',
      'Use letters of one alphabet. Latin letters may be mixed only with Chinese, Japanese or Korean.',
      '请只用一种文字；拉丁字母只能与中文、日文或韩文混用',
    ),
    mixedDigits: refusal('mixed_script', 'Use one kind of digits.', '请只用一种体系的数字'),
    lookalike: refusal(
      'lookalike',
      'This username looks just like one in Latin letters. Add or change a letter.',
      '该用户名容易被误认为拉丁字母的用户名，请增改一个字母',
    ),
  };
}
