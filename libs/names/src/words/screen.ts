// Most names are ASCII and break no rule. The screen clears those in one pass, so that only a few have to be read closely.
// It compares skeletons: likenesses in which r, n and m are one letter, v and w are one, and no letter comes twice in a
// row. However a word is disguised or stretched, its skeleton stays the same.
import { likenessOf } from '../likeness';

/** Where in a name a clue counts. */
export type Place = 'anywhere' | 'as words' | 'at the start' | 'as the first words' | 'as the whole name';
/** A likeness, or a key, that a name must have for some rule to match. */
export type Clue = readonly [text: string, place: Place];

const ASCII = 128;
const SYMBOL_BITS = 5;
/** A clue that counts anywhere is known by so many of its symbols, or by fewer if one is shorter. */
const FRAGMENT_MAX = 4;

/** A longer name always gets a closer look. */
const LENGTH_MAX = 32;
const BASE = 0x01000193;
const POWERS = new Int32Array(LENGTH_MAX + 1).fill(1);
for (let at = 1; at <= LENGTH_MAX; at++) POWERS[at] = Math.imul(POWERS[at - 1] ?? 0, BASE);

const SYMBOLS = 'abcdefghjklnopqrstuvxyz6';
/** 0 for a separator. */
const SYMBOL_OF = Uint8Array.from({ length: ASCII }, (_, code) => {
  const first = likenessOf(String.fromCharCode(code).toLowerCase()).replace('n', 'r').charAt(0);
  return first === '' ? 0 : SYMBOLS.indexOf(first) + 1;
});
const isDigit = (code: number): boolean => code >= 0x30 && code <= 0x39;
const isSmall = (code: number): boolean => code >= 0x61 && code <= 0x7a;
/** Whether a word may begin between two characters. */
const MAY_PART = Uint8Array.from({ length: ASCII * ASCII }, (_, pair) => {
  const [last, code] = [pair >> 7, pair & 127];
  return Number(!(isSmall(code) && isSmall(last | 0x20)) && !(isDigit(last) && isDigit(code)));
});

const lastOf = (window: number, symbols: number): number => window & ((1 << (SYMBOL_BITS * symbols)) - 1);
const extended = (hash: number, symbol: number): number => (Math.imul(hash, BASE) + symbol) | 0;

/** A set of numbers that now and then claims one more. */
class Bits {
  private readonly words: Int32Array;
  private readonly shift: number;

  constructor(numbers: readonly number[]) {
    const bits = Math.min(24, Math.ceil(Math.log2(numbers.length + 64)) + 7);
    this.words = new Int32Array(2 ** (bits - 5));
    this.shift = 32 - bits;
    for (const number of numbers) {
      const bit = Math.imul(number, 0x9e3779b1) >>> this.shift;
      this.words[bit >>> 5] = (this.words[bit >>> 5] ?? 0) | (1 << bit);
    }
  }

  /** 1 or 0, so that answers can be gathered without a branch. */
  has(number: number): number {
    const bit = Math.imul(number, 0x9e3779b1) >>> this.shift;
    return ((this.words[bit >>> 5] ?? 0) >>> bit) & 1;
  }
}

/** Undefined beyond ASCII, which no ASCII name reads as. */
function skeletonOf(text: string): { length: number; window: number; hash: number } | undefined {
  let [length, window, hash] = [0, 0, 0];
  for (let at = 0; at < text.length; at++) {
    const symbol = SYMBOL_OF[text.charCodeAt(at)];
    if (symbol === undefined) return undefined;
    if (symbol === 0 || symbol === lastOf(window, 1)) continue;
    length++;
    window = (window << SYMBOL_BITS) | symbol;
    hash = extended(hash, symbol);
  }
  return { length, window, hash };
}

export class Screen {
  private readonly fragmentLength: number;
  private readonly fragments: Bits;
  private readonly words: Bits;
  private readonly starts: Bits;
  private readonly firstWords: Bits;
  private readonly wholes: Bits;
  /** Of the name's skeleton, by how many of its symbols they cover. */
  private readonly hashes = new Int32Array(LENGTH_MAX + 1);

  constructor(clues: readonly Clue[]) {
    const at = (wanted: Place): NonNullable<ReturnType<typeof skeletonOf>>[] =>
      clues.flatMap(([text, place]) => (place === wanted && skeletonOf(text)) || []);
    const fragments = at('anywhere');
    this.fragmentLength = fragments.reduce((least, { length }) => Math.min(least, length), FRAGMENT_MAX);
    this.fragments = new Bits(fragments.map(({ window }) => lastOf(window, this.fragmentLength)));
    const hashesAt = (place: Place): Bits => new Bits(at(place).map(({ hash }) => hash));
    this.words = hashesAt('as words');
    this.starts = hashesAt('at the start');
    this.firstWords = hashesAt('as the first words');
    this.wholes = hashesAt('as the whole name');
  }

  /** False is certain. A name that is not ASCII, or that begins with no letter, always gets a closer look. */
  mightMatch(username: string): boolean {
    const { fragmentLength, fragments, starts, hashes } = this;
    let last = username.charCodeAt(0);
    if (!isSmall(last | 0x20) || username.length > LENGTH_MAX) return true;
    let found = 0;
    let length = 0;
    let window = 0;
    let hash = 0;
    // A bit for each symbol that may begin a word.
    let wordStarts = 0;
    let parts = 1;
    for (let at = 0; at < username.length; at++) {
      const code = username.charCodeAt(at);
      if (code >= ASCII) return true;
      if (!parts && MAY_PART[(last << 7) | code]) {
        found |= this.atWordEnd(length, wordStarts);
        parts = 1;
      }
      last = code;
      const symbol = SYMBOL_OF[code] ?? 0;
      if (symbol === 0) continue;
      if (symbol !== lastOf(window, 1)) {
        window = (window << SYMBOL_BITS) | symbol;
        hashes[++length] = hash = extended(hash, symbol);
        found |= fragments.has(lastOf(window, fragmentLength)) | starts.has(hash);
      }
      wordStarts |= parts << (length - 1);
      parts = 0;
    }
    return (found | this.atWordEnd(length, wordStarts) | this.wholes.has(hash)) !== 0;
  }

  private atWordEnd(end: number, wordStarts: number): number {
    const hash = this.hashes[end] ?? 0;
    let found = this.firstWords.has(hash);
    for (let rest = wordStarts; rest !== 0; rest &= rest - 1) {
      const start = 31 - Math.clz32(rest & -rest);
      // The hash of a stretch follows from those of what comes before its two ends.
      found |= this.words.has(hash - Math.imul(this.hashes[start] ?? 0, POWERS[end - start] ?? 0));
    }
    return found;
  }
}
