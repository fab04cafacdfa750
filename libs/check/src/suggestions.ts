import type { Syntax } from '@dibs/contract';
import { parseName, variantsOf } from '@dibs/names';
import { Unavailable } from '@dibs/registry';
import type { Availability, Verdict } from './availability';

const CANDIDATES_EACH = 6;

/** Up to `count` free names like the refused one, from a single batch of checks. */
export async function suggest(
  availability: Availability,
  syntax: Syntax,
  { username, refusal }: Verdict,
  count: number,
): Promise<string[]> {
  // A variant of these would only get around the rule.
  if (refusal?.reason === 'reserved' || refusal?.reason === 'offensive') return [];
  const candidates = new Map(
    variantsOf(username, count * CANDIDATES_EACH, syntax).map((name) => [parseName(name).key, name]),
  );
  const verdicts = await availability.checkAll([...candidates.values()]);
  return verdicts
    .flatMap((verdict) => (verdict instanceof Unavailable || verdict.refusal ? [] : [verdict.username]))
    .slice(0, count);
}
