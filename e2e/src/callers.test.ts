import { jest } from '@jest/globals';
import { DibsClient } from '@dibs/client';
import { solve } from '../../apps/console/src/field/challenge';
import { newName, problem, tally } from './api';
import { embedded, type Site } from './site';

let site: Site;
let exposed: Site;
const LIMITS = { DIBS_TRUSTED_PROXIES: '', DIBS_CHALLENGE_AFTER: '3', DIBS_LIMIT_AFTER: '100' };
beforeAll(async () => {
  const proxied = {
    DIBS_TRUSTED_PROXIES: '127.0.0.0/8',
    DIBS_CORS_ORIGINS: 'https://shop.example',
    DIBS_SERVICE_KEY: 'next-key,service-key',
  };
  [site, exposed] = await Promise.all([embedded({ ...LIMITS, ...proxied }), embedded(LIMITS)]);
});
afterAll(() => Promise.all([site.stop(), exposed.stop()]));

const from = (address: string, headers = {}, { call } = site) =>
  call('GET', '/v1/check?username=birch', { key: null, headers: { 'x-forwarded-for': address, ...headers } });
async function codes(count: number, ask: (n: number) => ReturnType<typeof from>) {
  const found = [];
  for (let n = 0; n < count; n++) found.push((await ask(n)).body.code ?? 'ok');
  return tally(found);
}

test('a scanner meets the challenge, and then the limit', async () => {
  expect(await codes(110, () => from('192.0.2.1'))).toEqual({
    ok: 3,
    challenge_required: 97,
    rate_limited: 10,
  });
  expect(Number((await from('192.0.2.1')).headers['retry-after'])).toBeGreaterThan(1);
  expect((await from('192.0.2.2')).status).toBe(200);
});

test('a solution buys more checks, once, and only for the caller who was asked', async () => {
  for (const address of ['192.0.2.3', '192.0.2.4']) await codes(3, () => from(address));
  const solution = {
    'dibs-solution': await solve((await from('192.0.2.3')).body.challenge, new AbortController().signal),
  };
  expect(await from('192.0.2.4', solution)).toMatchObject(problem(429, 'challenge_required'));
  expect(await from('192.0.2.3', { 'dibs-solution': 'nonsense' })).toMatchObject(
    problem(429, 'challenge_required'),
  );
  expect(await codes(70, () => from('192.0.2.3', solution))).toEqual({ ok: 58, challenge_required: 12 });
});

test('an IPv6 caller is its /64, and only what a trusted proxy added is believed', async () => {
  const limited = { ok: 3, challenge_required: 2 };
  expect(await codes(5, (n) => from(`2001:db8:0:1::${n}`))).toEqual(limited);
  expect(await codes(5, (n) => from(`198.51.100.${n}, ::ffff:192.0.2.9`))).toEqual(limited);
  expect(await codes(5, (n) => from(`198.51.100.${n}`, {}, exposed))).toEqual(limited);
});

test('a caller with a key is limited only if it names the end user', async () => {
  const keyed = (headers = {}) => site.call('GET', '/v1/check?username=birch', { headers });
  expect(await codes(5, () => keyed())).toEqual({ ok: 5 });
  expect(await codes(5, () => keyed({ 'dibs-client': '192.0.2.77' }))).toEqual({
    ok: 3,
    challenge_required: 2,
  });
});

test('both keys work during a rotation, and no near miss does', async () => {
  const statusWith = async (key: string) => (await site.call('GET', '/v1/usernames/nobody', { key })).status;
  expect(
    await Promise.all(
      ['next-key', 'service-key', 'service-ke', 'service-key2', 'next-key,service-key'].map(statusWith),
    ),
  ).toEqual([404, 404, 401, 401, 401]);
});

test('only the listed origins may read checks, and no origin anything else', async () => {
  const allowed = async (path: string, origin: string) =>
    (await site.call('GET', path, { headers: { origin } })).headers['access-control-allow-origin'];
  expect(await allowed('/v1/check?username=birch', 'https://shop.example')).toBe('https://shop.example');
  expect([
    await allowed('/v1/check?username=birch', 'https://other.example'),
    await allowed('/v1/usernames/x', 'https://shop.example'),
  ]).toEqual([undefined, undefined]);
});

test('the client repeats a write whose answer was lost, and that makes no second change', async () => {
  const name = newName();
  const real = globalThis.fetch;
  const lossy = async (...args: Parameters<typeof fetch>) => {
    globalThis.fetch = real;
    await real(...args);
    await site.release(name, 'ann', false);
    throw new TypeError('fetch failed');
  };
  globalThis.fetch = lossy;
  const client = new DibsClient(site.url, 'service-key');
  expect(await client.register(name, 'ann')).toMatchObject({ state: 'active' });
  expect([await client.lookUp(name), await client.namesOf('ann')]).toEqual([undefined, []]);
  await expect(client.register('admin', 'ann')).rejects.toMatchObject({ code: 'reserved' });
});

test('a check has the CORS headers of the policy, whatever its answer and however it is spelled', async () => {
  const corsOf = async (method: string, path: string, origin: string, address = '192.0.2.200') => {
    const response = await fetch(site.url + path, {
      method,
      headers: { origin, 'x-forwarded-for': address },
    });
    return ['access-control-allow-origin', 'vary', 'cache-control'].map((name) => response.headers.get(name));
  };
  for (const origin of ['https://shop.example', 'https://other.example']) {
    const expected = await corsOf('GET', '/v1/policy', origin);
    // The later ones meet the challenge.
    for (const path of [
      '/v1/check?username=birch',
      '/v1/check?username=admin&suggest=3',
      '/v1/check?suggest=99',
      '/v1/check',
    ]) {
      expect([path, await corsOf('GET', path, origin), await corsOf('HEAD', path, origin)]).toEqual([
        path,
        expected,
        expected,
      ]);
    }
  }
});

test("a client's concurrent checks share a request, and each gets what it would get alone", async () => {
  const client = new DibsClient(site.url, 'service-key', { language: 'zh' });
  const taken = newName();
  await client.register(taken, '1');
  const names = [taken, newName(), taken, 'admin', 'a b', '', '张三丰', '\ud800x'];
  const alone = [];
  for (const name of names) alone.push(await client.check(name));

  const sent = jest.spyOn(globalThis, 'fetch');
  try {
    expect(await Promise.all(names.map((name) => client.check(name)))).toEqual(alone);
    expect(sent).toHaveBeenCalledTimes(1);
    // A batch needs a key.
    const anonymous = new DibsClient(site.url);
    await Promise.allSettled([anonymous.check(taken), anonymous.check(taken)]);
    expect(sent).toHaveBeenCalledTimes(3);
  } finally {
    sent.mockRestore();
  }
  const odd = ['a'.repeat(20_000), undefined, 12345n, taken, taken] as string[];
  const outcomeOf = (name: string) => client.check(name).catch(({ code }) => code);
  expect(await Promise.all(odd.map(outcomeOf))).toMatchObject([
    'too_large',
    'bad_request',
    { username: '12345' },
    alone[0],
    alone[0],
  ]);
});
