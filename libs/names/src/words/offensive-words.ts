import type { Name } from '../key';
import { partsOf, Patterns } from './patterns';
import { anchorOf, Screen } from './screen';
import { SEPARATOR, tokensOf } from './tokens';

export const PHRASE_WORDS_MAX = 6;

/** Finds patterns among a name's words. A phrase matches those words in a row, or written as one. */
export class OffensiveWords {
  private readonly patterns: Patterns;
  private readonly phrases: ReadonlySet<string>;
  private readonly screen: Screen;

  constructor(patterns: readonly string[]) {
    const phrases = patterns.map((pattern) => pattern.split(SEPARATOR).filter(Boolean));
    this.patterns = new Patterns(phrases.map((words) => words.join('')));
    this.phrases = new Set(
      phrases.filter(({ length }) => length > 1).map((words) => words.flatMap(partsOf).join(' ')),
    );
    this.screen = new Screen(phrases.map((words) => anchorOf(words.flatMap(partsOf))));
  }

  foundIn({ username, key }: Name, exceptions?: Patterns): boolean {
    if (!this.screen.mightMatch(key)) return false;
    const { words, readings } = tokensOf(username, (token) => exceptions?.matches(token) ?? false);
    const matches = (token: string): boolean => this.patterns.matches(token);
    return words.some(matches) || readings.some(matches) || this.hasPhrase(words);
  }

  private hasPhrase(words: readonly string[]): boolean {
    for (let start = 0; start < words.length; start++) {
      for (let end = start + 2; end <= Math.min(words.length, start + PHRASE_WORDS_MAX); end++) {
        if (this.phrases.has(words.slice(start, end).join(' '))) return true;
      }
    }
    return false;
  }
}
