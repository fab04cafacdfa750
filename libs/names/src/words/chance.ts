// Reading through separators, digits and doubled letters finds a word in many a real name. These rules tell the two apart.
import { AFTER_SEPARATOR, type Reading, STARTS_WORD } from './reading';

/** An offensive word that a stretch of a name reads as. */
export interface Sighted {
  readonly rule: { readonly pattern: string };
  /** Its likeness. */
  readonly word: string;
  /** Whether it also counts with other letters before it, and after it. */
  readonly openStart: boolean;
  readonly openEnd: boolean;
}

const HAN = /\p{Script=Han}/u;
const MOTHER = /[妈媽]{2}/;
const NAME_AND_INITIAL = /^\p{Lu}\p{Ll}{1,2}[_.-]\p{Lu}$/u;
const SEPARATED = /[\s_.-]/;
const SPELLED_OUT = /^(.[_.-]+)+.$/u;
/** With fewer, a word that ends in digits is a name and a number: `ana1`, `a55`. */
const LETTERS_BEFORE_NUMBER_MIN = 4;

const count = (text: string, what: RegExp): number => text.match(what)?.length ?? 0;

/** Whether these places read as the word only by chance. */
export function isChance(sighted: Sighted, reading: Reading, start: number, end: number): boolean {
  const { rule, openStart, openEnd } = sighted;
  const text = reading.text(start, end);
  // 他妈妈的 is only "his mother's".
  if (HAN.test(rule.pattern)) return MOTHER.test(text) && !MOTHER.test(rule.pattern);
  // A reader takes `Il1` for any of them and `rn` for `m`, but `pom` and `Anai` are only themselves.
  const isUnlike = (letter: RegExp): boolean =>
    letter.test(text) && !letter.test(rule.pattern.normalize('NFD').toLowerCase());
  if (!openStart && !openEnd && [/i/, /m/i, /w/i].some(isUnlike)) return true;
  return isOnlyNumber(sighted, reading, start, end) || isOnlyNeighbours(sighted, reading, start, end);
}

/** The digits are a number or a part of a code, and stand for no letters. */
function isOnlyNumber(
  { rule, openStart, openEnd }: Sighted,
  reading: Reading,
  start: number,
  end: number,
): boolean {
  const text = reading.text(start, end);
  const [letters, standIns] = [
    count(text, /\p{L}/gu),
    count(text, /\p{Nd}/gu) - count(rule.pattern, /\p{Nd}/gu),
  ];
  if (standIns <= 0) return standIns < 0;
  if (standIns > letters || (/^\D+\d+$/.test(text) && letters < LETTERS_BEFORE_NUMBER_MIN)) return true;

  const [first, last] = reading.around(start, end, AFTER_SEPARATOR);
  const [before, after] = [reading.text(first, start), reading.text(end, last)];
  // Such a digit belongs to the word beside it: `cl4ss`.
  if (!openStart && before !== '' && /^\d/.test(text)) return true;
  if (!openEnd && after !== '' && /\d$/.test(text)) return true;
  return !(openStart && openEnd) && [before, after].some((rest) => /\d/.test(rest) && /\D/.test(rest));
}

/** The letters belong to words that happen to meet. */
function isOnlyNeighbours(
  { word, openStart, openEnd }: Sighted,
  reading: Reading,
  start: number,
  end: number,
): boolean {
  const text = reading.text(start, end);
  const isSeparated = SEPARATED.test(text);
  // `glass_hole`, `hit_lerner`.
  if (isSeparated && !reading.has(start, STARTS_WORD)) return true;
  if (openStart && openEnd) return false;
  if (isSeparated && (!reading.has(end, STARTS_WORD) || NAME_AND_INITIAL.test(text))) return true;

  // `Anna_L` and `Anna1` need a doubled letter as well.
  const isDoubled = end - start > word.length && !/(.)\1\1/iu.test(text);
  if (isDoubled && (isSeparated || /\p{Ll}\p{Lu}|^\D+\d+$/u.test(text))) return true;

  // A word that is spelled out goes on for as long as the single letters do: `c_l_a_s_s`.
  if (!SPELLED_OUT.test(text)) return false;
  const [before, after] = [reading.text(0, start), reading.text(end, reading.length)];
  return (!openStart && /(^|[_.-])\p{L}$/u.test(before)) || (!openEnd && /^\p{L}($|[\d_.-])/u.test(after));
}
