import type { MatchedRule } from '@dibs/contract';
import { parseName } from '../key';
import { likenessOf } from '../likeness';
import { isChance, type Sighted } from './chance';
import { anchorOf, fits, partsOf } from './patterns';
import { AFTER_SEPARATOR, IS_PADDING, type Reading, STARTS_CHARACTER, STARTS_WORD } from './reading';
import type { Clue } from './screen';
import { NO_NODE, Trie } from './trie';

interface Entry extends Sighted {
  readonly rule: MatchedRule;
  /** Of a pattern with a wildcard between letters, which a whole word must fit. */
  readonly parts: readonly string[] | undefined;
}

/** Finds what reads as an offensive word, also when it is stretched or split. */
export class OffensiveWords {
  private readonly atWords: Trie<Entry>;
  private readonly anywhere: Trie<Entry>;

  /** Adds to `clues` what a name must have to match. `isInnocent` is asked of the key of a word, or of several with `_` between them. */
  constructor(
    rules: readonly MatchedRule[],
    clues: Clue[] = [],
    private readonly isInnocent: (key: string, rule: MatchedRule) => boolean = () => false,
  ) {
    const entries = rules.map((rule): [string, Entry] => {
      const parts = partsOf(rule.pattern).map(likenessOf);
      const word = anchorOf(parts);
      const hasGap = parts.filter(Boolean).length > 1;
      const [openStart, openEnd] = [hasGap || parts[0] === '', hasGap || parts.at(-1) === ''];
      return [word, { rule, word, openStart, openEnd, parts: hasGap ? parts : undefined }];
    });
    for (const [word, { openStart, openEnd }] of entries)
      clues.push([word, openStart || openEnd ? 'anywhere' : 'as words']);
    this.atWords = new Trie(entries.filter(([, { openStart }]) => !openStart));
    this.anywhere = new Trie(entries.filter(([, { openStart }]) => openStart));
  }

  find(reading: Reading): MatchedRule | undefined {
    const { atWords, anywhere } = this;
    for (let start = 0; start < reading.length; start++) {
      if (!reading.has(start, STARTS_CHARACTER)) continue;
      const found =
        this.follow(anywhere, anywhere.root, reading, start, start) ??
        (reading.has(start, STARTS_WORD)
          ? this.follow(atWords, atWords.root, reading, start, start)
          : undefined);
      if (found) return found;
    }
    return undefined;
  }

  /** Goes on from `node`, at the place `at`. Padding is read both ways: as part of the word, and as nothing. */
  private follow(
    trie: Trie<Entry>,
    node: number,
    reading: Reading,
    start: number,
    at: number,
  ): MatchedRule | undefined {
    while (at < reading.length) {
      node = trie.child(node, reading.symbols[at++] ?? 0);
      if (node === NO_NODE) return undefined;
      let found = this.matchAt(trie.valuesAt(node), reading, start, at);
      if (!found && reading.has(at, IS_PADDING)) {
        const after = reading.past(at, IS_PADDING);
        found =
          this.matchAt(trie.valuesAt(node), reading, start, after) ??
          this.follow(trie, node, reading, start, after);
      }
      if (found) return found;
    }
    return undefined;
  }

  private matchAt(
    entries: readonly Entry[] | undefined,
    reading: Reading,
    start: number,
    end: number,
  ): MatchedRule | undefined {
    if (!entries || !reading.has(end, STARTS_CHARACTER)) return undefined;
    for (const entry of entries) {
      if (!entry.openEnd && !reading.has(end, STARTS_WORD)) continue;
      const words = reading.words(start, end).join('_');
      const segment = parseName(reading.text(...reading.around(start, end, AFTER_SEPARATOR))).key;
      const { parts, rule } = entry;
      const isMatch = parts
        ? [words, segment].some((key) => fits(parts, likenessOf(key)))
        : !isChance(entry, reading, start, end);
      if (isMatch && !this.isInnocent(words, rule) && !this.isInnocent(segment, rule)) return rule;
    }
    return undefined;
  }
}
