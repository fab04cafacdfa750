import type { MatchedRule, Syntax } from '@dibs/contract';
import type { Name } from './key';
import { type Refusal, RULE_REFUSALS, syntaxRefusals } from './refusals';
import { DEFAULT_SYNTAX, syntaxChecker, type SyntaxFault } from './syntax';
import { RuleBook } from './words/rule-book';

/** Which names may be taken. It has no say in which names are the same, or in look-ups. */
export class Policy {
  private readonly syntaxFault: (name: Name) => SyntaxFault | undefined;
  private readonly refusals: Record<SyntaxFault, Refusal>;
  private rules = new RuleBook([]);

  constructor(readonly syntax: Syntax = DEFAULT_SYNTAX) {
    this.syntaxFault = syntaxChecker(syntax);
    this.refusals = syntaxRefusals(syntax);
  }

  /** Why this name may not be taken, if so. Only a protected name depends on who asks. */
  refusal(name: Name, ownerId?: string): Refusal | undefined {
    const fault = this.syntaxFault(name);
    return fault ? this.refusals[fault] : this.wordRefusal(name, ownerId);
  }

  /** The same, by the word rules alone. */
  wordRefusal(name: Name, ownerId?: string): Refusal | undefined {
    const rule = this.ruleFor(name, ownerId);
    return rule && RULE_REFUSALS[rule.kind];
  }

  /** The word rule that refuses the name, or the exception that allows it. */
  ruleFor(name: Name, ownerId?: string): MatchedRule | undefined {
    return this.rules.ruleFor(name, ownerId);
  }

  /** Replaces the operator's rules. The built-in lists stay. */
  useRules(rules: readonly MatchedRule[]): void {
    this.rules = new RuleBook(rules);
  }
}

const STORED_LENGTH_MAX = 255;
const STORAGE_REFUSALS = syntaxRefusals({
  ...DEFAULT_SYNTAX,
  minLength: 1,
  minLengthCjk: 1,
  maxLength: STORED_LENGTH_MAX,
});

/** What even an override cannot store. */
export function storageRefusal({ username, key }: Name): Refusal | undefined {
  if (key === '') return STORAGE_REFUSALS.short;
  if (Array.from(username).length > STORED_LENGTH_MAX) return STORAGE_REFUSALS.long;
  return username.includes('\0') ? STORAGE_REFUSALS.invisible : undefined;
}
