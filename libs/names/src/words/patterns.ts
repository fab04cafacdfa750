import { parseName } from '../key';
import { likenessOf } from '../likeness';
import type { Clue } from './screen';
import { NO_NODE, Trie } from './trie';

/** A pattern's literal parts, as keys. `*` stands for any run of characters, and is the only wildcard. */
export function partsOf(pattern: string): string[] {
  const { username, key } = parseName(pattern);
  return username.includes('*') ? username.split('*').map((part) => parseName(part).key) : [key];
}

/** Of a pattern's literal parts, the one that the fewest names contain. */
export function anchorOf(parts: readonly string[]): string {
  const weight = (part: string): number => (parts.length > 1 ? likenessOf(part) : part).length;
  return parts.reduce((best, part) => (weight(part) > weight(best) ? part : best), '');
}

/** Rules that match whole keys. A wildcard is tried only on a key that has its anchor, and never backtracks. */
export class Patterns<Rule extends { readonly pattern: string }> {
  private readonly words = new Map<string, Rule>();
  private readonly wildcards: Trie<{ parts: string[]; rule: Rule }>;

  /** Adds to `clues` what a name must have to match. */
  constructor(rules: readonly Rule[], clues: Clue[] = []) {
    const wildcards: [string, { parts: string[]; rule: Rule }][] = [];
    for (const rule of rules) {
      const parts = partsOf(rule.pattern);
      const anchor = anchorOf(parts);
      clues.push([
        anchor,
        parts.length === 1 ? 'as the whole name' : anchor === parts[0] ? 'at the start' : 'anywhere',
      ]);
      if (parts.length > 1) wildcards.push([anchor, { parts, rule }]);
      else if (!this.words.has(anchor)) this.words.set(anchor, rule);
    }
    this.wildcards = new Trie(wildcards);
  }

  find(key: string): Rule | undefined {
    const { wildcards } = this;
    const whole = this.words.get(key);
    if (whole || wildcards.isEmpty) return whole;
    for (let start = 0; start < key.length; start++) {
      for (let at = start, node = wildcards.root; at < key.length; at++) {
        node = wildcards.child(node, key.charCodeAt(at));
        if (node === NO_NODE) break;
        const found = wildcards.valuesAt(node)?.find(({ parts }) => fits(parts, key));
        if (found) return found.rule;
      }
    }
    return undefined;
  }
}

export function fits(parts: readonly string[], key: string): boolean {
  const first = parts[0] ?? '';
  const last = parts[parts.length - 1] ?? '';
  if (!key.startsWith(first) || !key.endsWith(last)) return false;
  let from = first.length;
  for (let index = 1; index < parts.length - 1; index++) {
    const part = parts[index] ?? '';
    const at = key.indexOf(part, from);
    if (at < 0) return false;
    from = at + part.length;
  }
  return from <= key.length - last.length;
}
