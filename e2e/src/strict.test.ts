import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dibs, service, temporaryFolder } from '@dibs/testing';
import { api, cliEnvironment, problem } from './api';

const folder = temporaryFolder();
const keys = { serviceKey: 'service-key', adminKey: 'admin-key' };
const stops: (() => unknown)[] = [];
afterAll(async () => {
  await Promise.all(stops.map((stop) => stop()));
  folder.remove();
});

async function start(data: string, DIBS_NAME_KEY: string) {
  const env = { DIBS_SERVICE_KEY: keys.serviceKey, DIBS_ADMIN_KEY: keys.adminKey, DIBS_NAME_KEY };
  const running = await service(['start', '--data', join(folder.path, data)], env);
  stops.push(running.stop);
  const target = { ...keys, url: running.url };
  return { running, ...api(() => target), cli: (...args: string[]) => dibs(args, cliEnvironment(target)) };
}

test('a strict registry keeps names that read alike together, through a restart, an import and a restore with its lists, keys and audit log', async () => {
  let strict = await start('strict', 'strict');
  for (const name of ['lakeside', 'jane.roe', '陈晓东']) await strict.register(name, name);
  await strict.running.stop();
  strict = await start('strict', 'exact');
  expect(strict.running.output()).toContain('made with the strict key');

  async function holdsTogether({ register, check, lookUp }: typeof strict) {
    for (const name of ['Iakeside', 'jane_roe', '陳曉東']) {
      expect((await check(name)).reason).toBe('taken');
      expect(await register(name, 'mallory')).toMatchObject(problem(409, 'taken'));
    }
    expect((await lookUp('1akeside')).body.username).toBe('lakeside');
  }
  await holdsTogether(strict);
  expect((await strict.rename('jane.roe', 'Jane_Roe', 'jane.roe')).body.username).toBe('Jane_Roe');

  const [source, backup] = [join(folder.path, 'users.csv'), join(folder.path, 'backup.jsonl')];
  writeFileSync(
    source,
    'username,id\nmail_box,1\nmallbox,2\nlakeside,lakeside\nJane_Roe,jane.roe\n陈晓东,陈晓东\n',
  );
  expect(JSON.parse((await strict.cli('import', source, '--json')).stdout)).toMatchObject({
    imported: 1,
    lost: 1,
  });
  expect((await strict.cli('verify', source)).exitCode).toBe(0);

  await strict.admin('PUT', '/lists/protected/brands', { patterns: ['acme'] });
  const { key } = (await strict.admin('POST', '/keys', { name: 'kim', role: 'viewer' })).body;
  for (let count = 0; count < 201; count++) await strict.post('/owners/nobody/erase');
  await strict.cli('export', backup);
  const [exact, copy] = await Promise.all([start('exact', ''), start('copy', 'strict')]);
  expect(await exact.cli('import', backup)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('DIBS_NAME_KEY=strict'),
  });
  expect((await exact.register('Iakeside')).status).toBe(201);
  expect((await copy.cli('import', backup)).exitCode).toBe(0);
  await holdsTogether(copy);
  expect((await copy.admin('GET', '/rules')).body).toEqual((await strict.admin('GET', '/rules')).body);
  expect((await copy.check('acrne')).reason).toBe('reserved');
  expect((await copy.call('GET', '/v1/admin/me', { key })).body).toMatchObject({
    name: 'kim',
    role: 'viewer',
  });
  const [before, after] = await Promise.all(
    [strict, copy].map(
      async ({ cli }) => JSON.parse((await cli('audit', '--limit', '999', '--json')).stdout).entries,
    ),
  );
  expect([before.length > 201, after]).toEqual([true, expect.arrayContaining(before)]);
});
