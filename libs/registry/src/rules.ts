import { matcherOf, type NameId, parseName, type Rule } from '@dibs/names';
import { occupant } from './row';
import type { NameStore } from './store';

export interface StoredRule extends Rule {
  readonly note?: string | undefined;
  readonly addedAt: string;
}

export type RuleAddition = { outcome: 'created' | 'replayed'; rule: StoredRule } | { outcome: 'full' };

/** The operator's rules. A change is durable when it returns, and every node follows within seconds. */
export interface Rules {
  list(): Promise<readonly StoredRule[]>;
  add(rule: Rule & { note?: string }): Promise<RuleAddition>;
  /** For a restore. */
  addAll(rules: readonly (Rule & Partial<StoredRule>)[]): Promise<void>;
  /** False if there was no such rule. */
  remove(rule: Rule): Promise<boolean>;
}

const PREVIEW_PAGE = 2000;
const PREVIEW_NAMES_MAX = 50_000;
export const PREVIEW_EXAMPLES_MAX = 20;

export interface RuleMatches {
  readonly scanned: number;
  readonly matched: number;
  readonly examples: string[];
  /** Where to go on, if names remain. */
  readonly next: NameId | undefined;
}

/** Tries a rule on stored names. They come in the order of their salted ids, so any stretch is a fair sample. */
export async function previewRule(store: NameStore, rule: Rule, after?: NameId): Promise<RuleMatches> {
  const matches = matcherOf(rule);
  const found: string[] = [];
  let scanned = 0;
  let next = after;
  for (let read = 0; read < PREVIEW_NAMES_MAX; read += PREVIEW_PAGE) {
    const page = await store.list({ limit: PREVIEW_PAGE, after: next });
    const usernames = page.flatMap((seen) => occupant(seen)?.username ?? []);
    found.push(...usernames.filter((username) => matches(parseName(username))));
    scanned += usernames.length;
    next = page[PREVIEW_PAGE - 1]?.row.id;
    if (!next) break;
  }
  return { scanned, matched: found.length, examples: found.slice(0, PREVIEW_EXAMPLES_MAX), next };
}
