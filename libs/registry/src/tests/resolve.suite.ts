import { runUntil, STAFF, type World } from './world.suite';

/** Where names lead after renames. */
export function resolveContract(world: World) {
  async function chain() {
    await world.registry.register('oak', { ownerId: 'ann' });
    await world.registry.rename('oak', 'elm', 'ann');
    await world.registry.rename('elm', 'ash', 'ann');
  }
  async function giveAway(name: string) {
    await world.registry.release(name, { ownerId: 'ann', hold: false });
    await world.registry.register(name, { ownerId: 'eve' });
  }

  test.each<[string, () => Promise<unknown>, string | undefined]>([
    ['nothing more', async () => undefined, 'ash'],
    ['b being freed and taken', () => giveAway('elm'), 'ash'],
    [
      'b being taken and renamed by its new owner',
      () => giveAway('elm').then(() => world.registry.rename('elm', 'fir', 'eve')),
      'ash',
    ],
    ['b being transferred', () => world.registry.transfer('elm', { to: 'eve' }, STAFF), 'ash'],
    ['c going back to b', () => world.registry.rename('ash', 'elm', 'ann', STAFF), 'elm'],
    ['c being transferred', () => world.registry.transfer('ash', { to: 'eve' }, STAFF), undefined],
    ['c being freed and taken', () => giveAway('ash'), undefined],
    ['c being released', () => world.registry.release('ash', { ownerId: 'ann' }), undefined],
  ])('after a → b → c and %s, a leads to no stranger', async (_, then, name) => {
    await chain();
    await then();
    const { usernames, owners } = await world.resolver.resolve(['OAK', 'nobody'], ['ann', 'nobody', 'ann']);
    const record = name && expect.objectContaining({ username: name, ownerId: 'ann', state: 'active' });
    expect(usernames).toEqual([{ username: 'OAK', record }, { username: 'nobody' }]);
    const ann = { ownerId: 'ann', records: record ? [record] : [] };
    expect(owners).toEqual([ann, { ownerId: 'nobody', records: [] }, ann]);
    expect((await world.resolver.recordOf((await world.registry.lookUp('oak'))!)).renamedTo).toBe(name);
  });

  test('an owner has one name at every step of a rename', async () => {
    for (let step = 1, more = true; more; step++) {
      await world.empty();
      await world.registry.register('oak', { ownerId: 'ann' });
      more = (await runUntil(world, step, (registry) => registry.rename('oak', 'elm', 'ann'))).paused;
      const { usernames, owners } = await world.resolver.resolve(['oak'], ['ann']);
      expect([step, usernames[0]!.record?.ownerId, owners[0]!.records?.length]).toEqual([step, 'ann', 1]);
    }
  });

  test('a thousand names take one statement on each shard, and so do a thousand owners', async () => {
    const names = Array.from({ length: 1000 }, (_, n) => `member${n}`);
    await Promise.all(names.slice(0, 50).map((name) => world.registry.register(name, { ownerId: name })));
    const { databases } = world.store;
    let statements = 0;
    for (const db of databases) {
      const { query } = db;
      db.query = (...args) => (statements++, query.apply(db, args) as any);
    }
    const [{ usernames }, { owners }] = [
      await world.resolver.resolve(names, []),
      await world.resolver.resolve([], names),
    ];
    for (const db of databases) Reflect.deleteProperty(db, 'query');
    expect(statements).toBe(2 * databases.length);
    const wanted = names.map((name, at) => (at < 50 ? name : undefined));
    expect([
      usernames.map(({ record }) => record?.ownerId),
      owners.map(({ records }) => records?.[0]?.username),
    ]).toEqual([wanted, wanted]);
  });
}
