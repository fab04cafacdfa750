import { DIGIT_LETTERS, SEPARATOR } from './tokens';

const ASCII = 128;
const ALPHABET = 'abcdefghijklmnopqrstuvwxyz2689';
const SYMBOLS = ALPHABET.length + 1;
/** Anchors are cut to this length, which bounds the trie. */
const DEPTH = 8;
/** Separators are skipped, and a digit counts as the letter that it may stand for. */
const SYMBOL_OF = Uint8Array.from({ length: ASCII }, (_, code) => {
  const char = String.fromCharCode(code);
  return ALPHABET.indexOf(/\d/.test(char) ? DIGIT_LETTERS.charAt(+char) : char) + 1;
});
const FOUND = -1;
const HAN = { first: 0x4e00, last: 0x9fff };

/** Of a pattern's literal parts, the one that the fewest names contain. */
export function anchorOf(parts: readonly string[]): string {
  const weight = (part: string): number => part.split(SEPARATOR).join('').length;
  return parts.reduce((best, part) => (weight(part) > weight(best) ? part : best), '');
}

/** Clears most names in one pass over a trie, so that few have to be split into words. */
export class Screen {
  private readonly next: Int32Array;
  /** The first character beyond ASCII of each anchor that has one. */
  private readonly signs: ReadonlySet<number | undefined>;

  /** A name can match a rule only if it contains that rule's anchor, which is a key. */
  constructor(anchors: readonly string[]) {
    this.signs = new Set(anchors.map((anchor) => /[^!-~]/.exec(anchor)?.[0].charCodeAt(0)));
    const rows: number[][] = [[]];
    for (const anchor of anchors.filter((one) => /^[!-~]+$/.test(one))) {
      const symbols = Array.from(anchor, (char) => SYMBOL_OF[char.charCodeAt(0)] ?? 0)
        .filter(Boolean)
        .slice(0, DEPTH);
      let row = rows[0];
      for (const [index, symbol] of symbols.entries()) {
        // A shorter anchor that is a prefix of this one finds it too.
        if (!row) break;
        if (index === symbols.length - 1) row[symbol] = FOUND;
        else row = rows[(row[symbol] ??= rows.push([]) - 1)];
      }
    }
    this.next = new Int32Array(rows.length * SYMBOLS);
    for (const [index, row] of rows.entries()) this.next.set(row, index * SYMBOLS);
  }

  /** False is certain. Scripts other than ASCII and Han always get a closer look, since their characters can combine. */
  mightMatch(key: string): boolean {
    for (let start = 0; start < key.length; start++) {
      const code = key.charCodeAt(start);
      if (code >= ASCII && (code < HAN.first || code > HAN.last || this.signs.has(code))) return true;
      let state = 0;
      for (let at = start; at < key.length; at++) {
        const symbol = SYMBOL_OF[key.charCodeAt(at)];
        if (!symbol) continue;
        state = this.next[state * SYMBOLS + symbol] ?? 0;
        if (state === FOUND) return true;
        if (state === 0) break;
      }
    }
    return false;
  }
}
