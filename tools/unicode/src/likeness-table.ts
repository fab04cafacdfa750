import { canonicalizer, decompose } from './key-table';
import type { Sources } from './sources';

/** Accents, and the optional vowel points of Hebrew and Arabic. The marks of other scripts tell words apart. */
const ACCENT = /[\u0300-\u036f]|[\u05b0-\u05bd]|[\u05c1\u05c2]|[\u064b-\u0652]|\u0670/;
/** A key writes a letter's hook as an apostrophe. */
const SEPARATORS = "_.- '·・་";
/**
 * No two digits read alike, or `user6` would be `user9`. A letter that looks like two is written as those two, so that
 * each character can be read by itself.
 */
const ASCII = {
  i: 'l',
  m: 'rn',
  w: 'vv',
  0: 'o',
  1: 'l',
  2: 'z',
  3: 'e',
  4: 'a',
  5: 's',
  7: 't',
  8: 'b',
  9: 'g',
};

/** What each character of a key reads as. It is frozen, since the strict key is made from it. */
export function likenessTable(sources: Sources): object {
  const canonical = canonicalizer(sources);
  const folds = new Map([...Object.entries(ASCII), ...sources.simplified]);
  const step = (char: string): string =>
    ACCENT.test(char) || SEPARATORS.includes(char)
      ? ''
      : Array.from(folds.get(char) ?? char, canonical).join('');

  function likenessOf(char: string): string {
    let text = decompose(char, sources);
    for (let round = 0; round < 10; round++) {
      const next = Array.from(text, step).join('');
      if (next === text) return text.normalize('NFC');
      text = next;
    }
    throw new Error(`the likeness of ${char} never settles: ${text}`);
  }

  const isInKeys = (char: string): boolean =>
    Array.from(decompose(char, sources), canonical).join('').normalize('NFC') === char;
  const entries = [...sources.characters.keys()].filter(isInKeys).map((char) => [char, likenessOf(char)]);
  return Object.fromEntries(entries.filter(([from, to]) => from !== to)) as object;
}
