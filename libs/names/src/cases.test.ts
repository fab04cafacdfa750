import { readFileSync } from 'node:fs';
import { parseName } from './key';
import { Policy } from './policy';

/** Model-written, most after public bug reports. Each stands for a kind of fault. */
const cases = readFileSync('libs/names/fixtures/cases.jsonl', 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
const policy = new Policy();
const refused = (input: string) => policy.refusal(parseName(input))?.reason;

test.each(cases)('$kind: $a $b is $expect', ({ expect: wanted, a, b = a }) => {
  const sameKey = parseName(a).key === parseName(b).key;
  if (wanted === 'invalid') expect(refused(a)).toBeDefined();
  else if (wanted === 'not-both') expect(refused(b) ?? (sameKey || undefined)).toBeDefined();
  else expect([refused(a), refused(b), sameKey]).toEqual([undefined, undefined, wanted !== 'distinct']);
});
