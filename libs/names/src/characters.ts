import { parseRanges } from './ranges';
import table from './tables/policy.json' with { type: 'json' };

export const SCRIPTS: readonly string[] = table.scripts;

/** The scripts that may meet in one name, by UTS #39's Highly Restrictive level. */
const WRITING_SYSTEMS = [
  ...SCRIPTS.map((script) => [script]),
  ['Latin', 'Han', 'Hiragana', 'Katakana'],
  ['Latin', 'Han', 'Hangul'],
];
const CJK = ['Han', 'Hiragana', 'Katakana', 'Hangul'];

export interface Traits {
  readonly kind: string;
  /** Empty for a character that all scripts share. */
  readonly scripts: readonly string[];
  /** A bit for each writing system that has this character. */
  readonly systems: number;
  readonly cjk: boolean;
  /** For a digit, its system's zero. */
  readonly zero?: number;
  readonly rightToLeft?: boolean;
}

const TRAITS: Traits[] = table.groups.map(({ kind, scripts, zero, rightToLeft }) => ({
  kind,
  scripts,
  zero,
  rightToLeft,
  cjk: kind === 'letter' && scripts.some((script) => CJK.includes(script)),
  systems: WRITING_SYSTEMS.reduce(
    (bits, system, index) =>
      scripts.length === 0 || scripts.some((script) => system.includes(script)) ? bits | (1 << index) : bits,
    0,
  ),
}));

/** One more than the index in `TRAITS`, by code point. No name's character lies beyond plane 3. */
const GROUPS = new Uint8Array(0x40000);
for (const [index, { ranges }] of table.groups.entries()) {
  for (const [first, last] of parseRanges(ranges)) GROUPS.fill(index + 1, first, last + 1);
}

/** Undefined unless it is a letter, mark or digit that a name may hold. */
export function traitsOf(char: string): Traits | undefined {
  const group = GROUPS[char.codePointAt(0) ?? 0];
  return group ? TRAITS[group - 1] : undefined;
}

/** The ASCII that each character can be mistaken for. */
export const READS_AS: ReadonlyMap<string, string> = new Map(Object.entries(table.readsAs));

/** The letters that belong to this script alone. */
export function lettersOf(script: string): string[] {
  return table.groups
    .filter(({ kind, scripts }) => kind === 'letter' && scripts.join() === script)
    .flatMap(({ ranges }) => parseRanges(ranges))
    .flatMap(([first, last]) =>
      Array.from({ length: last - first + 1 }, (_, at) => String.fromCodePoint(first + at)),
    );
}
