import { existsSync } from 'node:fs';
import { dictionary, people } from './people';

test('of real names, at most 0.1% are refused as offensive or by the Unicode rules, and at most 0.2% collide', () => {
  const { names, refused, collisions } = people();
  expect(names).toBeGreaterThan(25_000);
  expect((refused.reserved?.length ?? 0) / names).toBeLessThanOrEqual(0.0004);
  expect(Object.values({ ...refused, reserved: [] }).flat().length / names).toBeLessThanOrEqual(0.001);
  // The first of each group gets its name.
  expect(collisions.flatMap((group) => group.slice(1)).length / names).toBeLessThanOrEqual(0.002);
});

(process.env.CI || existsSync('/usr/share/dict/ngerman') ? test : test.skip)(
  'at most 0.1% of ordinary words are refused for another word',
  () => {
    const { words, refused } = dictionary();
    expect(refused / words).toBeLessThanOrEqual(0.001);
  },
);
