import { LISTED_RULES_MAX, type RuleList, type RuleListSummary, type WordRule } from '@dibs/contract';
import { hasGap, ruleKey } from '@dibs/names';
import { isoTime } from './record';
import type { ListParts, Storage } from './storage';
import { GAPPED_RULES_MAX } from './word-rules';

/** Of all lists together. They are one document, which a node reads only when it has changed. */
export const LISTS_BYTES_MAX = 8 * 1024 * 1024;

type ListName = Pick<RuleList, 'kind' | 'name'>;
type Loading = { outcome: 'created' | 'replaced'; list: RuleListSummary } | { outcome: 'full' };

const isNamed = (one: ListName, other: ListName): boolean =>
  one.kind === other.kind && one.name === other.name;
const summaryOf = ({ patterns, ...head }: RuleList): RuleListSummary => ({ ...head, rules: patterns.length });

/** Named lists of word rules. Each is replaced in one step, so no check ever meets half of one. */
export class RuleLists {
  readonly parts: ListParts;

  constructor(private readonly storage: Pick<Storage, 'ruleLists' | 'listParts'>) {
    this.parts = storage.listParts;
  }

  async summaries(): Promise<RuleListSummary[]> {
    return (await this.storage.ruleLists.read()).map(summaryOf);
  }

  async read(name: ListName): Promise<RuleList | undefined> {
    return (await this.storage.ruleLists.read()).find((list) => isNamed(list, name));
  }

  /** The name of a list that has this rule. */
  async holding(rule: WordRule): Promise<string | undefined> {
    const key = ruleKey(rule);
    const has = ({ kind, patterns }: RuleList): boolean =>
      kind === rule.kind && patterns.some((pattern) => ruleKey({ kind, pattern }) === key);
    return (await this.storage.ruleLists.read()).find(has)?.name;
  }

  load({ kind, name }: ListName, given: readonly string[], importedAt?: string): Promise<Loading> {
    const patterns = [...new Map(given.map((pattern) => [ruleKey({ kind, pattern }), pattern])).values()];
    return this.storage.ruleLists.change<Loading>((lists, nowUs) => {
      const list = { kind, name, importedAt: importedAt ?? isoTime(nowUs), patterns };
      const next = [...lists.filter((other) => !isNamed(other, list)), list];
      const all = next.flatMap((one) => one.patterns);
      const isFull =
        all.length > LISTED_RULES_MAX ||
        all.filter(hasGap).length > GAPPED_RULES_MAX ||
        Buffer.byteLength(JSON.stringify(next)) > LISTS_BYTES_MAX;
      if (isFull) return [{ outcome: 'full' }];
      return [{ outcome: next.length > lists.length ? 'created' : 'replaced', list: summaryOf(list) }, next];
    });
  }

  /** False if there was no such list. */
  remove(name: ListName): Promise<boolean> {
    return this.storage.ruleLists.change((lists) => {
      const next = lists.filter((list) => !isNamed(list, name));
      return next.length < lists.length ? [true, next] : [false];
    });
  }
}
