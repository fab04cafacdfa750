import { KEY_VERSIONS, keyOf, type Name, parseName, Policy } from '@dibs/names';
import { allLocales } from '@faker-js/faker';
import { dictionaryWords } from './traffic';

/** Faker's given and family names in all locales that meet the default rules for length and separators. */
export function realNames(): string[] {
  const all = Object.values(allLocales).flatMap(({ person }) =>
    [person?.first_name, person?.last_name].flatMap((bySex) => Object.values(bySex ?? {}).flat() as string[]),
  );
  const policy = new Policy();
  const wellSeparated = /^[^\p{P}\p{S}\p{Z}]+([_.-][^\p{P}\p{S}\p{Z}]+)*$/u;
  return [...new Set(all.map((name) => name.trim()))].filter(
    (name) => wellSeparated.test(name) && !policy.refusal(parseName(name))?.reason.startsWith('too_'),
  );
}

export interface PeopleFigures {
  readonly names: number;
  /** By reason. */
  readonly refused: Record<string, string[]>;
  /** Names with one key that differ by more than case and normalisation. */
  readonly collisions: string[][];
  /** How many names find their key taken by another spelling, under each key. */
  readonly blocked: Record<string, number>;
}

function collisionsOf(names: readonly Name[], keyVersion: number): string[][] {
  const byKey = new Map<string, Map<string, string>>();
  for (const name of names) {
    const key = keyOf({ keyVersion }, name);
    byKey.set(
      key,
      (byKey.get(key) ?? new Map<string, string>()).set(name.username.toLowerCase(), name.username),
    );
  }
  return [...byKey.values()].filter(({ size }) => size > 1).map((spellings) => [...spellings.values()]);
}

/** How the policy and the keys treat real people. */
export function people(): PeopleFigures {
  const names = realNames().map(parseName);
  const policy = new Policy();
  const refused: Record<string, string[]> = {};
  for (const name of names) {
    const reason = policy.refusal(name)?.reason;
    if (reason) (refused[reason] ??= []).push(name.username);
  }
  const blocked = Object.entries(KEY_VERSIONS).map(
    ([kind, version]) =>
      [kind, collisionsOf(names, version).flatMap((group) => group.slice(1)).length] as const,
  );
  return {
    names: names.length,
    refused,
    collisions: collisionsOf(names, KEY_VERSIONS.exact),
    blocked: Object.fromEntries(blocked),
  };
}

/** Of Debian's English and German words, those that a rule refuses although they are not that rule's own word. */
export function dictionary(): { words: number; refused: number } {
  const policy = new Policy();
  const words = dictionaryWords()
    .filter((word) => !word.includes("'"))
    .map(parseName);
  const refused = words.filter(
    (word) => (policy.ruleFor(word)?.pattern.replace(/[* ]/g, '') ?? word.key) !== word.key,
  );
  return { words: words.length, refused: refused.length };
}
