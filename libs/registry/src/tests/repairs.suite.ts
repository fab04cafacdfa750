import type { Suspect } from '@dibs/contract';
import { importAccount } from '../migration/imports';
import { reconcile } from '../migration/reconcile';
import { DAY, MINUTE, STAFF, type World } from './world.suite';

export function repairContract(world: World) {
  async function begin(asOfUs?: number, parts = world.parts) {
    const id = await world.verifications.begin('test', true, asOfUs);
    return async (suspects: Suspect[], repair = true) =>
      reconcile(parts, suspects, { id, repair, sourceAgeUs: await world.verifications.sourceAge(id) });
  }
  const give = (name: string, ownerId = 'ann') => world.registry.register(name, { ownerId });

  test('what a repair takes away is held, and its owner can reclaim it; during a migration it is free', async () => {
    await Promise.all(['oak', 'elm', 'ash'].map((name) => give(name)));
    await world.wait(MINUTE);
    await (
      await begin()
    )([{ username: 'oak' }, { username: 'ash' }]);
    await (
      await begin(undefined, world.partsOn(world.store, {}, 'migrating'))
    )([{ username: 'elm' }]);
    expect(await world.registry.lookUp('oak')).toMatchObject({
      state: 'held',
      expiresAtUs: world.now() + 90 * DAY,
    });
    expect([(await give('oak', 'eve')).outcome, await world.standing('elm')]).toEqual(['taken', undefined]);
    expect((await world.registry.register('oak', { ownerId: 'ann', reclaim: true })).outcome).toBe('written');

    await world.wait(MINUTE);
    await (
      await begin()
    )([{ username: 'ash', ownerId: 'ann' }]);
    expect(world.events.at(-1)).toMatchObject({ data: { username: 'ash', state: 'active', ownerId: 'ann' } });
  });

  test("a removal is whatever ends somebody else's name or hold", async () => {
    await Promise.all(['extra', 'moved', 'theirs', 'mine'].map((name) => give(name)));
    for (const name of ['theirs', 'mine']) await world.registry.release(name, { ownerId: 'ann' });
    await world.wait(MINUTE);
    const before = await world.dump();
    const found = await (
      await begin()
    )(
      [
        { username: 'extra' },
        { username: 'moved', ownerId: 'bob' },
        { username: 'theirs', ownerId: 'bob' },
        { username: 'mine', ownerId: 'ann' },
        { username: 'new', ownerId: 'ann' },
      ],
      false,
    );
    expect(found.map((one) => one!.removal)).toEqual([true, true, true, false, false]);
    expect(await world.dump()).toBe(before);
  });

  test.each([
    [DAY, 0],
    [-DAY, 0],
    [0, DAY],
    [0, -DAY],
  ])(
    'with clocks %d and %d off, a repair finds what is older than its source and spares what is newer',
    async (...skewsUs) => {
      await world.skew(...skewsUs);
      const names = (stem: string) => Array.from({ length: 24 }, (_, n) => `${stem}${n}`);
      const repaired = async (compare: Awaited<ReturnType<typeof begin>>, stem: string) =>
        (await compare(names(stem).map((username) => ({ username })))).filter(Boolean).length;
      for (const stem of ['old', 'older']) await Promise.all(names(`${stem}_`).map((name) => give(name)));
      await world.wait(60 * MINUTE);
      const compare = await begin();
      await world.wait(MINUTE);
      await Promise.all(names('new').map((name) => give(name)));
      await world.wait(MINUTE);
      expect([await repaired(compare, 'old_'), await repaired(compare, 'new')]).toEqual([24, 0]);

      const ofDump = await begin(Date.now() * 1000 - 30 * MINUTE);
      expect([await repaired(ofDump, 'older_'), await repaired(ofDump, 'new')]).toEqual([24, 0]);
    },
  );

  test('unreadable rows keep a verification from being clean until they are accepted', async () => {
    const cleanWith = async (unreadable: number, accepted: number) => {
      const id = await world.verifications.begin('test', false);
      await world.verifications.end(id, { names: 5, unreadable, accepted });
      return (await world.verifications.find(id))!.clean;
    };
    expect([
      await cleanWith(0, 0),
      await cleanWith(2, 0),
      await cleanWith(2, 1),
      await cleanWith(2, 2),
    ]).toEqual([true, false, false, true]);
  });

  test('imported names are compared with a dump that is older than their import', async () => {
    await importAccount(world.parts, { username: 'oak', ownerId: 'ann' });
    const compare = await begin(Date.now() * 1000 - DAY);
    expect(await compare([{ username: 'oak', ownerId: 'bob' }], false)).toMatchObject([
      { kind: 'other_owner' },
    ]);
  });

  test('a repair undoes neither an erase nor what support did', async () => {
    const accounts = ['erased', 'released', 'locked'].map((username) => ({ username, ownerId: username }));
    for (const { username, ownerId } of accounts)
      await give(username, username === 'locked' ? 'other' : ownerId);
    await world.registry.erase('erased');
    await world.registry.release('released', {}, STAFF);
    await world.registry.setLock('locked', true, STAFF);
    await world.wait(MINUTE);
    const before = await world.dump();
    expect(await (await begin())(accounts)).toMatchObject(Array(3).fill({ repaired: false, removal: false }));
    expect(await world.dump()).toBe(before);
  });
}
