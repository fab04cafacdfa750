import { traitsOf } from '../characters';
import { parseName } from '../key';
import { likenessOf } from '../likeness';

/** What may be true of a place in a reading. One character can fill several: `m` reads as `rn`. */
export const STARTS_CHARACTER = 1;
/** After a separator, at a capital, or where letters, digits and scripts without capitals meet. */
export const STARTS_WORD = 2;
export const AFTER_SEPARATOR = 4;
export const IS_DIGIT = 8;
/** It repeats the letter before it, or it is a digit among Han. */
export const IS_PADDING = 16;
const AT_AN_END = STARTS_CHARACTER | STARTS_WORD | AFTER_SEPARATOR;

// The kinds of character.
const SEPARATOR = 0;
const SMALL = 1;
const CAPITAL = 2;
const DIGIT = 3;
const UNCASED = 4;
const ACCENT = 5;
const KINDS = 6;

/** What is true of a character's place, by its kind and the kind before it. */
const FLAGS_BY_KINDS = Uint8Array.from({ length: KINDS * KINDS }, (_, index) => {
  const [last, kind] = [Math.floor(index / KINDS), index % KINDS];
  const goesOn = last === kind || (last === CAPITAL && kind === SMALL);
  return (
    (last === SEPARATOR ? AT_AN_END : goesOn ? STARTS_CHARACTER : STARTS_CHARACTER | STARTS_WORD) |
    (kind === DIGIT ? IS_DIGIT : 0)
  );
});

/** Only an imported name can be longer, and its start is enough. */
const CHARACTERS_MAX = 256;
/** No character of a name reads as more symbols. */
const SYMBOLS_EACH = 8;

interface Letter {
  readonly kind: number;
  /** The same for a capital and its small letter. */
  readonly small: number;
  /** Its likeness: the first symbol, and the rest, which few have. */
  readonly symbol: number;
  readonly rest: string | undefined;
}

function letterOf(point: number): Letter {
  const char = String.fromCodePoint(point);
  const likeness = likenessOf(parseName(char).key);
  const [lower, traits] = [char.toLowerCase(), traitsOf(char)];
  const cased = lower !== char ? CAPITAL : char.toUpperCase() !== char ? SMALL : UNCASED;
  const unread = traits ? ACCENT : SEPARATOR;
  return {
    kind: likeness === '' ? unread : traits?.kind === 'digit' ? DIGIT : cased,
    small: lower.codePointAt(0) ?? 0,
    symbol: likeness.charCodeAt(0) || 0,
    rest: likeness.slice(1, SYMBOLS_EACH) || undefined,
  };
}

/** By code point, as they are met. The rare ones beyond these are worked out each time. */
const LETTERS = new Array<Letter | undefined>(0x10000).fill(undefined);

/** A username's likeness, with the places where a reader would see its words begin. One object reads name after name. */
export class Reading {
  private username = '';
  length = 0;
  readonly symbols = new Uint16Array(CHARACTERS_MAX * SYMBOLS_EACH + 1);
  private readonly flags = new Uint8Array(this.symbols.length);
  /** Where each character is in the username, by its first place. */
  private readonly offsets = new Uint16Array(this.symbols.length);

  read(username: string): this {
    const { symbols, flags, offsets } = this;
    const end = Math.min(username.length, CHARACTERS_MAX);
    let length = 0;
    let lastKind = SEPARATOR;
    let lastSmall = 0;
    let lastStart = 0;
    let digitsPad = false;
    for (let offset = 0; offset < end; offset++) {
      const start = offset;
      const point = username.codePointAt(offset) ?? 0;
      if (point > 0xffff) offset++;
      const { kind, small, symbol, rest } =
        point > 0xffff ? letterOf(point) : (LETTERS[point] ??= letterOf(point));
      if (kind === ACCENT) continue;
      if (kind !== SEPARATOR) {
        const flag = FLAGS_BY_KINDS[lastKind * KINDS + kind] ?? 0;
        // A word starts at the last capital before small letters, also in `ABCdef`.
        if (lastKind === CAPITAL && kind === SMALL) flags[lastStart] = (flags[lastStart] ?? 0) | STARTS_WORD;
        digitsPad = kind === UNCASED || (digitsPad && kind === DIGIT);
        const pads = (small === lastSmall && !(flag & STARTS_WORD)) || (digitsPad && kind === DIGIT);
        lastStart = length;
        symbols[length] = symbol;
        flags[length] = pads ? flag | IS_PADDING : flag;
        offsets[length++] = start;
        for (let at = 0; rest !== undefined && at < rest.length; at++) {
          symbols[length] = rest.charCodeAt(at);
          flags[length++] = 0;
        }
      }
      lastKind = kind;
      lastSmall = small;
    }
    flags[length] = AT_AN_END;
    offsets[length] = end;
    this.username = username;
    this.length = length;
    return this;
  }

  has(at: number, flag: number): boolean {
    return ((this.flags[at] ?? 0) & flag) !== 0;
  }

  /** The first place after the run of characters that have this flag. */
  past(at: number, flag: number): number {
    while (this.has(at, flag) || !this.has(at, STARTS_CHARACTER)) at++;
    return at;
  }

  /** These places, widened on both sides until they meet this flag. */
  around(start: number, end: number, flag: number): [start: number, end: number] {
    while (!this.has(start, flag)) start--;
    while (!this.has(end, flag)) end++;
    return [start, end];
  }

  /** What was typed for these places, without the separators that follow. */
  text(start: number, end: number): string {
    return this.username.slice(this.offsets[start], this.offsets[end]).replace(/[\s_.·・་-]+$/, '');
  }

  /** The keys of the words that touch these places. */
  words(from = 0, to = this.length): string[] {
    const words: string[] = [];
    const [first, last] = this.around(from, to, STARTS_WORD);
    for (let start = first, end = first + 1; end <= last; end++) {
      if (!this.has(end, STARTS_WORD)) continue;
      words.push(parseName(this.text(start, end)).key);
      start = end;
    }
    return words;
  }
}
