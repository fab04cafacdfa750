import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { dibs, eventually, service, temporaryFolder } from '@dibs/testing';
import { execa } from 'execa';
import { api, newNames, problem, tally } from './api';
import { apiContract } from './api.suite';
import { lifeCycleContract } from './life-cycle.suite';
import { namesContract } from './names.suite';
import { ownersContract } from './owners.suite';
import { staffContract } from './staff.suite';

const data = temporaryFolder();
const keyFile = join(data.path, 'keys.env');
const noKeys = { DIBS_SERVICE_KEY: '', DIBS_ADMIN_KEY: '' };
const start = (env = {}) => service(['start', '--data', data.path], { ...noKeys, ...env });
let running: Awaited<ReturnType<typeof start>>;

const target = () => {
  const keys = parseEnv(readFileSync(keyFile, 'utf8'));
  return { url: running.url, serviceKey: keys.DIBS_SERVICE_KEY!, adminKey: keys.DIBS_ADMIN_KEY! };
};
const { call, post, admin, register, rename, lookUp, check, checkAll } = api(target);

beforeAll(async () => {
  running = await start();
});
afterAll(async () => {
  await running.stop();
  data.remove();
});

apiContract(target);
namesContract(target);
ownersContract(target);
staffContract(target);
lifeCycleContract(target);

test('the log holds no key and no name, and only its owner can read the key file', () => {
  for (const secret of [target().serviceKey, target().adminKey, '张三'])
    expect(running.output()).not.toContain(secret);
  expect(statSync(keyFile).mode & 0o777).toBe(0o600);
});

test('a second process on the same folder is refused', async () => {
  const second = await dibs(['start', '--data', data.path, '--port', '0']);
  expect(second).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/dibs.sqlite is in use by another process/),
  });
  expect((await register(newNames(1)[0]!)).status).toBe(201);
});

test.each(['SIGKILL', 'SIGTERM'] as const)(
  'names and keys survive %s, and the filter is filled again',
  async (signal) => {
    const names = newNames(50);
    const { serviceKey } = target();
    await Promise.all(names.map((name) => register(name)));
    expect(await running.stop(signal)).toBe(signal === 'SIGTERM' ? 0 : undefined);
    running = await start();

    expect(target().serviceKey).toBe(serviceKey);
    expect(tally((await checkAll(names)).map(({ reason }) => reason))).toEqual({ taken: 50 });
    expect([(await check(names[0]!)).layer, (await check(newNames(1)[0]!)).layer]).toEqual([
      'local',
      'filter',
    ]);
    expect((await call('GET', '/metrics')).body).toContain('dibs_checks_total{layer="shard"} 50');
  },
);

test('rules survive a restart, and a stricter policy hides no name', async () => {
  await admin('POST', '/rules', { kind: 'reserved', pattern: 'acme' });
  await running.stop();
  running = await start({
    DIBS_NAME_SCRIPTS: 'ASCII',
    DIBS_NAME_SEPARATORS: '_',
    DIBS_NAME_MAX_LENGTH: '25',
  });
  expect((await call('GET', '/v1/policy')).body).toMatchObject({
    scripts: ['ASCII'],
    separators: '_',
    maxLength: 25,
  });
  expect([(await check('acme')).reason, (await register('王五')).body.code]).toEqual([
    'reserved',
    'invalid_character',
  ]);
  expect((await lookUp('张三')).status).toBe(200);
});

test('after an erase, no file in the data folder holds the text or the owner', async () => {
  const [first, second, owner] = newNames(3) as [string, string, string];
  const stored = () =>
    readdirSync(data.path)
      .map((file) => readFileSync(join(data.path, file), 'latin1'))
      .join();
  await register(first, owner);
  await rename(first, second, owner);
  const rule = { kind: 'protected', pattern: 'erasedbrand', ownerId: owner, note: first };
  expect((await admin('POST', '/rules', rule)).status).toBe(201);
  expect(stored()).toContain(owner);
  await post(`/owners/${owner}/erase`);
  expect([first, second, owner].filter((text) => stored().includes(text))).toEqual([]);
});

test('there are no snapshots to rebuild', async () => {
  expect(await admin('POST', '/snapshots')).toMatchObject({ status: 409, body: { code: 'embedded' } });
});

test.each([
  [['start'], { DIBS_MAX_STALENESS_MS: 'soon' }, /DIBS_MAX_STALENESS_MS: must be a whole number/],
  [['start'], { DIBS_NAME_SCRIPTS: 'Klingon' }, /DIBS_NAME_SCRIPTS: must list some of ASCII, Arabic/],
  [['start'], { DIBS_RELEASE_HOLD: '90' }, /DIBS_RELEASE_HOLD: must be a period/],
  [['start'], { DIBS_NAME_MAX_LENGTH: '2' }, /DIBS_NAME_MAX_LENGTH: must not be below/],
  [['start'], { DIBS_SERVICE_KEY: 'same', DIBS_ADMIN_KEY: 'same' }, /DIBS_ADMIN_KEY: must differ/],
  [
    ['serve', 'check-api'],
    { DIBS_SHARD_URLS: '', DIBS_REDIS_URL: 'nowhere' },
    /DIBS_SHARD_URLS: is not set\n.*DIBS_REDIS_URL: must be a URL/,
  ],
])('%j stops on bad settings, and names them', async (args, env, message) => {
  const folder = temporaryFolder();
  const result = await dibs(args[0] === 'start' ? [...args, '--data', folder.path] : args, env);
  folder.remove();
  expect(result).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(message) });
});

test('a failure that no repeat cures is a 500, and is logged', async () => {
  await running.stop();
  const damage = "new (require('libsql'))(process.argv[1]).exec('DROP TABLE name_history')";
  await execa(process.execPath, ['-e', damage, join(data.path, 'dibs.sqlite')]);
  running = await start();
  const answer = await admin('GET', '/usernames/张三/history');
  expect(answer).toMatchObject(problem(500, 'internal'));
  await eventually(() =>
    expect(running.output()).toMatch(new RegExp(`${answer.headers['x-request-id']}.*no such table`)),
  );
});

test('once its file cannot grow, it is not ready and says why, until it can again', async () => {
  const limit = (bytes: string) => execa('prlimit', ['--pid', String(running.pid), `--fsize=${bytes}:`]);
  const health = async () => [
    (await call('GET', '/readyz')).status,
    (await admin('GET', '/status')).body.problems.map(({ code }: any) => code),
  ];
  await limit('1');
  expect(await register(newNames(1)[0]!)).toMatchObject(problem(503, 'unavailable'));
  expect(await health()).toEqual([503, ['disk_full']]);
  await limit('unlimited');
  expect(await health()).toEqual([200, []]);
});
