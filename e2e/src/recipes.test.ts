import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '@dibs/stack';
import { execa } from 'execa';
import { startDibs, type TestDibs } from './package';

// Inside the package, so that its own name can be imported.
const folder = mkdtempSync(join(ROOT, 'build/recipes-'));
let dibs: TestDibs;
beforeAll(async () => (dibs = await startDibs()));
afterAll(() => dibs.stop().then(() => rmSync(folder, { recursive: true })));

/** Saves the block of code that begins with this file's name. */
function saved(page: string, file: string) {
  writeFileSync(
    join(folder, file),
    new RegExp(`// ${file}\n[^]*?(?=\n\`\`\`)`).exec(readFileSync(`docs/${page}.md`, 'utf8'))![0],
  );
  return join(folder, file);
}

test('profile URLs follow renames, and the search index has the active names', async () => {
  const { profilePage } = await import(saved('recipes', 'profile.js'));
  const { follow } = await import(saved('recipes', 'search.js'));
  const { client } = dibs;
  for (const name of ['maple', '张三']) await client.setUsername('ann', name);
  await client.setUsername('bob', 'birch');
  await client.release('birch', 'bob');
  expect(await Promise.all(['MAPLE', '张三', 'birch'].map((name) => profilePage(client, name)))).toEqual([
    { status: 302, location: '/u/%E5%BC%A0%E4%B8%89' },
    { status: 200, userId: 'ann' },
    { status: 404 },
  ]);

  const index = new Map();
  const cursor = await follow(client, index);
  await Promise.all([follow(client, index, cursor), client.setUsername('eve', 'cedar')]);
  expect([...index.values()].flatMap(({ username }) => username ?? [])).toEqual(['张三', 'cedar']);
});

test("the how-to's test passes, and ends by itself", async () => {
  expect(
    (await execa(process.execPath, [saved('signup-form', 'names.test.js')], { timeout: 60_000 })).exitCode,
  ).toBe(0);
});
