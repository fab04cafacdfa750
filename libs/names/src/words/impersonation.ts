import type { MatchedRule } from '@dibs/contract';
import { parseName } from '../key';
import { likenessOf } from '../likeness';
import { IS_DIGIT, type Reading, STARTS_CHARACTER, STARTS_WORD } from './reading';
import type { Clue } from './screen';
import { FILLERS, SHORT_FILLERS, STAFF_WORDS, TITLES } from './staff-list';
import { NO_NODE, Trie } from './trie';

/** A brand's or a person's name may be written with these, which no username has. */
export const PUNCTUATION = " '’&+!@,";

type Piece =
  | { readonly role: 'filler' | 'short filler' }
  | { readonly role: 'title' | 'staff' | 'protected'; readonly rule: MatchedRule };

/** What a protected rule's pattern reads as. */
export function protectedLikeness(pattern: string): string {
  return likenessOf(parseName(pattern).key.replace(/[’&+!@,]/g, ''));
}

const staffRule = (pattern: string): MatchedRule => ({
  kind: 'reserved',
  pattern,
  list: 'staff words',
  builtIn: true,
});
const pieces = (patterns: readonly string[], pieceOf: (pattern: string) => Piece): [string, Piece][] =>
  patterns.map((pattern) => [protectedLikeness(pattern), pieceOf(pattern)]);

/** Finds names that read as staff words or as one protected name, with nothing else but fillers and numbers. */
export class Impersonation {
  private readonly trie: Trie<Piece>;
  /** Each place is searched from once for each kind of finding, so no name can make the search slow. */
  private readonly tried: number[] = [];

  /** Adds to `clues` what a name must have to match. `forStaff` is false to try protected rules by themselves. Staff words then only fill. */
  constructor(rules: readonly MatchedRule[], clues: Clue[] = [], forStaff = true) {
    const staff =
      (role: 'title' | 'staff') =>
      (pattern: string): Piece =>
        forStaff ? { role, rule: staffRule(pattern) } : { role: 'filler' };
    const entries = [
      ...pieces(TITLES, staff('title')),
      ...pieces(STAFF_WORDS, staff('staff')),
      ...pieces(FILLERS, () => ({ role: 'filler' })),
      ...pieces(SHORT_FILLERS, () => ({ role: 'short filler' })),
      ...rules.map((rule): [string, Piece] => [protectedLikeness(rule.pattern), { role: 'protected', rule }]),
    ];
    this.trie = new Trie(entries);
    for (const [word, { role }] of entries)
      clues.push([word, role === 'short filler' ? 'as the first words' : 'at the start']);
  }

  find(reading: Reading, ownerId?: string): MatchedRule | undefined {
    this.tried.length = 0;
    return this.readFrom(0, undefined, reading, ownerId);
  }

  /** The rule that the name breaks if its rest is all pieces. `found` is the one that the pieces so far break. */
  private readFrom(
    start: number,
    found: MatchedRule | undefined,
    reading: Reading,
    ownerId?: string,
  ): MatchedRule | undefined {
    if (start === reading.length) return found;
    const { trie, tried } = this;
    if (start > 0) {
      const attempt = 3 * start + (found ? (found.kind === 'protected' ? 2 : 1) : 0);
      if (tried.includes(attempt)) return undefined;
      tried.push(attempt);
    }

    for (let end = start, node = trie.root; end < reading.length;) {
      node = trie.child(node, reading.symbols[end++] ?? 0);
      if (node === NO_NODE) break;
      const here = trie.valuesAt(node);
      if (!here || !reading.has(end, STARTS_CHARACTER)) continue;
      const endsWord = reading.has(end, STARTS_WORD);
      // The owner that one rule names is exempt from every rule that reads the same, such as an imported list's.
      const isExempt =
        ownerId !== undefined && here.some((piece) => 'rule' in piece && piece.rule.ownerId === ownerId);
      for (const piece of here) {
        // Chinese leaves no space after a word. `official_admin_kim` is no better than `admin_kim`.
        if (piece.role === 'title' && (start === 0 || found) && (endsWord || piece.rule.pattern > '~'))
          return found?.kind === 'protected' ? found : piece.rule;
        if (piece.role === 'short filler' && !(endsWord && reading.has(start, STARTS_WORD))) continue;
        if (piece.role === 'protected' && (isExempt || found?.kind === 'protected')) continue;
        const next =
          piece.role === 'protected' ? piece.rule : (found ?? ('rule' in piece ? piece.rule : undefined));
        const broken = this.readFrom(end, next, reading, ownerId);
        if (broken) return broken;
      }
    }
    return reading.has(start, IS_DIGIT) ? this.readFrom(start + 1, found, reading, ownerId) : undefined;
  }
}
