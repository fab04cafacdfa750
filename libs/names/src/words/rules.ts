import type { WordRule } from '@dibs/contract';
import { traitsOf } from '../characters';
import { type Name, parseName } from '../key';
import { INNER_DOTS, NAME_LENGTH_MAX, SEPARATORS } from '../syntax';
import { Impersonation, PUNCTUATION } from './impersonation';
import { OffensiveWords } from './offensive-words';
import { partsOf, Patterns } from './patterns';
import { Reading } from './reading';

/** What a pattern may hold besides the characters of a name. */
const SIGNS: Record<WordRule['kind'], string> = {
  reserved: '*',
  exception: '*',
  offensive: '* ',
  protected: PUNCTUATION,
};

/** What is wrong with the rule's pattern, if anything. */
export function patternFault({ kind, pattern }: WordRule): string | undefined {
  const chars = Array.from(parseName(pattern).username);
  if (chars.length > NAME_LENGTH_MAX) return `must have at most ${NAME_LENGTH_MAX} characters`;
  const signs = SEPARATORS + INNER_DOTS + SIGNS[kind];
  const stray = chars.find((char) => !traitsOf(char) && !signs.includes(char));
  if (stray !== undefined) {
    const code = `U+${(stray.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}`;
    const shown = /[\p{C}\p{Z}]/u.test(stray) && stray !== ' ' ? code : `"${stray}"`;
    const why =
      kind === 'protected'
        ? 'a protected name has no wildcard'
        : 'it is not a regular expression, and * is the only wildcard';
    return `may not hold ${shown}${/[*^$()[\]|?\\+]/.test(stray) ? `: ${why}` : ', which no name has'}`;
  }
  return chars.some((char) => traitsOf(char)) ? undefined : 'must hold a letter or a digit';
}

/** With `*` between its letters, a pattern may have to be tried on many names, so there may be few of them. */
export function hasGap(pattern: string): boolean {
  return /[^*]\*+[^*]/.test(pattern);
}

/** Spellings of one pattern are one rule. */
export function ruleKey({ kind, pattern }: WordRule): string {
  return `${kind} ${partsOf(pattern).join('*')}`;
}

/** Says which names a rule, taken alone, has a say in. */
export function matcherOf(rule: WordRule): (name: Name, ownerId?: string) => boolean {
  const reading = new Reading();
  if (rule.kind === 'protected' || rule.kind === 'offensive') {
    const finder =
      rule.kind === 'protected' ? new Impersonation([rule], [], false) : new OffensiveWords([rule]);
    return ({ username }, ownerId) => finder.find(reading.read(username), ownerId) !== undefined;
  }
  const whole = new Patterns([rule]);
  const wordsOf = (username: string): string[] =>
    rule.kind === 'exception' ? reading.read(username).words() : [];
  return ({ username, key }) => [key, ...wordsOf(username)].some((one) => whole.find(one));
}
