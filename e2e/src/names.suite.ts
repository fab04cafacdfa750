import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dibs, eventually, temporaryFolder } from '@dibs/testing';
import { api, cliEnvironment, newName, problem, type Target } from './api';

/** Look-alikes, suggestions and the operator's rules, embedded and on a cluster. */
export function namesContract(target: () => Target) {
  const { call, post, admin, register, rename, lookUp, check, checkAll, readsAs } = api(target);

  test('a look-alike of a taken name is taken, and finds its record', async () => {
    const { body } = await register('Tapac', 'ann');
    expect(await register('Тарас', 'bob')).toMatchObject(problem(409, 'taken'));
    expect((await lookUp('ТАРАС')).body).toEqual(body);
  });

  test.each(['willow', '李四', 'Дмитрий'])('suggestions for %s are free, and vary', async (name) => {
    expect((await check(name, { suggest: '3' })).suggestions).toBeUndefined();
    await register(name);
    await readsAs(name, 'taken');
    const offers = await Promise.all(
      Array.from({ length: 10 }, async () => (await check(name, { suggest: '3' })).suggestions),
    );
    for (const offer of offers) expect(new Set(offer).size).toBe(3);
    expect(new Set(offers.flat()).size).toBeGreaterThan(6);
    for (const result of await checkAll(offers.flat())) {
      expect(result).toEqual({ username: expect.stringContaining(name), available: true });
    }
  });

  test('a name that is too short gets suggestions, and a forbidden one gets none', async () => {
    expect((await check('jo', { suggest: '10' })).suggestions).toHaveLength(10);
    for (const name of ['admin', '傻 逼', 'f u c k', 'a d m i n', 'log in.', '.login'])
      expect([name, (await check(name, { suggest: '3' })).suggestions.length > 0]).toEqual([
        name,
        name === 'log in.',
      ]);
    expect(await call('GET', '/v1/check?username=jo&suggest=11')).toMatchObject(problem(400, 'bad_request'));
  });

  test('a rule is previewed, reaches checks and writes, hides no existing name, and is removed', async () => {
    const stem = newName();
    const rule = { kind: 'reserved', pattern: `${stem}*` };
    await register(`${stem}_old`, 'ann');
    expect(
      (await admin('POST', '/rules/preview', { ...rule, usernames: [`${stem}x`, 'maple'] })).body,
    ).toMatchObject({
      matched: 1,
      examples: [`${stem}_old`],
      usernames: [{ matches: true }, { matches: false }],
    });
    expect((await check(`${stem}x`)).available).toBe(true);

    expect((await admin('POST', '/rules', { ...rule, note: 'a brand' })).status).toBe(201);
    expect((await admin('POST', '/rules', { ...rule, pattern: rule.pattern.toUpperCase() })).status).toBe(
      200,
    );
    expect((await admin('GET', '/rules')).body.rules).toContainEqual({
      ...rule,
      note: 'a brand',
      addedAt: expect.any(String),
    });
    expect(await register(`${stem}x`)).toMatchObject(problem(422, 'reserved'));
    await readsAs(`${stem}x`, 'reserved');
    expect((await lookUp(`${stem}_old`)).status).toBe(200);

    const path = `/rules/reserved/${encodeURIComponent(rule.pattern)}`;
    expect([(await admin('DELETE', path)).status, (await admin('DELETE', path)).status]).toEqual([204, 404]);
    await readsAs(`${stem}x`, undefined);
  });

  test('only the owner that a protected rule names may have what reads as it', async () => {
    const [brand, ownerId, token] = [`${newName().slice(0, 12)}acme`, newName(), newName()];
    await admin('POST', '/rules', { kind: 'protected', pattern: brand });
    await admin('POST', '/rules', { kind: 'protected', pattern: brand, ownerId });
    await readsAs(brand.replace('m', 'rn'), 'reserved');
    await eventually(async () => expect((await check(brand, { ownerId })).available).toBe(true));
    expect(await register(`${brand}_support`)).toMatchObject(problem(422, 'reserved'));
    expect(await post('/reservations', { username: brand, token })).toMatchObject(problem(422, 'reserved'));

    expect((await post('/reservations', { username: brand, token, ownerId })).status).toBe(201);
    expect(await post('/reservations/confirm', { username: brand, token, ownerId: 'mallory' })).toMatchObject(
      problem(422, 'reserved'),
    );
    expect((await post('/reservations/confirm', { username: brand, token, ownerId })).status).toBe(201);
    expect((await rename(brand, `${brand}_support`, ownerId)).status).toBe(200);
    expect(
      (await admin('POST', '/rules/preview', { kind: 'protected', pattern: brand, ownerId })).body.matched,
    ).toBe(0);
    expect(await admin('POST', '/rules', { kind: 'reserved', pattern: brand, ownerId })).toMatchObject(
      problem(400, 'bad_request'),
    );
  });

  test('a list of 100,000 rules is imported, explained, replaced and removed', async () => {
    const folder = temporaryFolder();
    const file = join(folder.path, 'brands.txt');
    const rule = (...args: string[]) => dibs(['rule', ...args], cliEnvironment(target()));
    writeFileSync(file, Array.from({ length: 100_000 }, (_, n) => `brand${n}corner\r\n`).join(''));
    expect((await rule('import', 'protected', file)).stdout).toBe('protected list brands: 100000 rules');
    await readsAs('Brand99999Corner_HQ', 'reserved');
    expect((await dibs(['explain', 'brand7comer'], cliEnvironment(target()))).stdout).toContain(
      'protected brand7corner (list: brands)',
    );
    expect((await admin('DELETE', '/rules/protected/brand7corner')).body.detail).toContain(
      'in the list "brands"',
    );

    writeFileSync(file, 'brand1corner\n^bad$\n');
    expect(await rule('import', 'protected', file)).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('line 2'),
    });
    writeFileSync(file, 'brand1corner\nBRAND1CORNER\n');
    expect((await rule('import', 'protected', file)).stdout).toBe(
      'protected list brands: 1 rule, in place of 100000',
    );
    await readsAs('brand7corner', undefined);
    await readsAs('brand1corner', 'reserved');
    expect((await admin('DELETE', '/lists/protected/brands')).status).toBe(204);
    await readsAs('brand1corner', undefined);
    folder.remove();
  });

  test('a regular expression is no rule, and the service key adds none', async () => {
    expect((await admin('POST', '/rules', { kind: 'offensive', pattern: '^(a+)+$' })).body.detail).toMatch(
      /not a regular expression/,
    );
    expect(await call('POST', '/v1/admin/rules', { body: { kind: 'reserved', pattern: 'x' } })).toMatchObject(
      problem(403, 'forbidden'),
    );
  });

  test('the CLI adds an exception to the built-in lists, and removes it', async () => {
    const rule = async (...args: string[]) =>
      (await dibs(['rule', ...args], cliEnvironment(target()))).stdout;
    expect(await rule('preview', 'exception', '客服', '客服', '--all')).toMatch(
      /^客服: matches; it already matches reserved 客服 \(built in: reserved names\)\nmatches 0 of \d+ stored names$/,
    );
    expect(await rule('add', 'exception', '客服')).toBe('added exception 客服');
    expect(await rule('list')).toContain('exception 客服');
    await readsAs('客服', undefined);
    expect(await rule('remove', 'exception', '客服')).toBe('removed exception 客服');
    await readsAs('客服', 'reserved');
  });
}
