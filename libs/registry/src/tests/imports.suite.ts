import { importAccount } from '../migration/imports';
import { Incomplete } from '../phase';
import type { Registry } from '../registry';
import type { NameStore } from '../store';
import { runUntil, STAFF, type World } from './world.suite';

/** Who gets a name in an import, and what a migration's mirrored writes leave for it. */
export function importContract(world: World) {
  const mirror = () => world.registryOn(world.store, {}, 'migrating');
  const bring = async (
    username: string,
    ownerId: string,
    createdAtUs?: number,
    store: NameStore = world.store,
  ) => (await importAccount(world.partsOn(store, {}, 'migrating'), { username, ownerId, createdAtUs })).class;

  test.each<[string, [string, number?], [string, number?]]>([
    ['the older account', ['9', 1], ['1', 2]],
    ['an account with a date', ['9', 1], ['1']],
    ['the lower number', ['9', 1], ['10', 1]],
    ['the lower text', ['a'], ['b']],
  ])('%s wins a collision between imports, in either order', async (_, winner, loser) => {
    expect([await bring('Bob', ...winner), await bring('bob', ...loser)]).toEqual(['imported', 'lost']);
    expect([
      await bring('eve', ...loser),
      await bring('Eve', ...winner),
      await bring('eve', ...loser),
    ]).toEqual(['imported', 'imported', 'lost']);
    expect([await world.standing('bob'), await world.standing('eve'), world.events]).toEqual([
      `active ${winner[0]}`,
      `active ${winner[0]}`,
      [],
    ]);
  });

  test('a repeat names the account that was displaced, since the first answer may have been lost', async () => {
    const older = () => importAccount(world.parts, { username: 'Oak', ownerId: 'ann', createdAtUs: 1 });
    await bring('oak', 'bob', 2);
    const displaced = { username: 'oak', ownerId: 'bob' };
    expect([await older(), await older()]).toMatchObject([
      { class: 'imported', displaced },
      { class: 'alreadyThere', displaced },
    ]);
  });

  test('an import never overwrites a live write, however old its account', async () => {
    await world.registry.register('maple', { ownerId: 'ann' });
    expect([
      await bring('maple', 'bob', 1),
      await bring('MAPLE', 'ann', 1),
      await bring('admin', 'bob'),
    ]).toEqual(['lost', 'alreadyThere', 'grandfathered']);
    expect((await world.registry.rename('admin', 'birch', 'bob')).outcome).toBe('written');
  });

  test.each<[string, (registry: Registry) => Promise<unknown>]>([
    ['release', (registry) => registry.release('maple', { ownerId: 'ann' })],
    ['rename', (registry) => registry.rename('maple', 'x', 'ann')],
    ['erase', (registry) => registry.erase('ann')],
  ])('a mirrored %s that comes before the backfill is not undone by it', async (_, write) => {
    expect(await write(mirror())).toMatchObject({ outcome: expect.stringMatching(/written|erased/) });
    await world.sweepLater();
    expect(await bring('maple', 'ann', 1)).toBe('alreadyThere');
    expect(await world.standing('maple')).not.toBe('active ann');
  });

  test('nor is an erase that comes at any step of it', async () => {
    for (let step = 1, more = true; more; step++) {
      await world.empty();
      const backfill = await runUntil(world, step, (_, store) => bring('maple', 'ann', 1, store));
      await mirror().erase('ann');
      await backfill.finish();
      expect(await world.dump()).not.toMatch(/maple|"ann"/);
      more = backfill.paused;
    }
  });

  test('mirrored writes meet no policy, hold or limit', async () => {
    const registry = mirror();
    await registry.register('a', { ownerId: 'ann' });
    for (const [from, to] of ['ab', 'bc', 'cd']) await registry.rename(from!, to!, 'ann');
    await registry.register('a', { ownerId: 'bob' });
    expect([await world.standing('a'), await world.standing('d')]).toEqual(['active bob', 'active ann']);
  });

  test('during a migration nothing says that a name, or an owner, is unknown', async () => {
    const registry = mirror();
    await bring('oak', 'ann');
    for (const call of [
      () => registry.lookUp('maple'),
      () => registry.namesOf('bob'),
      () => registry.setLock('maple', true, STAFF),
      () => registry.transfer('maple', { to: 'bob' }, STAFF),
      () => registry.release('maple', {}, STAFF),
    ])
      await expect(call()).rejects.toThrow(Incomplete);
    expect([(await registry.lookUp('oak'))?.ownerId, (await registry.namesOf('ann')).rows.length]).toEqual([
      'ann',
      1,
    ]);
  });
}
