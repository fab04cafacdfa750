import { Policy, type Rule, RULE_KINDS, RULES_MAX, ruleKey, WILDCARD_RULES_MAX } from '@dibs/names';
import { isoTime, type RuleAddition, type Rules, type StoredRule } from '@dibs/registry';
import { readSyntax } from '@dibs/runtime';
import { z } from 'zod';
import type { Documents, SharedDocument } from './documents';

const storedRules = z
  .array(
    z.object({
      kind: z.enum(RULE_KINDS),
      pattern: z.string(),
      note: z.string().optional(),
      addedAt: z.string(),
    }),
  )
  .default([]);

/** The operator's rules, and a policy that follows them. */
export class RuleBook implements Rules {
  readonly policy = new Policy(readSyntax());
  private readonly document: SharedDocument<StoredRule[]>;

  constructor(documents: Documents) {
    this.document = documents.open<StoredRule[]>('rules', storedRules);
    this.document.watch((rules) => this.policy.useRules(rules));
  }

  list(): Promise<readonly StoredRule[]> {
    return this.document.read();
  }

  add(rule: Rule & { note?: string }): Promise<RuleAddition> {
    return this.document.change<RuleAddition>((rules, nowUs) => {
      const existing = rules.find((other) => ruleKey(other) === ruleKey(rule));
      if (existing) return [{ outcome: 'replayed', rule: existing }];
      const added = { ...rule, addedAt: isoTime(nowUs) };
      const next = [...rules, added];
      const isFull =
        next.length > RULES_MAX ||
        next.filter(({ pattern }) => pattern.includes('*')).length > WILDCARD_RULES_MAX;
      return isFull ? [{ outcome: 'full' }] : [{ outcome: 'created', rule: added }, next];
    });
  }

  async addAll(rules: readonly (Rule & Partial<StoredRule>)[]): Promise<void> {
    await this.document.change((old, nowUs) => {
      const known = new Set(old.map(ruleKey));
      const added = rules
        .filter((rule) => !known.has(ruleKey(rule)))
        .map((rule) => ({ ...rule, addedAt: rule.addedAt ?? isoTime(nowUs) }));
      return added.length > 0 ? [undefined, [...old, ...added]] : [undefined];
    });
  }

  remove(rule: Rule): Promise<boolean> {
    return this.document.change((rules) => {
      const next = rules.filter((other) => ruleKey(other) !== ruleKey(rule));
      return next.length < rules.length ? [true, next] : [false];
    });
  }
}
