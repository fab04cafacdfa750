import { readFileSync } from 'node:fs';
import type { MatchedRule } from '@dibs/contract';
import fc from 'fast-check';
import { parseName } from '../key';
import { Policy } from '../policy';
import { OFFENSIVE_WORDS } from './offensive-list';
import { RESERVED_NAMES } from './reserved-list';
import { matcherOf, patternFault } from './rules';
import { Screen } from './screen';
import { FILLERS, SHORT_FILLERS, STAFF_WORDS } from './staff-list';

fc.configureGlobal({ seed: 17, numRuns: 20_000 });
const standard = new Policy();

function policyWith(...rules: MatchedRule[]) {
  const policy = new Policy();
  policy.useRules(rules);
  return policy;
}

/** Model-labelled. */
const cases = readFileSync('libs/names/fixtures/impersonation.jsonl', 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

test.each(cases)('$kind: $name is $expect', ({ expect: wanted, name, rule }) => {
  const refusal = (rule ? policyWith(rule) : standard).refusal(parseName(name));
  expect(refusal ? 'refused' : 'allowed').toBe(wanted);
  if (rule)
    expect([patternFault(rule), matcherOf(rule)(parseName(name))]).toEqual([undefined, wanted === 'refused']);
});

test('an owner is exempt from each rule that reads like their own, and from no other', () => {
  const policy = policyWith(
    { kind: 'protected', pattern: 'acme', ownerId: 'acme-inc' },
    { kind: 'protected', pattern: 'A.C.M.E', list: 'brands' },
    { kind: 'protected', pattern: 'globex' },
  );
  const reasons = (ownerId?: string) =>
    ['acme', 'acme_support', 'globex', 'admin_acme'].map(
      (name) => policy.refusal(parseName(name), ownerId)?.reason,
    );
  expect(reasons('acme-inc')).toEqual([undefined, undefined, 'reserved', 'reserved']);
  for (const other of ['mallory', undefined]) expect(new Set(reasons(other))).toEqual(new Set(['reserved']));
});

test('two protected names together are neither', () => {
  const policy = policyWith({ kind: 'protected', pattern: 'anna' }, { kind: 'protected', pattern: 'lee' });
  expect(policy.refusal(parseName('annalee'))).toBeUndefined();
});

test.each([
  ['ADMlN_7', { kind: 'reserved', pattern: 'admin', list: 'staff words', builtIn: true }],
  ['maple.png', { kind: 'reserved', pattern: '*.png', list: 'files and devices', builtIn: true }],
  ['fuuuck', { kind: 'offensive', pattern: '*fuck*', list: 'offensive words', builtIn: true }],
  ['acrne_hq', { kind: 'protected', pattern: 'Acme', list: 'brands' }],
  ['help', { kind: 'exception', pattern: 'help' }],
  ['maple', undefined],
])('%s is decided by %j', (name, rule) => {
  const policy = policyWith(
    { kind: 'protected', pattern: 'Acme', list: 'brands' },
    { kind: 'exception', pattern: 'help' },
  );
  expect(policy.ruleFor(parseName(name))).toEqual(rule);
});

test('the screen never clears a name that a close reading refuses', () => {
  const own: MatchedRule[] = [
    { kind: 'protected', pattern: 'Warren Mills' },
    { kind: 'reserved', pattern: 'acme*' },
    { kind: 'reserved', pattern: 'x*globex' },
    { kind: 'offensive', pattern: '*gorram' },
    { kind: 'offensive', pattern: 'f*rakking' },
  ];
  const policy = policyWith(...own);
  const pool = (words: readonly string[]) =>
    fc.constantFrom(...words.map((one) => one.replace(/[^\w.]/g, '')).filter(Boolean));
  const word = fc.oneof(
    ...[OFFENSIVE_WORDS, RESERVED_NAMES, STAFF_WORDS, FILLERS, SHORT_FILLERS].map(pool),
    pool([...own.map(({ pattern }) => pattern), 'com1', '.png', 'maple', '7', 'l']),
  );
  const edits = [
    (char: string) => char.toUpperCase(),
    (char: string) => char + char,
    (char: string) => `${char}_`,
    (char: string) => ({ i: '1', l: 'I', o: '0', m: 'rn', w: 'vv', a: '4', s: '5' })[char] ?? char,
  ];
  const disguises = fc.array(fc.tuple(fc.nat(20), fc.constantFrom(...edits)), { maxLength: 3 });
  let refused = 0;
  fc.assert(
    fc.property(
      fc.array(word, { minLength: 1, maxLength: 2 }),
      fc.constantFrom('', '_', '7'),
      disguises,
      (words, between, changes) => {
        const chars = Array.from(words.join(between));
        for (const [at, edit] of changes) chars[at % chars.length] = edit(chars[at % chars.length]!);
        const name = parseName(chars.join(''));
        const screened = policy.ruleFor(name);
        const { mightMatch } = Screen.prototype;
        Screen.prototype.mightMatch = () => true;
        const unscreened = policy.ruleFor(name);
        Screen.prototype.mightMatch = mightMatch;
        if (unscreened) refused++;
        return screened?.pattern === unscreened?.pattern;
      },
    ),
  );
  expect(refused).toBeGreaterThan(5000);
});

test('any text gets an answer, also under rules that are made to be slow', () => {
  const runs = Array.from({ length: 100 }, (_, length) => 'l'.repeat(length + 1));
  const policy = policyWith(
    ...runs.map((pattern): MatchedRule => ({ kind: 'protected', pattern })),
    ...runs.map((run): MatchedRule => ({ kind: 'offensive', pattern: `*${run}z*` })),
  );
  expect(policy.ruleFor(parseName(`${'1'.repeat(99)}q`))).toBeUndefined();
  expect(policy.ruleFor(parseName('𠮷ﷺ\u0301'.repeat(5000)))).toBeUndefined();
});
