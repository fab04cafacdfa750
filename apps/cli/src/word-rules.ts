import { parse } from 'node:path';
import { shareBefore } from '@dibs/client';
import type { MatchedRule, RuleListSummary, RulePreview, WordRule } from '@dibs/contract';
import { PREVIEW_EXAMPLES_MAX } from '@dibs/registry';
import { messageOf } from '@dibs/runtime';
import { connect } from './connect';
import { type Format, print, withProgress } from './output';

type Kind = WordRule['kind'];

export function ruleText({ kind, pattern, ownerId, list, builtIn }: MatchedRule): string {
  const source = list === undefined ? '' : ` (${builtIn ? 'built in' : 'list'}: ${list})`;
  return `${kind} ${pattern}${ownerId === undefined ? '' : `, except for owner ${ownerId}`}${source}`;
}

const listText = ({ kind, name, rules }: RuleListSummary): string =>
  `${kind} list ${name}: ${rules} ${rules === 1 ? 'rule' : 'rules'}`;

export async function listRules(format: Format): Promise<void> {
  const client = connect('admin');
  const [rules, lists] = await Promise.all([client.rules(), client.ruleLists()]);
  const lines = [
    ...rules.map((rule) => `${ruleText(rule)} (${[rule.addedAt, rule.note].filter(Boolean).join(', ')})`),
    ...lists.map((list) => `${listText(list)} (${list.importedAt})`),
  ];
  print(format, { rules, lists }, lines.length > 0 ? lines : ['no rules beyond the built-in lists']);
}

export async function addRule(
  kind: Kind,
  pattern: string,
  options: Format & { note?: string; owner?: string },
): Promise<void> {
  const rule = await connect('admin').addRule({ kind, pattern, ownerId: options.owner }, options.note);
  print(options, rule, [`added ${ruleText(rule)}`]);
}

export async function removeRule(
  kind: Kind,
  pattern: string | undefined,
  { list, ...format }: Format & { list?: string },
): Promise<void> {
  if (pattern !== undefined && list === undefined) await connect('admin').removeRule({ kind, pattern });
  else if (pattern === undefined && list !== undefined)
    await connect('admin').removeRuleList({ kind, name: list });
  else throw new Error('give either a pattern or --list');
  print(format, { kind, pattern, list }, [`removed ${kind} ${pattern ?? `list ${list}`}`]);
}

export async function importRules(
  kind: Kind,
  file: string,
  options: Format & { list?: string; encoding?: string },
): Promise<void> {
  if (file === '-' && options.list === undefined) throw new Error('give the list a name with --list');
  const client = connect('admin');
  const { readRuleFile } = await import('@dibs/importer');
  const patterns = await readRuleFile(kind, file, options.encoding).catch((cause: unknown) => {
    throw new Error(`${file}: ${messageOf(cause)}`);
  });
  const name = options.list ?? parse(file.replace(/\.gz$/, '')).name;
  const old = (await client.ruleLists()).find((other) => other.kind === kind && other.name === name);
  const list = await client.importRules({ kind, name, patterns });
  print(options, { ...list, replaced: old?.rules }, [
    `${listText(list)}${old ? `, in place of ${old.rules}` : ''}`,
  ]);
}

export async function exportRules(kind: Kind, name: string, format: Format): Promise<void> {
  const list = await connect('admin').ruleList({ kind, name });
  print(format, list, [...list.patterns]);
}

export async function previewRule(
  kind: Kind,
  pattern: string,
  usernames: string[],
  options: Format & { all?: boolean; owner?: string },
): Promise<void> {
  const client = connect('admin');
  const rule = { kind, pattern, ownerId: options.owner };
  const preview = await withProgress(async (show) => {
    let sum = await client.previewRule(rule, { usernames });
    while (options.all && sum.next) {
      show(shareBefore(sum.next), 'scanning');
      sum = joined(sum, await client.previewRule(rule, { after: sum.next }));
    }
    return sum;
  });

  const { matched, scanned, examples, next } = preview;
  const estimate = next
    ? `, a sample: about ${Math.round(matched / shareBefore(next))} in all (--all reads every name)`
    : '';
  print(options, preview, [
    ...preview.usernames.map(
      ({ username, matches, rule: now }) =>
        `${username}: ${matches ? 'matches' : 'does not match'}${now ? `; it already matches ${ruleText(now)}` : ''}`,
    ),
    `matches ${matched} of ${scanned} stored names${estimate}`,
    ...examples.map((username) => `  ${username}`),
  ]);
}

function joined(sum: RulePreview, { scanned, matched, next, ...page }: RulePreview): RulePreview {
  const examples = [...sum.examples, ...page.examples].slice(0, PREVIEW_EXAMPLES_MAX);
  return { ...sum, scanned: sum.scanned + scanned, matched: sum.matched + matched, examples, next };
}
