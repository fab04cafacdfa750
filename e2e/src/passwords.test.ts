import { embedded, type Site } from './site';

let site: Site;
beforeAll(async () => (site = await embedded()));
afterAll(() => site.stop());

test.each([
  [['import', 'oracle://reader:hunter2@127.0.0.1/site/users']],
  [['import', 'postgres://reader:hunter2@127.0.0.1:1/site/users']],
  [['import', 'mysql://127.0.0.1:1/hunter2@127.0.0.1/site/users']],
  [['shard', 'add', 'mysql://127.0.0.1:1/hunter2?@127.0.0.1/dibs']],
  [['verify', 'mysql:/reader:hunter2@127.0.0.1/site/users']],
  [['mysql://reader:hunter2@127.0.0.1/site/users']],
])('%j fails without showing the password', async (args) => {
  const { exitCode, stdout, stderr } = await site.cli(...args);
  expect([exitCode, stdout + stderr]).toEqual([1, expect.not.stringContaining('hunter2')]);
});
