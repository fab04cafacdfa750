import type { ExportedRule, MatchedRule, RulePreview, StoredRule, Syntax, WordRule } from '@dibs/contract';
import { hasGap, idFromHex, idToHex, matcherOf, parseName, Policy, ruleKey } from '@dibs/names';
import { isoTime } from './record';
import { occupant } from './row';
import type { Storage } from './storage';

/** Those that were added one by one. */
export const RULES_MAX = 10_000;
/** Of those, and again of all the lists' rules. */
export const GAPPED_RULES_MAX = 200;

const PREVIEW_PAGE = 2000;
const PREVIEW_NAMES_MAX = 50_000;
export const PREVIEW_EXAMPLES_MAX = 20;

type Addition = { outcome: 'created' | 'replayed'; rule: StoredRule } | { outcome: 'full' };

/** The operator's word rules, and a policy that follows them. A change reaches every node within seconds. */
export class WordRules {
  readonly policy: Policy;

  constructor(
    private readonly storage: Pick<Storage, 'wordRules' | 'ruleLists' | 'store'>,
    syntax: Syntax,
  ) {
    this.policy = new Policy(syntax);
    const { wordRules, ruleLists } = storage;
    let listed: MatchedRule[] | undefined;
    const update = (): void => {
      const added = wordRules.current.map(({ kind, pattern, ownerId }): MatchedRule => ({
        kind,
        pattern,
        ownerId,
      }));
      if (listed) this.policy.useRules(added.concat(listed));
    };
    wordRules.watch(update);
    ruleLists.watch((lists) => {
      listed = lists.flatMap(({ kind, name, patterns }) =>
        patterns.map((pattern) => ({ kind, pattern, list: name })),
      );
      update();
    });
  }

  list(): Promise<readonly StoredRule[]> {
    return this.storage.wordRules.read();
  }

  /** Adding a rule again with another owner replaces it. */
  add(rule: Omit<StoredRule, 'addedAt'>): Promise<Addition> {
    return this.storage.wordRules.change<Addition>((rules, nowUs) => {
      const key = ruleKey(rule);
      const existing = rules.find((other) => ruleKey(other) === key);
      if (existing && (rule.ownerId ?? existing.ownerId) === existing.ownerId)
        return [{ outcome: 'replayed', rule: existing }];
      const added = { ...existing, ...rule, addedAt: isoTime(nowUs) };
      const next = [...rules.filter((other) => other !== existing), added];
      const gapped = next.filter(({ pattern }) => hasGap(pattern));
      const isFull = next.length > RULES_MAX || gapped.length > GAPPED_RULES_MAX;
      return isFull ? [{ outcome: 'full' }] : [{ outcome: 'created', rule: added }, next];
    });
  }

  /** Adds an export's rules, with their dates. */
  async restore(rules: readonly ExportedRule[]): Promise<void> {
    await this.storage.wordRules.change((old, nowUs) => {
      const known = new Set(old.map(ruleKey));
      const added = rules
        .filter((rule) => !known.has(ruleKey(rule)))
        .map((rule) => ({ ...rule, addedAt: rule.addedAt ?? isoTime(nowUs) }));
      return added.length > 0 ? [undefined, [...old, ...added]] : [undefined];
    });
  }

  /** False if there was no such rule. */
  remove(rule: WordRule): Promise<boolean> {
    return this.storage.wordRules.change((rules) => {
      const key = ruleKey(rule);
      const next = rules.filter((other) => ruleKey(other) !== key);
      return next.length < rules.length ? [true, next] : [false];
    });
  }

  /** A rule that exempted an erased owner goes on holding, for everyone. Its note may be about them, so it goes too. */
  async forgetOwner(ownerId: string): Promise<void> {
    await this.storage.wordRules.change((rules) => {
      if (!rules.some((rule) => rule.ownerId === ownerId)) return [undefined];
      const without = ({ kind, pattern, addedAt }: StoredRule): StoredRule => ({ kind, pattern, addedAt });
      return [undefined, rules.map((rule) => (rule.ownerId === ownerId ? without(rule) : rule))];
    });
  }

  /** Tries a rule on these names, and on stored ones. Those come in the order of their salted ids, so any stretch is a fair sample. */
  async preview(rule: WordRule, usernames: readonly string[], after?: string): Promise<RulePreview> {
    const matcher = matcherOf(rule);
    const found: string[] = [];
    let scanned = 0;
    let next = after === undefined ? undefined : idFromHex(after);
    for (let read = 0; read < PREVIEW_NAMES_MAX; read += PREVIEW_PAGE) {
      const page = await this.storage.store.list({ limit: PREVIEW_PAGE, after: next });
      const stored = page.flatMap((seen) => occupant(seen) ?? []).filter(({ username }) => username !== null);
      for (const { username, ownerId } of stored)
        if (username && matcher(parseName(username), ownerId ?? undefined)) found.push(username);
      scanned += stored.length;
      next = page[PREVIEW_PAGE - 1]?.row.id;
      if (!next) break;
    }
    return {
      scanned,
      matched: found.length,
      examples: found.slice(0, PREVIEW_EXAMPLES_MAX),
      next: next && idToHex(next),
      usernames: usernames.map((username) => {
        const name = parseName(username);
        return { username, matches: matcher(name), rule: this.policy.ruleFor(name) };
      }),
    };
  }
}
