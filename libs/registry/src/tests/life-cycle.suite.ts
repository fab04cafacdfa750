import { historyEntryOf, recordOf } from '../record';
import { fingerprintOf } from '../request';
import { DAY, MINUTE, STAFF, type World } from './world.suite';

const TOKEN = 'a token of some length';

/** What the model in model.suite.ts is too simple to see. */
export function lifeCycleContract(world: World) {
  const give = (name: string, ownerId = 'ann') => world.registry.register(name, { ownerId });
  const keyed = (key: string, content = 'body') => ({ request: fingerprintOf(key, content) });

  test('a reservation lasts 10 minutes, and 48 hours with its extensions; its token is not stored', async () => {
    const began = world.now();
    expect(await world.registry.reserve('maple', TOKEN)).toMatchObject({
      row: { expiresAtUs: began + 10 * MINUTE },
    });
    await world.wait(9 * MINUTE);
    expect(await world.registry.reserve('maple', TOKEN, 2 * DAY)).toMatchObject({
      row: { expiresAtUs: began + 2 * DAY },
    });
    expect(await world.registry.reserve('maple', TOKEN, MINUTE)).toMatchObject({
      outcome: 'replayed',
      row: { expiresAtUs: began + 2 * DAY },
    });
    expect(await world.dump()).not.toContain(TOKEN);
  });

  test('an old name is held for 14 days and points at the new one', async () => {
    await give('maple');
    await world.registry.rename('maple', 'Birch', 'ann');
    expect(recordOf((await world.registry.lookUp('maple'))!)).toMatchObject({
      state: 'held',
      renamedTo: 'Birch',
      heldUntil: new Date((world.now() + 14 * DAY) / 1000).toISOString(),
    });
    expect(world.events.at(-1)).toMatchObject({
      type: 'username.renamed',
      data: {
        username: 'Birch',
        from: { username: 'maple', ownerId: 'ann', version: (await world.registry.lookUp('maple'))!.version },
      },
    });
  });

  test('the rename limit says how long to wait, and does not bind support', async () => {
    await give('name1');
    await world.registry.rename('name1', 'name2', 'ann');
    await world.wait(DAY);
    await world.registry.rename('name2', 'name3', 'ann');
    expect(await world.registry.rename('name3', 'name4', 'ann')).toEqual({
      outcome: 'rename_limit',
      waitUs: 13 * DAY,
    });
    expect((await world.registry.rename('name3', 'admin', 'ann', STAFF)).outcome).toBe('written');
  });

  test('a hold may be for ever, or nothing', async () => {
    const registry = world.registryOn(world.store, { releaseHoldUs: null, renameHoldUs: 0 });
    await give('maple');
    await registry.rename('maple', 'birch', 'ann');
    expect((await registry.rename('maple', 'birch', 'ann')).outcome).toBe('replayed');
    await registry.release('birch', { ownerId: 'ann' });
    expect(await world.standing('maple')).toBeUndefined();
    await world.wait(3650 * DAY);
    expect(await world.standing('birch')).toBe('held ann');
  });

  test('a name that the policy refuses can change its capitals, be left, and be returned to', async () => {
    await world.registry.register('admin', { ownerId: 'ann' }, STAFF);
    for (const [from, to] of [
      ['admin', 'Admin'],
      ['admin', 'maple'],
      ['maple', 'admin'],
    ] as const) {
      expect((await world.registry.rename(from, to, 'ann')).outcome).toBe('written');
    }
  });

  test.each(['', ' ', 'a\0b', 'a'.repeat(256)])('not even support can store name %#', async (name) => {
    expect((await world.registry.register(name, { ownerId: 'ann' }, STAFF)).outcome).toBe('refused');
  });

  test('a grant works once, for one owner, until it expires', async () => {
    const use = async (ownerId: string, grant: string) =>
      (await world.registry.register('admin', { ownerId, grant })).outcome;
    const [expired, token] = ['one', 'two'];
    await world.registry.grant('admin', 'ann', MINUTE, expired, STAFF);
    await world.wait(MINUTE);
    expect(await use('ann', expired)).toBe('invalid_grant');

    await world.registry.grant('admin', 'ann', MINUTE, token, STAFF);
    expect((await world.registry.grant('admin', 'bob', MINUTE, 'three', STAFF)).outcome).toBe('taken');
    expect((await world.registry.register('admin', { ownerId: 'bob', token }, STAFF)).outcome).toBe('taken');
    expect([await use('bob', token), await use('ann', expired), await use('ann', token)]).toEqual([
      'invalid_grant',
      'invalid_grant',
      'written',
    ]);
    await world.registry.release('admin', { ownerId: 'ann', hold: false });
    expect(await use('ann', token)).toBe('invalid_grant');
  });

  test('the history has every version, with actor and reason, in pages', async () => {
    await give('maple');
    await world.registry.setLock('maple', true, STAFF);
    await world.registry.transfer('maple', { to: 'bob' }, STAFF);
    const history = await world.registry.history('maple');
    expect(history.map(historyEntryOf)).toMatchObject([
      { action: 'transfer', ownerId: 'bob', locked: true, ...STAFF.staff },
      { action: 'lock', ownerId: 'ann', ...STAFF.staff },
      { action: 'register', ownerId: 'ann' },
    ]);
    expect(await world.registry.history('maple', history[1]!.version)).toEqual(history.slice(2));
  });

  test('a keyed write changes nothing when it is repeated after later writes', async () => {
    const { registry } = world;
    const calls = [
      () => registry.reserve('maple', TOKEN, MINUTE, keyed('1')),
      () => registry.cancel('maple', TOKEN, keyed('2')),
      () => registry.register('maple', { ownerId: 'ann' }, keyed('3')),
      () => registry.rename('maple', 'Maple', 'ann', keyed('4')),
      () => registry.rename('maple', 'birch', 'ann', keyed('5')),
      () => registry.rename('birch', 'maple', 'ann', keyed('6')),
      () => registry.setLock('maple', true, { ...STAFF, ...keyed('7') }),
      () => registry.setLock('maple', false, { ...STAFF, ...keyed('8') }),
      () => registry.transfer('maple', { to: 'bob' }, { ...STAFF, ...keyed('9') }),
      () => registry.release('maple', { ownerId: 'bob', hold: false }, keyed('10')),
    ];
    const firsts: any[] = [];
    for (const call of calls) firsts.push(await call());
    await world.wait(100 * DAY);
    await world.sweepLater();

    const before = await world.dump();
    for (const [index, call] of calls.entries()) {
      expect([firsts[index].outcome, await call()]).toEqual([
        'written',
        { outcome: 'replayed', row: firsts[index].row },
      ]);
    }
    expect(await registry.register('maple', { ownerId: 'eve' }, keyed('3', 'other'))).toEqual({
      outcome: 'idempotency_key_reused',
    });
    expect(await world.dump()).toBe(before);
  });

  test("a keyed erase does not take the owner's later names, and an erased registration is not made again", async () => {
    const register = () => world.registry.register('maple', { ownerId: 'ann' }, keyed('1'));
    await register();
    await world.registry.release('maple', { ownerId: 'ann', hold: false });
    await give('birch');
    const erase = () => world.registry.erase('ann', keyed('2'));
    expect(await erase()).toEqual({ outcome: 'erased', count: 1 });
    await give('willow');
    expect([await erase(), (await register()).outcome]).toEqual([
      { outcome: 'erased', count: 1 },
      'replayed',
    ]);
    expect([await world.standing('willow'), await world.standing('maple')]).toEqual([
      'active ann',
      undefined,
    ]);
  });

  test('an erase leaves no text or owner anywhere, blocks the names, and spares other owners', async () => {
    const { registry } = world;
    await registry.reserve('secret1', TOKEN);
    await registry.register('secret1', { ownerId: 'owner-x', token: TOKEN });
    await registry.rename('secret1', 'secret2', 'owner-x');
    await registry.rename('secret2', 'secret3', 'owner-x', {
      staff: { actor: 'desk', reason: 'a secret reason' },
    });
    await registry.register('secret4', { ownerId: 'owner-x' });
    await registry.release('secret4', { ownerId: 'owner-x', hold: false });
    await world.sweepLater();
    await registry.grant('secret5', 'owner-x', DAY, 'seed', STAFF);
    await give('maple', 'owner-x');
    await registry.transfer('maple', { to: 'bob' }, STAFF);

    expect(await registry.erase('owner-x')).toEqual({ outcome: 'erased', count: 3 });
    expect(await world.dump()).not.toMatch(/secret|owner-x/);
    expect(JSON.stringify(world.events.filter(({ type }) => type === 'username.erased'))).not.toMatch(
      /secret|owner-x/,
    );
    await world.wait(3650 * DAY);
    const names = ['secret1', 'secret2', 'secret3', 'secret4', 'secret5', 'maple'];
    expect(await Promise.all(names.map(world.standing))).toEqual([
      ...Array(3).fill('held null'),
      undefined,
      undefined,
      'active bob',
    ]);
  });

  test('an erase takes the reasons off the transfers from that owner, and changes nothing else of the names', async () => {
    const { registry } = world;
    const because = (reason: string) => ({ staff: { actor: 'desk', reason } });
    for (const name of ['maple', 'birch', 'cedar']) {
      await give(name, 'owner-x');
      if (name === 'cedar') await registry.setLock(name, true, STAFF);
      await registry.transfer(name, { to: 'bob' }, { ...keyed(name), ...because('secret sold it') });
    }
    await registry.transfer('birch', { to: 'cat' }, because('bob sold it'));
    const events = world.events.length;

    expect(await registry.erase('owner-x')).toEqual({ outcome: 'erased', count: 0 });
    expect(await world.dump()).not.toMatch(/secret|owner-x/);
    expect(world.events).toHaveLength(events);
    expect(await Promise.all(['maple', 'birch', 'cedar'].map((name) => registry.lookUp(name)))).toMatchObject(
      [
        { state: 'active', ownerId: 'bob' },
        { state: 'active', ownerId: 'cat', details: because('bob sold it') },
        { state: 'active', ownerId: 'bob', details: { lock: {} } },
      ],
    );
    expect(await registry.transfer('birch', { to: 'bob' }, { ...keyed('birch'), ...STAFF })).toMatchObject({
      outcome: 'replayed',
    });
  });

  test('the sweeper takes the text off expired rows, page after page, and off no others', async () => {
    await Promise.all(
      Array.from({ length: 450 }, (_, n) => world.registry.reserve(`name${n}`, TOKEN, MINUTE / 2)),
    );
    await world.registry.reserve('maple', TOKEN);
    await world.sweepLater();
    const rows = await world.store.list({ limit: 1000 });
    expect(
      rows.flatMap(({ row }) => (row.state === 'free' && row.username === null ? [] : [row.username])),
    ).toEqual(['maple']);
  });

  test('one call erases an owner of very many names, and none of them while the last one is locked', async () => {
    const names = Array.from({ length: 10_500 }, (_, n) => `name${n}`);
    for (let from = 0; from < names.length; from += 500)
      await Promise.all(names.slice(from, from + 500).map((name) => give(name)));
    const last = names.reduce((a, b) => (world.id(a) > world.id(b) ? a : b));
    await world.registry.setLock(last, true, STAFF);
    world.writes.length = 0;
    expect(await world.registryOn(world.store, {}, 'migrating').erase('ann')).toEqual({ outcome: 'locked' });
    expect(world.writes).toEqual([]);

    await world.registry.setLock(last, false, STAFF);
    const erase = () => world.registry.erase('ann', keyed('1'));
    expect(await Promise.all([erase(), erase()])).toEqual(
      Array(2).fill({ outcome: 'erased', count: names.length }),
    );
    expect(await world.dump()).not.toMatch(/name\d|"ann"/);
  });
}
