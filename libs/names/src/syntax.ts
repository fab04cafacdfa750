import type { Syntax } from '@dibs/contract';
import { READS_AS, SCRIPTS, type Traits, traitsOf } from './characters';
import type { Name } from './key';

export const SEPARATORS = '_.-';
/** They are part of how Uyghur, Japanese and Tibetan names are spelled, so no setting takes them away. */
export const INNER_DOTS = '·・་';
/** With a joiner after every character, a name still fits its column. */
export const NAME_LENGTH_MAX = 100;

export const DEFAULT_SYNTAX: Syntax = {
  minLength: 3,
  minLengthCjk: 2,
  maxLength: 30,
  separators: SEPARATORS,
  scripts: SCRIPTS,
};

export type SyntaxFault =
  | 'short'
  | 'shortCjk'
  | 'long'
  | 'space'
  | 'invisible'
  | 'emoji'
  | 'dot'
  | 'character'
  | 'script'
  | 'separator'
  | 'noLetter'
  | 'marks'
  | 'direction'
  | 'mixedScripts'
  | 'mixedDigits'
  | 'lookalike';

const ASCII_NAME = /^[\w.-]*$/;
const MISPLACED_SEPARATOR = /^[.-]|[.-]$|[.-]{2}/;
const JOINERS = /\u200c|\u200d/g;
const INVISIBLE =
  /[\0-\x1f\x7f-\x9f\xad\u061c\u115f\u1160\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164\ufeff]|[\ufe00-\ufe0f]|[\u{e0000}-\u{e0fff}]/u;
const EMOJI = /[\p{Extended_Pictographic}\p{Regional_Indicator}](?<![©®™])|\u20e3/u;
const ACCENT = /[\u0300-\u036f]/;
/** Vietnamese stacks two accents; Burmese puts up to six signs on a consonant. */
const ACCENTS_MAX = 2;
const MARKS_MAX = 6;

/** Returns a function that finds the first fault in a name's syntax. */
export function syntaxChecker(syntax: Syntax): (name: Name) => SyntaxFault | undefined {
  const { minLength, minLengthCjk, maxLength, separators } = syntax;
  const scripts = new Set(syntax.scripts);
  const letters = scripts.has('Latin') || scripts.has('ASCII') ? 'A-Za-z' : '';
  const plain = new RegExp(`^[${letters}0-9${separators.replace('-', '\\-')}]*$`);
  // Nearly every ASCII name passes this one test, which is faster than the several below.
  const usual = new RegExp(
    `^(?=[${letters}])[${letters}0-9${separators.replace(/[.-]/g, '')}]+(?:[${separators.replace('_', '')}][${letters}0-9]+)*$`,
  );
  const asciiOnly = scripts.size === 1 && scripts.has('ASCII');

  function characterFault(char: string, traits?: Traits, previous?: Traits): SyntaxFault | undefined {
    if (char < '\x80' && plain.test(char)) return undefined;
    if (traits) {
      const inScripts =
        traits.scripts.length === 0 ? !asciiOnly : traits.scripts.some((script) => scripts.has(script));
      return inScripts ? undefined : 'script';
    }
    // Indic scripts and Persian need joiners to spell some words.
    if (char === '\u200c' && previous?.kind === 'letter' && previous.scripts.includes('Arabic'))
      return undefined;
    if ((char === '\u200c' || char === '\u200d') && previous?.kind === 'virama') return undefined;
    if (INNER_DOTS.includes(char)) return undefined;
    if (char.trim() === '' && char !== '\ufeff') return 'space';
    return INVISIBLE.test(char) ? 'invisible' : 'character';
  }

  return ({ username, key }) => {
    if (username.length <= maxLength && username.length >= minLength && usual.test(username))
      return undefined;
    if (plain.test(username)) {
      if (username.length > maxLength) return 'long';
      if (username.length < minLength) return 'short';
      return MISPLACED_SEPARATOR.test(username) ? 'separator' : /[a-z]/.test(key) ? undefined : 'noLetter';
    }

    const visible = username.replace(JOINERS, '');
    if (visible.length > 2 * maxLength) return 'long';
    if (visible.length > maxLength && Array.from(visible).length > maxLength) return 'long';

    // One pass gathers all that the rules below ask, since this is most of what a Chinese name's check costs.
    let [length, systems] = [0, -1];
    let [cjk, hasLetter, hasMark, hasDot, rightToLeft, mixedDigits] = [
      false,
      false,
      false,
      false,
      false,
      false,
    ];
    let zero: number | undefined;
    let previous: Traits | undefined;
    for (const char of username) {
      const traits = traitsOf(char);
      const fault = characterFault(char, traits, previous);
      // An emoji is often made of invisible characters, which nobody knows that they typed.
      if (fault) return EMOJI.test(username) ? 'emoji' : fault;
      previous = traits;
      length++;
      if (!traits) {
        hasDot ||= char > '~';
        continue;
      }
      systems &= traits.systems;
      cjk ||= traits.cjk;
      hasLetter ||= traits.kind === 'letter';
      hasMark ||= isMark(traits.kind);
      rightToLeft ||= traits.rightToLeft ?? false;
      zero ??= traits.zero;
      mixedDigits ||= traits.zero !== undefined && traits.zero !== zero;
    }

    const joiners = username.length - visible.length;
    if (length - joiners < (cjk ? minLengthCjk : minLength)) return cjk ? 'shortCjk' : 'short';
    if (MISPLACED_SEPARATOR.test(visible)) return 'separator';
    if (hasDot && hasStrayDot(visible)) return 'dot';
    if (!hasLetter) return 'noLetter';
    if (hasMark && hasStrayMarks(visible)) return 'marks';
    if (systems === 0) return 'mixedScripts';
    if (mixedDigits) return 'mixedDigits';
    // Leading digits or separators would be shown on the wrong side.
    if (rightToLeft && traitsOf(visible)?.kind !== 'letter') return 'direction';

    const reading = asciiReadingOf(visible);
    return reading !== undefined && reading.toLowerCase() !== key ? 'lookalike' : undefined;
  };
}

