import type { Syntax, WordRule } from '@dibs/contract';
import fc from 'fast-check';
import { parseName } from './key';
import { Policy } from './policy';
import { DEFAULT_SYNTAX } from './syntax';
import { tidied, variantsOf } from './variants';
import { matcherOf, patternFault } from './words/rules';

const standard = new Policy();
const reasonOf = (input: string, policy = standard) => policy.refusal(parseName(input))?.reason;

test.each([
  ['ab', 'too_short'],
  ['李', 'too_short'],
  ['𠮷'.repeat(31), 'too_long'],
  ['red fox', 'invalid_character'],
  ['ma\u200bple', 'invalid_character'],
  ['𝐦𝐚𝐩𝐥𝐞', 'invalid_character'],
  ['a.-b', 'invalid_format'],
  ['___', 'invalid_format'],
  ['\u0301abc', 'invalid_format'],
  ['1שלום', 'invalid_format'],
  ['pаypal', 'mixed_script'],
  ['علي1٢', 'mixed_script'],
  ['νον', 'lookalike'],
  ['ＡＤＭＩＮ', 'reserved'],
  ['管理员', 'reserved'],
  ['big_shit_7', 'offensive'],
  ['BigShit', 'offensive'],
  ['sh1t', 'offensive'],
  ['s.h.i.t', 'offensive'],
  ['xxfuckxx', 'offensive'],
  ['你是傻逼啊', 'offensive'],
])('%s is %s, and is told so in both languages', (input, reason) => {
  expect(standard.refusal(parseName(input))).toEqual({
    reason,
    message: { en: expect.stringMatching(/^[A-Z].+/), zh: expect.stringMatching(/\p{Script=Han}/u) },
  });
});

test.each([
  ['ann1️⃣', 'Leave out the emoji.'],
  ['ann❤️', 'Leave out the emoji.'],
  ['ann\ufe0f', 'This username contains an invisible character. Type it again instead of pasting it.'],
])('%s is told: %s', (input, message) =>
  expect(standard.refusal(parseName(input))?.message.en).toBe(message),
);

test.each([
  'Scunthorpe',
  'Yamashita',
  'Dick_Cheney',
  'Ana.L',
  'ana1',
  'sniggering',
  '成人之美',
  '奶茶',
  'Вера',
  'toString2',
])('%s is allowed', (input) => expect(reasonOf(input)).toBeUndefined());

test.each<[Partial<Syntax>, string, string, string]>([
  [{ minLength: 5 }, 'maple', 'fern', 'Use at least 5 characters.'],
  [{ minLengthCjk: 3 }, '张三丰', '张三', 'Use at least 3 characters.'],
  [{ maxLength: 5 }, 'maple', 'willow', 'Use at most 5 characters.'],
  [{ separators: '_' }, 'a_b', 'a.b', 'Use only everyday letters, digits and these signs: _'],
  [{ separators: '' }, 'oak', 'a_b', 'Use only everyday letters and digits.'],
  [{ scripts: ['ASCII'] }, 'jose', 'josé', 'Use only the letters a to z, without accents.'],
  [{ scripts: ['ASCII', 'Han'] }, 'li李7', 'Вера', 'Use only these scripts: a-z, Han.'],
  [{ scripts: ['Han'] }, '张三7', 'maple', 'Use only these scripts: Han.'],
])('with %j, %s is allowed and %s is not', (settings, allowed, refused, message) => {
  const policy = new Policy({ ...DEFAULT_SYNTAX, ...settings });
  expect([reasonOf(allowed, policy), policy.refusal(parseName(refused))?.message.en]).toEqual([
    undefined,
    message,
  ]);
});

test.each<[WordRule, string[], string[], string | undefined]>([
  [{ kind: 'reserved', pattern: 'Acme' }, ['ACME', 'асме'], ['acme_fan'], 'reserved'],
  [
    { kind: 'reserved', pattern: 'acme*support' },
    ['acme_support', 'acmesupport'],
    ['acme_supporter'],
    'reserved',
  ],
  [{ kind: 'reserved', pattern: '*官方*' }, ['某某官方店'], ['官人'], 'reserved'],
  [{ kind: 'offensive', pattern: 'frak' }, ['big_frak', 'FrakYou', 'fr4k'], ['fraktur'], 'offensive'],
  [{ kind: 'offensive', pattern: '*frak*' }, ['fraktur'], ['frank'], 'offensive'],
  [{ kind: 'offensive', pattern: 'gorram it' }, ['gorram_it', 'gorramit'], ['gorram'], 'offensive'],
  [{ kind: 'exception', pattern: 'help' }, ['Help'], ['admin'], undefined],
  [{ kind: 'exception', pattern: 'shit' }, ['shit', 'Anil_Shit'], ['bullshit'], undefined],
])('%j changes %j, leaves %j, and previews the same', (rule, changed, left, reason) => {
  const policy = new Policy();
  policy.useRules([rule]);
  expect(patternFault(rule)).toBeUndefined();
  expect(changed.map((name) => reasonOf(name, policy))).toEqual(changed.map(() => reason));
  expect(left.map((name) => reasonOf(name, policy))).toEqual(left.map((name) => reasonOf(name)));
  expect([...changed, ...left].filter((name) => matcherOf(rule)(parseName(name)))).toEqual(changed);
});

test('an exception for one word does not excuse another', () => {
  const policy = new Policy();
  policy.useRules([{ kind: 'exception', pattern: 'shit' }]);
  expect(reasonOf('shit_fuck', policy)).toBe('offensive');
});

test.each(['^admin$', '(a+)+', '*', '', 'a b'])('the pattern %j is refused', (pattern) => {
  expect(patternFault({ kind: 'reserved', pattern })).toMatch(/must|may/);
});

test.each([
  ['买买提・艾力', '买买提·艾力'],
  ['买买提•艾力', '买买提·艾力'],
  ['ジョン·スミス', 'ジョン・スミス'],
  ['བཀྲ་ཤིས་', 'བཀྲ་ཤིས'],
  ['.red..fox', 'red.fox'],
])('%s is tidied to %s', (typed, tidy) => expect(tidied(typed, DEFAULT_SYNTAX)).toBe(tidy));

describe('variants', () => {
  const seeded = (seed: number) => {
    const draws = fc.sample(fc.nat(999_999), { seed, numRuns: 500, unbiased: true });
    return () => draws.pop()! / 1e6;
  };

  test.each([
    ['maple', /^[a-z\d_.-]*maple[a-z\d_.-]*$/],
    ['张三', /^[\p{Script=Han}\d_.-]+$/u],
    ['Дмитрий', /^[\p{Script=Cyrillic}\d_.-]+$/u],
    ['علي٧', /^علي[_.-]?[٠-٩]+$/],
    ['a'.repeat(30), /a{20}/],
  ])('of %s are allowed, and in its own script', (name, shape) => {
    for (const variant of variantsOf(name, 18, DEFAULT_SYNTAX, seeded(1))) {
      expect([variant, reasonOf(variant)]).toEqual([expect.stringMatching(shape), undefined]);
    }
  });

  test('differ from one caller to the next', () => {
    const offers = Array.from({ length: 50 }, (_, seed) =>
      [...variantsOf('maple', 18, DEFAULT_SYNTAX, seeded(seed))].slice(0, 3).join(),
    );
    expect(new Set(offers).size).toBe(50);
  });
});
