import type { Syntax, WordRule } from '@dibs/contract';
import type { Name } from './key';
import { OFFENSIVE, type Refusal, RESERVED, syntaxRefusals } from './refusals';
import { DEFAULT_SYNTAX, syntaxChecker, type SyntaxFault } from './syntax';
import { INNOCENT_WORDS, OFFENSIVE_WORDS } from './words/offensive-list';
import { OffensiveWords } from './words/offensive-words';
import { Patterns } from './words/patterns';
import { RESERVED_NAMES } from './words/reserved-list';

/** Which names may be taken. It has no say in which names are the same, or in look-ups. */
export class Policy {
  private readonly syntaxFault: (name: Name) => SyntaxFault | undefined;
  private readonly refusals: Record<SyntaxFault, Refusal>;
  private words = wordLists([]);

  constructor(readonly syntax: Syntax = DEFAULT_SYNTAX) {
    this.syntaxFault = syntaxChecker(syntax);
    this.refusals = syntaxRefusals(syntax);
  }

  /** Why nobody may take this name, if so. */
  refusal(name: Name): Refusal | undefined {
    const fault = this.syntaxFault(name);
    if (fault) return this.refusals[fault];

    const { reserved, offensive, exceptions, innocent } = this.words;
    const refusal = reserved.matches(name.key)
      ? RESERVED
      : offensive.foundIn(name, innocent)
        ? OFFENSIVE
        : undefined;
    return refusal && !exceptions.matches(name.key) ? refusal : undefined;
  }

  /** Replaces the operator's rules. The built-in lists stay. */
  useRules(rules: readonly WordRule[]): void {
    this.words = wordLists(rules);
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

function wordLists(rules: readonly WordRule[]): {
  reserved: Patterns;
  offensive: OffensiveWords;
  exceptions: Patterns;
  innocent: Patterns;
} {
  const added = (kind: WordRule['kind']): string[] =>
    rules.filter((rule) => rule.kind === kind).map(({ pattern }) => pattern);
  return {
    reserved: new Patterns([...RESERVED_NAMES, ...added('reserved')]),
    offensive: new OffensiveWords([...OFFENSIVE_WORDS, ...added('offensive')]),
    // An exception clears a whole name, and also that word within a longer one.
    exceptions: new Patterns(added('exception')),
    innocent: new Patterns([...INNOCENT_WORDS, ...added('exception')]),
  };
}