/** The ASCII name that the text can be mistaken for, if any. */
function asciiReadingOf(text: string): string | undefined {
  let reading = '';
  for (const char of text) {
    const read = READS_AS.get(char) ?? char;
    if (!ASCII_NAME.test(read)) return undefined;
    reading += read;
  }
  return reading;
}

/** The two middle dots look alike and have different keys, so there is no place in which both may stand. */
function hasStrayDot(text: string): boolean {
  const chars = Array.from(text);
  return chars.some((char, at) => {
    if (!INNER_DOTS.includes(char)) return false;
    const sides = [chars[at - 1], chars[at + 1]].map((side) => traitsOf(side ?? '')?.scripts ?? []);
    const bothAre = (...wanted: string[]): boolean =>
      sides.every((scripts) => scripts.some((script) => wanted.includes(script)));
    if (char === '་') return !bothAre('Tibetan');
    const isBesideKana = sides.flat().some((script) => script === 'Hiragana' || script === 'Katakana');
    return char === '·' ? !bothAre('Han') : !isBesideKana || !bothAre('Han', 'Hiragana', 'Katakana', 'Latin');
  });
}

function isMark(kind: string | undefined): boolean {
  return kind === 'mark' || kind === 'virama';
}

/** A mark with no letter under it, the same mark twice, or a pile of them. */
function hasStrayMarks(text: string): boolean {
  let marks: string[] | undefined;
  for (const char of text) {
    const kind = traitsOf(char)?.kind;
    const parts = Array.from(char.normalize('NFD'));
    if (isMark(kind)) {
      if (!marks) return true;
      marks.push(...parts);
      if (marks.length > MARKS_MAX || new Set(marks).size < marks.length) return true;
      if (marks.filter((mark) => ACCENT.test(mark)).length > ACCENTS_MAX) return true;
    } else {
      marks = kind === 'letter' ? parts.slice(1) : undefined;
    }
  }
  return false;
}
