import { randomUUID } from 'node:crypto';
import { DibsAdmin } from '@dibs/client';
import { dibs } from '@dibs/testing';
import { api, cliEnvironment, newName, newNames, problem, type Target } from './api';

const SIGNED = { actor: 'desk', reason: 'ticket 7' };

/** The calls of a name's life, embedded and on a cluster. The rules themselves are tested in libs/registry. */
export function lifeCycleContract(target: () => Target) {
  const { call, post, admin, register, rename, release, lookUp, check, readsAs } = api(target);

  test('a name is reserved, extended, kept from rivals and confirmed', async () => {
    const mine = { username: newName(), token: randomUUID() };
    const theirs = { ...mine, token: randomUUID() };
    const first = await post('/reservations', mine);
    expect(first).toMatchObject({ status: 201, body: { username: mine.username } });
    const longer = await post('/reservations', { ...mine, ttlSeconds: 3600 });
    expect([longer.status, longer.body.expiresAt > first.body.expiresAt]).toEqual([200, true]);

    await readsAs(mine.username, 'taken');
    expect([(await check(mine.username, mine)).yours, (await check(mine.username, theirs)).yours]).toEqual([
      true,
      false,
    ]);
    expect(await lookUp(mine.username)).toMatchObject({
      status: 410,
      body: { record: { state: 'reserved' } },
    });
    expect(await post('/reservations', theirs)).toMatchObject(problem(409, 'taken'));
    expect((await post('/reservations/cancel', theirs)).status).toBe(204);
    expect(await post('/reservations/confirm', { ...theirs, ownerId: 'eve' })).toMatchObject(
      problem(409, 'taken'),
    );

    const confirm = async () => (await post('/reservations/confirm', { ...mine, ownerId: 'ann' })).status;
    expect([await confirm(), await confirm()]).toEqual([201, 200]);
  });

  test('a reservation that is cancelled or abandoned is free at once, and can still be confirmed', async () => {
    const [cancelled, abandoned] = newNames(2).map((username) => ({ username, token: randomUUID() }));
    await post('/reservations', cancelled);
    await readsAs(cancelled!.username, 'taken');
    await post('/reservations/cancel', cancelled);
    await post('/reservations', { ...abandoned, ttlSeconds: 1 });
    await readsAs(cancelled!.username, undefined);
    await readsAs(abandoned!.username, undefined);
    expect((await post('/reservations/confirm', { ...abandoned, ownerId: 'ann' })).status).toBe(201);
  });

  test('a name is renamed, returned to, released and reclaimed', async () => {
    const [a, b, c] = newNames(3) as [string, string, string];
    await register(a, 'ann');
    expect(await rename(a, b, 'eve')).toMatchObject(problem(403, 'not_owner'));
    expect(await rename(a, 'admin', 'ann')).toMatchObject(problem(422, 'reserved'));
    const renamed = await rename(a, b, 'ann');
    expect(renamed).toMatchObject({ status: 200, body: { username: b, state: 'active' } });
    expect(await rename(a, b, 'ann')).toMatchObject({ status: 200, body: renamed.body });
    expect(await lookUp(a)).toMatchObject({
      status: 410,
      body: { record: { state: 'held', renamedTo: b, heldUntil: expect.any(String) } },
    });

    expect((await rename(b, a, 'ann')).status).toBe(200);
    const limited = await rename(a, c, 'ann');
    expect(limited).toMatchObject(problem(429, 'rename_limit'));
    expect(Math.round(Number(limited.headers['retry-after']) / 86_400)).toBe(14);

    expect(await release(a, 'ann')).toMatchObject({ status: 200, body: { state: 'held' } });
    expect(await register(a, 'ann')).toMatchObject(problem(409, 'taken'));
    expect((await post('/usernames', { username: a, ownerId: 'ann', reclaim: true })).status).toBe(201);
    await readsAs(a, 'taken');
    expect(await release(a, 'ann', false)).toMatchObject({ status: 200, body: { state: 'free' } });
    await readsAs(a, undefined);
  });

  test('an Idempotency-Key makes a late repeat harmless, and fits only its own request', async () => {
    const username = newName();
    const keyed = (body: object) =>
      call('POST', '/v1/usernames', { body, headers: { 'idempotency-key': 'k1' } });
    const { body } = await keyed({ username, ownerId: 'ann' });
    await release(username, 'ann', false);
    expect(await keyed({ ownerId: 'ann', reclaim: false, username })).toMatchObject({ status: 200, body });
    expect(await keyed({ username, ownerId: 'bob' })).toMatchObject(problem(422, 'idempotency_key_reused'));
    expect((await lookUp(username)).status).toBe(404);
  });

  test('support locks, transfers and erases from the CLI, and the history shows who and why', async () => {
    const [name, ann, bob] = newNames(3) as [string, string, string];
    const cli = async (...args: string[]) => (await dibs(args, cliEnvironment(target()))).stdout;
    const desk = (...args: string[]) => cli('support', ...args, '--actor', 'desk', '--reason', 'ticket 7');
    await register(name, ann);
    expect(await desk('lock', name)).toBe(`${name}: active, owner ${ann}, locked`);
    for (const answer of [
      await rename(name, newName(), ann),
      await release(name, ann),
      await post(`/owners/${ann}/erase`),
    ]) {
      expect(answer).toMatchObject(problem(423, 'locked'));
    }
    expect(await desk('transfer', name, '--to', bob, '--from', ann)).toBe(
      `${name}: active, owner ${bob}, locked`,
    );
    await admin('POST', `/usernames/${name}/unlock`, SIGNED);
    expect(await cli('history', name)).toMatch(
      /unlock: .*\n.* transfer: .*\(desk: ticket 7\)\n.* lock: .*\n.* register: /,
    );

    expect(await cli('erase', bob)).toBe('erased 1 name');
    expect(await cli('erase', bob)).toBe('erased any traces of the owner, who had no name left');
    expect(await register(name, bob)).toMatchObject(problem(409, 'taken'));
    expect((await lookUp(name)).body.record).toMatchObject({ username: null, ownerId: null, state: 'held' });
    expect(await desk('release', name, '--no-hold')).toBe(`${name}: free`);
    expect((await register(name, 'eve')).status).toBe(201);
  });

  test('a grant or an override skips the policy, and never uniqueness', async () => {
    const grant = () =>
      call('POST', '/v1/admin/usernames/staff/grant', {
        body: { ...SIGNED, ownerId: 'ann' },
        key: target().adminKey,
        headers: { 'idempotency-key': 'k2' },
      });
    const { body } = await grant();
    expect((await grant()).body).toEqual(body);
    expect(await post('/usernames', { username: 'staff', ownerId: 'eve', grant: body.grant })).toMatchObject(
      problem(422, 'invalid_grant'),
    );
    expect((await post('/usernames', { username: 'staff', ownerId: 'ann', grant: body.grant })).status).toBe(
      201,
    );

    expect(await admin('POST', '/usernames/staff/assign', { ...SIGNED, ownerId: 'eve' })).toMatchObject(
      problem(409, 'taken'),
    );
    expect(
      (await admin('POST', '/usernames/staff/rename', { ...SIGNED, ownerId: 'ann', to: 'x' })).body.username,
    ).toBe('x');
    expect(await post('/usernames', { username: 'mods', ownerId: 'eve', ...SIGNED })).toMatchObject(
      problem(400, 'bad_request'),
    );
    expect(await post('/admin/usernames/x/lock', SIGNED)).toMatchObject(problem(403, 'forbidden'));
  });

  test.each(['.', '..'])('the client reaches the name and the owner %s', async (dots) => {
    const client = new DibsAdmin(target().url, target().adminKey);
    await client.importAccounts([{ username: dots, ownerId: dots, email: 'stays@example.com' }]);
    expect(await client.lookUp(dots)).toMatchObject({ username: dots, state: 'active' });
    expect((await client.history(dots)).history).toHaveLength(1);
    expect((await client.history(dots, 0)).history).toHaveLength(1);
    await client.rename(dots, newName(), dots);
    expect([(await client.namesOf(dots)).length, await client.erase(dots)]).toEqual([2, 2]);
  });

  test("what support took away is not its owner's", async () => {
    const name = newName();
    await register(name, 'ann');
    await admin('POST', `/usernames/${name}/release`, SIGNED);
    await readsAs(name, 'taken');
    expect((await check(name, { ownerId: 'ann' })).yours).toBe(false);
  });

  test.each([
    ['/reservations', { username: 'maple', token: 'short' }, /token must have 16/],
    [
      '/reservations',
      { username: 'maple', token: randomUUID(), ttlSeconds: 172_801 },
      /ttlSeconds .* 1 to 172800/,
    ],
    ['/usernames/maple/rename', { ownerId: 'ann' }, /to is required/],
    ['/usernames/maple/release', { ownerId: 'ann', hold: 'no' }, /hold must be true or false/],
    ['/admin/usernames/maple/lock', { actor: 'desk' }, /reason is required/],
    ['/admin/usernames/maple/transfer', { ...SIGNED, to: 'bob', ownerId: 'ann' }, /^ownerId is not a field/],
    ['/owners/ann/erase', { dryRun: true }, /^dryRun is not a field/],
    [
      '/admin/import',
      { accounts: [{ username: 'a', ownerId: 'b', createdAt: 1 }] },
      /^accounts.0.createdAt is not/,
    ],
  ])('a bad body for %s is a 400 that names the field', async (path, body, detail) => {
    expect(await call('POST', `/v1${path}`, { body, key: target().adminKey })).toMatchObject({
      status: 400,
      body: { detail: expect.stringMatching(detail) },
    });
  });
}
