import type { WordRule } from '@dibs/contract';
import { traitsOf } from '../characters';
import { type Name, parseName } from '../key';
import { NAME_LENGTH_MAX, SEPARATORS } from '../syntax';
import { OffensiveWords, PHRASE_WORDS_MAX } from './offensive-words';
import { partsOf, Patterns } from './patterns';
import { SEPARATOR } from './tokens';

export const RULES_MAX = 10_000;
/** Words cost a check nothing, but it may have to try every wildcard. */
export const WILDCARD_RULES_MAX = 200;

/** What is wrong with the rule's pattern, if anything. */
export function patternFault({ kind, pattern }: WordRule): string | undefined {
  const { username: text } = parseName(pattern);
  const chars = Array.from(text);
  if (chars.length > NAME_LENGTH_MAX) return `must have at most ${NAME_LENGTH_MAX} characters`;
  const signs = `*${SEPARATORS}${kind === 'offensive' ? ' ' : ''}`;
  if (!chars.every((char) => traitsOf(char) ?? signs.includes(char))) {
    return 'may hold only the characters of a name, and * for any run of them: it is not a regular expression';
  }
  if (!chars.some((char) => traitsOf(char))) return 'must hold a letter or a digit';
  const wordsMax = text.includes('*') ? 1 : PHRASE_WORDS_MAX;
  if (kind === 'offensive' && text.split(SEPARATOR).length > wordsMax) {
    return `must be one word with wildcards, or up to ${PHRASE_WORDS_MAX} words without`;
  }
  return undefined;
}

/** Spellings of one pattern are one rule. */
export function ruleKey({ kind, pattern }: WordRule): string {
  return `${kind} ${partsOf(pattern).join('*')}`;
}

/** Says which names a rule, taken alone, has a say in. */
export function matcherOf({ kind, pattern }: WordRule): (name: Name) => boolean {
  const whole = new Patterns([pattern]);
  const inWords = new OffensiveWords([pattern]);
  const isOneWord = !SEPARATOR.test(pattern);
  if (kind === 'reserved') return ({ key }) => whole.matches(key);
  if (kind === 'offensive') return (name) => inWords.foundIn(name);
  return (name) => whole.matches(name.key) || (isOneWord && inWords.foundIn(name));
}
