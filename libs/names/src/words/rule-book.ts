import type { MatchedRule, WordRule } from '@dibs/contract';
import type { Name } from '../key';
import { FILE_CLUES, fileRuleFor } from './files';
import { Impersonation } from './impersonation';
import { INNOCENT_WORDS, OFFENSIVE_WORDS } from './offensive-list';
import { OffensiveWords } from './offensive-words';
import { Patterns } from './patterns';
import { Reading } from './reading';
import { RESERVED_NAMES } from './reserved-list';
import { Screen } from './screen';

const builtIn = (kind: WordRule['kind'], list: string, patterns: readonly string[]): MatchedRule[] =>
  patterns.map((pattern) => ({ kind, pattern, list, builtIn: true }));

/** The built-in lists and an operator's rules, indexed so that their number hardly changes what a name costs. */
export class RuleBook {
  private readonly screen: Screen;
  private readonly reading = new Reading();
  private readonly reserved: Patterns<MatchedRule>;
  private readonly impersonation: Impersonation;
  private readonly offensive: OffensiveWords;
  private readonly exceptions: Patterns<MatchedRule>;

  constructor(rules: readonly MatchedRule[]) {
    const added = (kind: WordRule['kind']): MatchedRule[] => rules.filter((rule) => rule.kind === kind);
    const clues = [...FILE_CLUES];
    const innocent = new Patterns(builtIn('exception', 'innocent words', INNOCENT_WORDS));
    this.exceptions = new Patterns(added('exception'));
    this.reserved = new Patterns(
      builtIn('reserved', 'reserved names', RESERVED_NAMES).concat(added('reserved')),
      clues,
    );
    this.impersonation = new Impersonation(added('protected'), clues);
    this.offensive = new OffensiveWords(
      builtIn('offensive', 'offensive words', OFFENSIVE_WORDS).concat(added('offensive')),
      clues,
      // An exception clears a whole name, and also that word within a longer one.
      (key, rule) => (this.exceptions.find(key) ?? (rule.builtIn && innocent.find(key))) !== undefined,
    );
    this.screen = new Screen(clues);
  }

  /** The rule that refuses this name to this owner, or the exception that overrules it. */
  ruleFor({ username, key }: Name, ownerId?: string): MatchedRule | undefined {
    if (!this.screen.mightMatch(username)) return undefined;
    const reading = this.reading.read(username);
    const rule =
      this.reserved.find(key) ??
      fileRuleFor(key) ??
      this.impersonation.find(reading, ownerId) ??
      this.offensive.find(reading);
    return rule && (this.exceptions.find(key) ?? rule);
  }
}
