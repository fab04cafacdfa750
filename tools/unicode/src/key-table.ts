import { isNormalizable, rangesOf, repertoireOf } from './repertoire';
import type { Character, Sources } from './sources';

/** Their prototypes would merge ordinary words. */
const UNMAPPED = /[\u1100-\u11ff]|[ดตคซชฎฏทฑมฆ]|[پےןσ]|[మహറවහ]|\u0d40|\u0d42|\u0d43/;

const OVERRIDES = new Map([
  ['г', 'r'],
  ['γ', 'r'],
  ['ӏ', 'l'],
  ['𠮷', '吉'],
  ['﨑', '崎'],
  // These Thai and Lao letters can be typed as one character or as two.
  ['ໜ', 'ຫນ'],
  ['ໝ', 'ຫມ'],
  ['\u0e33', '\u0e4d\u0e32'],
  ['\u0eb3', '\u0ecd\u0eb2'],
]);

export const isAscii = (text: string): boolean => /^[\0-\x7f]*$/.test(text);

/** What a character is mistaken for. UTS #39 writes both I and m in other letters; a capital reads as the first. */
export function prototypeOf({ skeleton, category }: Character): string {
  return (category === 'Lu' ? skeleton.replaceAll('l', 'I') : skeleton).replaceAll('rn', 'm');
}

/** The frozen half of the tables: all that a key depends on. */
export function keyTable(sources: Sources): object {
  const all = [...sources.characters.values()];
  const canonical = canonicalizer(sources);
  const table = (entries: [string, string][]): object =>
    Object.fromEntries(entries.filter(([from, to]) => from !== to));
  return {
    normalizable: rangesOf(all.filter(isNormalizable)),
    width: table(all.map(({ char, decomposition }) => [char, widthMapping(decomposition) ?? char])),
    // The map is applied to NFD.
    map: table(
      all
        .filter(({ char }) => !isAscii(char) && decompose(char, sources) === char)
        .map(({ char }) => [char, canonical(char)]),
    ),
  };
}

function widthMapping(decomposition: string): string | undefined {
  const hex = /^<(?:wide|narrow)> (\w+)$/.exec(decomposition)?.[1];
  return hex && String.fromCodePoint(parseInt(hex, 16));
}

export function decompose(text: string, { characters }: Sources): string {
  return Array.from(text, (char) => {
    const known = characters.get(char);
    return known && isNormalizable(known) ? char.normalize('NFD') : char;
  }).join('');
}

/** Folds case and picks one look-alike for each case pair, again and again until nothing changes. */
export function canonicalizer(sources: Sources): (char: string) => string {
  const { characters } = sources;
  const fold = (text: string): string =>
    decompose(Array.from(text, (char) => characters.get(char)?.folded ?? char).join(''), sources);
  // Only what a name may hold gets a look-alike. The rest can only be imported, and should lose no collision for it.
  const usable = new Set(
    repertoireOf(sources).flatMap(({ char }) => Array.from(fold(decompose(char, sources)))),
  );

  const lookalike = (char: string): string => {
    const small = characters.get(char);
    if (!small || isAscii(char) || UNMAPPED.test(char)) return char;
    if (small.category === 'Nd') return String(small.digit);
    if (!usable.has(char)) return char;
    const pair = [characters.get(small.capital) ?? small, small];
    // Dotless i is the one letter whose capital is ASCII, and is not its own.
    const prototypes = pair.filter((one) => !isAscii(one.char) && one.skeleton !== one.char).map(prototypeOf);
    return (
      OVERRIDES.get(char) ??
      prototypes.find(isAscii) ??
      prototypes.find((text) => fold(text) !== char) ??
      char
    );
  };

  return (char) => {
    let text = char;
    for (let round = 0; round < 10; round++) {
      const next = fold(Array.from(fold(text), lookalike).join(''));
      if (next === text) return text;
      text = next;
    }
    throw new Error(`the look-alikes of ${char} never settle: ${text}`);
  };
}
