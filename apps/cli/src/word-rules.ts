import { shareBefore } from '@dibs/client';
import type { RulePreview, WordRule } from '@dibs/contract';
import { PREVIEW_EXAMPLES_MAX } from '@dibs/registry';
import { connect } from './connect';
import { type Format, print, withProgress } from './output';

export async function listRules(format: Format): Promise<void> {
  const rules = await connect('admin').rules();
  const lines = rules.map(
    ({ kind, pattern, addedAt, note }) =>
      `${kind} ${pattern} (${[addedAt, note].filter(Boolean).join(', ')})`,
  );
  print(format, { rules }, lines.length > 0 ? lines : ['no rules beyond the built-in lists']);
}

export async function addRule(
  kind: WordRule['kind'],
  pattern: string,
  options: Format & { note?: string },
): Promise<void> {
  const rule = await connect('admin').addRule({ kind, pattern }, options.note);
  print(options, rule, [`added ${rule.kind} ${rule.pattern}`]);
}

export async function removeRule(kind: WordRule['kind'], pattern: string, format: Format): Promise<void> {
  await connect('admin').removeRule({ kind, pattern });
  print(format, { kind, pattern }, [`removed ${kind} ${pattern}`]);
}

export async function previewRule(
  kind: WordRule['kind'],
  pattern: string,
  usernames: string[],
  options: Format & { all?: boolean },
): Promise<void> {
  const client = connect('admin');
  const preview = await withProgress(async (show) => {
    let sum = await client.previewRule({ kind, pattern }, { usernames });
    while (options.all && sum.next) {
      show(shareBefore(sum.next), 'scanning');
      sum = joined(sum, await client.previewRule({ kind, pattern }, { after: sum.next }));
    }
    return sum;
  });

  const { matched, scanned, examples, next } = preview;
  const estimate = next
    ? `, a sample: about ${Math.round(matched / shareBefore(next))} in all (--all reads every name)`
    : '';
  print(options, preview, [
    ...preview.usernames.map(
      ({ username, matches }) => `${username}: ${matches ? 'matches' : 'does not match'}`,
    ),
    `matches ${matched} of ${scanned} stored names${estimate}`,
    ...examples.map((username) => `  ${username}`),
  ]);
}

function joined(sum: RulePreview, { scanned, matched, next, ...page }: RulePreview): RulePreview {
  const examples = [...sum.examples, ...page.examples].slice(0, PREVIEW_EXAMPLES_MAX);
  return { ...sum, scanned: sum.scanned + scanned, matched: sum.matched + matched, examples, next };
}
