import { parseName, type Policy, tidied, variantsOf } from '@dibs/names';
import { Unavailable } from '@dibs/registry';
import type { Availability, Verdict } from './availability';

const CANDIDATES_EACH = 6;

/** Up to `count` free names like the refused one. Servers are asked only if the filter clears too few. */
export async function suggest(
  availability: Availability,
  policy: Policy,
  { username, refusal }: Verdict,
  count: number,
): Promise<string[]> {
  const { syntax } = policy;
  const tidy = tidied(username, syntax);
  const meant = parseName(tidy);
  // A variant of these would only get around the rule. A name that is taken has passed the rules.
  if (refusal?.reason !== 'taken' && policy.wordRefusal(meant)) return [];

  // That is the name that they meant, so it is worth waiting for.
  const free = tidy === username ? [] : await freeAmong(availability, [tidy]);
  const keys = [availability.keyOf(meant)];
  const unsure: string[] = [];
  for (const variant of variantsOf(tidy, count * CANDIDATES_EACH, syntax)) {
    const name = parseName(variant);
    const key = availability.keyOf(name);
    if (keys.includes(key)) continue;
    keys.push(key);
    const isFree = availability.isFree(name);
    if (isFree === undefined) unsure.push(variant);
    if (isFree && free.push(name.username) >= count) break;
  }
  if (free.length < count) free.push(...(await freeAmong(availability, unsure)));
  return free.slice(0, count);
}

async function freeAmong(availability: Availability, names: readonly string[]): Promise<string[]> {
  const verdicts = await availability.checkAll(names);
  return verdicts.flatMap((one) => (one instanceof Unavailable || one.refusal ? [] : [one.username]));
}
