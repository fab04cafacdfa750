import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { dibs } from '@dibs/testing';
import { api, cliEnvironment, newName, newNames, problem, tally, type Target } from './api';

/** The HTTP API and the CLI, which are the same embedded and on a cluster. */
export function apiContract(target: () => Target) {
  const { call, admin, register, lookUp, check, checkAll, readsAs } = api(target);
  const readsTaken = (name: string) => readsAs(name, 'taken');

  test('a name is free, is registered once, and then reads taken in any case or width', async () => {
    const name = newName();
    const typed = `U${name.slice(1)}`;
    expect(await check(name)).toEqual({
      status: 200,
      username: name,
      available: true,
      layer: expect.any(String),
    });

    const created = await register(` ${typed} `, 'ann');
    expect(created).toMatchObject({
      status: 201,
      body: { username: typed, ownerId: 'ann', state: 'active' },
    });
    expect(Object.keys(created.body).sort()).toEqual([
      'createdAt',
      'nameId',
      'ownerId',
      'state',
      'username',
      'version',
    ]);
    expect(await register(name, 'ann')).toMatchObject({ status: 200, body: created.body });
    expect(await register(name.toUpperCase(), 'bob')).toMatchObject(problem(409, 'taken'));
    expect(await lookUp(name)).toMatchObject({ status: 200, body: created.body });
    await readsTaken(`ｕ${name.slice(1)}`);
  });

  test('张三 can be registered, and is refused in the language asked for', async () => {
    expect((await register('张三')).status).toBe(201);
    await readsTaken('张三');
    const messageIn = async (language: string) =>
      (await call('GET', '/v1/check?username=张三', { key: null, headers: { 'accept-language': language } }))
        .body.message;
    expect(await messageIn('zh-CN,zh;q=0.9,en;q=0.8')).toBe('用户名已被占用');
    expect(await messageIn('en-GB,zh;q=0.5')).toBe('This username is taken.');
    expect(await messageIn('fr')).toBe('This username is taken.');
  });

  test.each([
    ['', 'too_short'],
    ['a'.repeat(5000), 'too_long'],
    ['red fox', 'invalid_character'],
    ['ma\0ple', 'invalid_character'],
    ['.maple', 'invalid_format'],
    ['Admin', 'reserved'],
  ])('the policy refuses name %# in checks and in writes', async (name, reason) => {
    expect(await check(name)).toMatchObject({
      status: 200,
      available: false,
      reason,
      layer: 'policy',
      message: expect.any(String),
    });
    expect(await register(name)).toMatchObject(problem(422, reason));
  });

  test('a full batch is answered in order', async () => {
    const names = newNames(1000);
    await register(names[1]!);
    await readsTaken(names[1]!);
    names[2] = 'admin';
    const results = await checkAll(names);
    expect(results.map(({ username }) => username)).toEqual(names);
    expect(results.slice(0, 3)).toMatchObject([
      { available: true },
      { reason: 'taken' },
      { reason: 'reserved' },
    ]);
    expect(tally(results.map(({ available }) => available))).toEqual({ true: 998, false: 2 });
  });

  test('only a caller with a key learns the layer, or whose a name is', async () => {
    const name = newName();
    await register(name, 'ann');
    await readsTaken(name);
    expect(await check(name, { ownerId: 'ann' })).toMatchObject({ available: false, yours: true });
    expect(await check(name, { ownerId: 'bob' })).toMatchObject({ available: false, yours: false });
    expect(await call('GET', `/v1/check?username=${name}&ownerId=ann`, { key: null })).toMatchObject(
      problem(401, 'unauthorized'),
    );
    const { headers } = await call('GET', `/v1/check?username=${name}`, { key: null });
    expect([headers['dibs-layer'], headers['cache-control']]).toEqual([undefined, 'no-store']);
  });

  test("an owner's names are listed, whatever the id holds", async () => {
    const owner = `a/b?c #%+张${newName()}`.padEnd(128, '界');
    const names = newNames(12);
    for (const name of names) await register(name, owner);
    const { body } = await call('GET', `/v1/owners/${encodeURIComponent(owner)}/usernames`);
    expect(body.usernames.map(({ username }: any) => username).sort()).toEqual(names.sort());
  });

  test('keys open what they should', async () => {
    const body = { username: newName(), ownerId: 'ann' };
    expect(await call('POST', '/v1/usernames', { body, key: null })).toMatchObject(
      problem(401, 'unauthorized'),
    );
    expect(await call('POST', '/v1/usernames', { body, key: 'wrong' })).toMatchObject(
      problem(401, 'unauthorized'),
    );
    expect(await call('POST', '/v1/check', { body: { usernames: [] }, key: null })).toMatchObject(
      problem(401, 'unauthorized'),
    );
    expect(await call('GET', '/v1/usernames/maple', { key: null })).toMatchObject(
      problem(401, 'unauthorized'),
    );
    expect(await call('GET', '/v1/admin/status')).toMatchObject(problem(403, 'forbidden'));
    expect((await call('POST', '/v1/usernames', { body, key: target().adminKey })).status).toBe(201);
    expect((await admin('GET', '/status')).body.registryId).toMatch(/^[0-9a-f-]{36}$/);
    expect((await call('GET', '/v1/policy', { key: null })).body).toMatchObject({
      minLength: 3,
      maxLength: 30,
    });
  });

  test.each([
    ['GET', '/v1/check', {}, 400, /username is required/],
    ['GET', '/v1/check?username=a&username=b', {}, 400, /username must be one string/],
    ['GET', `/v1/check?username=${'a'.repeat(17_000)}`, {}, 431, /16 KiB/],
    ['GET', '/v1/usernames/%FF', {}, 400, /UTF-8/],
    ['GET', `/v1/usernames/${'a'.repeat(3000)}`, {}, 414, /too long/],
    ['GET', '/v1/usernames/nobody-has-this', {}, 404, /Nobody/],
    ['GET', '/v1/owners/ann/usernames?after=x', {}, 400, /after/],
    ['GET', '/nowhere', {}, 404, /./],
    ['DELETE', '/v1/check', {}, 404, /./],
    ['POST', '/v1/usernames', {}, 400, /JSON object/],
    ['POST', '/v1/usernames', { raw: '{"username":' }, 400, /JSON/],
    ['POST', '/v1/usernames', { raw: '{"__proto__":{}}' }, 400, /JSON/],
    ['POST', '/v1/usernames', { raw: 'null' }, 400, /JSON object/],
    [
      'POST',
      '/v1/usernames',
      { raw: Buffer.from('{"username":"maple","ownerId":"\xd5\xc5"}', 'latin1') },
      400,
      /UTF-8/,
    ],
    [
      'POST',
      '/v1/usernames',
      { raw: 'a=b', headers: { 'content-type': 'application/x-www-form-urlencoded' } },
      415,
      /application\/json/,
    ],
    ['POST', '/v1/usernames', { body: { username: 'maple', ownerId: 7 } }, 400, /ownerId .*rounded/],
    ['POST', '/v1/usernames', { body: { username: 'maple', ownerId: '' } }, 400, /ownerId .*128/],
    [
      'POST',
      '/v1/usernames',
      { body: { username: 'maple', ownerId: 'x'.repeat(129) } },
      400,
      /ownerId .*128/,
    ],
    ['POST', '/v1/usernames', { body: { username: 'maple', ownerId: '\ud800' } }, 400, /ownerId .*surrogate/],
    ['POST', '/v1/check', { body: { usernames: Array(1001).fill('a') } }, 400, /at most 1000/],
    ['POST', '/v1/check', { body: { usernames: ['a', 1] } }, 400, /usernames.1 must be one string/],
  ])('bad request %# is a problem that names the cause', async (method, path, options, status, detail) => {
    const answer = await call(method, path, options);
    expect(answer).toMatchObject(problem(status, expect.any(String)));
    expect(answer.body.detail).toMatch(detail);
  });

  test.each([
    ['is not HTTP', 'HELLO\r\n\r\n', 400],
    [
      'announces too large a body',
      'POST /v1/check HTTP/1.1\r\nHost: x\r\nConnection: close\r\nContent-Type: application/json\r\nContent-Length: 2000000\r\n\r\n',
      413,
    ],
  ])('a request that %s is a problem too', async (_, request, status) => {
    const socket = connect(Number(new URL(target().url).port), '127.0.0.1');
    socket.write(request);
    expect(await text(socket)).toMatch(new RegExp(`"status":${status},"code"`));
  });

  test('the CLI checks and registers', async () => {
    const env = cliEnvironment(target());
    const name = newName();
    expect(await dibs(['register', name, '--owner', '007'], env)).toMatchObject({
      exitCode: 0,
      stdout: `${name} belongs to 007`,
    });
    const lost = await dibs(['register', name, '--owner', '8', '--json'], env);
    expect([lost.exitCode, JSON.parse(lost.stdout).code]).toEqual([1, 'taken']);
    await readsTaken(name);
    const anonymous = { ...env, DIBS_SERVICE_KEY: '', DIBS_ADMIN_KEY: '' };
    for (const keys of [env, anonymous]) {
      expect((await dibs(['check', name, 'a\x1b[2Jb'], keys)).stdout).toBe(
        `${name}: taken\na\\u001b[2Jb: invalid_character`,
      );
    }
    expect((await dibs(['status'], env)).stdout).toMatch(/registry .*\n(.*\n)+shard 0: /);
    expect(await dibs(['status'], anonymous)).toMatchObject({
      exitCode: 1,
      stderr: 'dibs: DIBS_ADMIN_KEY: is not set',
    });
  });
}
