import { hash } from 'node:crypto';
import { parseName } from './key';
import { KEY_VERSIONS, keyOf } from './keying';
import { likenessOf } from './likeness';
import table from './tables/likeness.json' with { type: 'json' };

const strict = (text: string) => keyOf({ keyVersion: KEY_VERSIONS.strict }, parseName(text));

// Stored ids derive from these. If one fails, undo the change: do not update the value.
describe('key version 2 is frozen', () => {
  test('its number and its table', () => {
    expect(KEY_VERSIONS).toEqual({ exact: 1, strict: 2 });
    expect(hash('sha256', JSON.stringify(table))).toBe(
      '16bd42ceb0ff31afe86a394c268ba5d6e10c14d6d4f2bdbae672f7b04b419224',
    );
  });

  test.each([
    ['Maple_7', 'rnaplet'],
    ['Wöjłek', 'vvojlek'],
    ['陳曉東', '陈晓东'],
    ['___', '___'],
  ])('%s has the key %s', (name, key) => expect(strict(name)).toBe(key));
});

test.each([
  ['Iakeside', 'lakeside'],
  ['jane_roe', 'jane.roe'],
  ['陳曉東', '陈晓东'],
  ['mail', 'mall'],
  ['modern', 'modem'],
  ['b0b', 'bob'],
  ['José', 'jose'],
  ['Nguyễn', 'nguyen'],
  ['阿依古丽·买买提', '阿依古丽买买提'],
])('%s and %s are one name', (a, b) => expect(strict(a)).toBe(strict(b)));

test.each([
  ['clara', 'dara'],
  ['कमल', 'कमला'],
  ['ข้าว', 'ข่าว'],
  ['がくと', 'かくと'],
])('%s and %s stay apart', (a, b) => expect(strict(a)).not.toBe(strict(b)));

test('no two numbers make one name', () => {
  expect(new Set(Array.from({ length: 10_000 }, (_, number) => strict(`user${number}`))).size).toBe(10_000);
});

test('a likeness reads as itself', () => {
  expect(Object.values(table).filter((likeness) => likenessOf(likeness) !== likeness)).toEqual([]);
});
