import type { Syntax } from '@dibs/contract';
import { candidatesFrom } from './hints';
import { parseName } from './key';
import { Policy } from './policy';
import { DEFAULT_SYNTAX } from './syntax';

async function candidates(hints: string[], ascii = false, policy = new Policy()) {
  const all: string[] = [];
  for await (const name of candidatesFrom({ hints, ascii, ownerId: 'ann' }, policy, 'seed')) all.push(name);
  return all;
}

test.each([
  ['José Álvarez', 'jose_alvarez', 'josé_álvarez'],
  ['张伟', 'zhang_wei', '张伟'],
  ['曾小明', 'zeng_xiaoming', '曾小明'],
  ['歐陽娜娜', 'ouyang_nana', '歐陽娜娜'],
  ["Conan O'Brien 🎉", 'conan_obrien', 'conan_obrien'],
  ['Иван Петров', 'ivan_petrov', 'иван_петров'],
  ['Ann.Lee+shop@corp.example', 'ann_lee', 'ann_lee'],
  ['@maple', 'maple', 'maple'],
])('%s gives %s in ASCII, and otherwise %s', async (hint, inAscii, asItIs) => {
  expect([(await candidates([hint], true))[0], (await candidates([hint]))[0]]).toEqual([inAscii, asItIs]);
});

test.each([
  'ann@globex.example',
  'Ann <ann@globex.example>',
  'ａ＠ｇｌｏｂｅｘ．ｅｘ',
  '@globex.example',
  'ann @ globex.example',
  '"a@b"@globex.example',
  'admin@globex.example',
])('no name from %s shows its domain', async (hint) =>
  expect((await candidates([hint])).filter((name) => name.includes('globex'))).toEqual([]),
);

test('a hint that is reserved or offensive gives way to the next', async () => {
  expect((await candidates(['Admin', 'f u c k', 'login', 'Li'], true))[0]).toMatch(/^li\d\d$/);
});

test.each<Partial<Syntax>>([
  {},
  { scripts: ['Han'] },
  { scripts: ['Thai'] },
  { minLength: 40, maxLength: 40 },
  { maxLength: 3 },
  { separators: '' },
])('with %j and no usable hint, there are still allowed names', async (settings) => {
  const policy = new Policy({ ...DEFAULT_SYNTAX, ...settings });
  policy.useRules([{ kind: 'reserved', pattern: 'user*' }]);
  expect(
    (await candidates(['🎉', ''], false, policy)).filter((name) => !policy.refusal(parseName(name))).length,
  ).toBeGreaterThan(10);
});
