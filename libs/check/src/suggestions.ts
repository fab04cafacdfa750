import type { Syntax } from '@dibs/contract';
import { parseName, tidied, variantsOf } from '@dibs/names';
import { Unavailable } from '@dibs/registry';
import type { Availability, Verdict } from './availability';

const CANDIDATES_EACH = 6;

/** Up to `count` free names like the refused one. Servers are asked only if the filter clears too few. */
export async function suggest(
  availability: Availability,
  syntax: Syntax,
  { username, refusal }: Verdict,
  count: number,
): Promise<string[]> {
  // A variant of these would only get around the rule.
  if (refusal?.reason === 'reserved' || refusal?.reason === 'offensive') return [];

  const tidy = tidied(username, syntax);
  // That is the name that they meant, so it is worth waiting for.
  const free = tidy === username ? [] : await freeAmong(availability, [tidy]);
  const keys = [parseName(tidy).key];
  const unsure: string[] = [];
  for (const variant of variantsOf(tidy, count * CANDIDATES_EACH, syntax)) {
    const name = parseName(variant);
    if (keys.includes(name.key)) continue;
    keys.push(name.key);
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
