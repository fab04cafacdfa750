import type { Registry } from '../registry';
import { DAY, runUntil, STAFF, type World } from './world.suite';

type Work = (registry: Registry) => Promise<{ outcome: string }>;
const rename =
  (from: string, to: string): Work =>
  (registry) =>
    registry.rename(from, to, 'ann');

const RIVALS: Record<string, Work> = {
  'its twin': rename('maple', 'birch'),
  'another rename': rename('maple', 'cedar'),
  'a rival for the new name': (registry) => registry.register('birch', { ownerId: 'eve' }),
  'a transfer': (registry) => registry.transfer('maple', { to: 'bob', from: 'ann' }, STAFF),
  'an erase': (registry) => registry.erase('ann'),
};

/** The rename protocol, when its caller stops or is slow at any step. */
export function renameContract(world: World) {
  const begin = () => world.registry.register('maple', { ownerId: 'ann' });
  const standings = () => Promise.all(['maple', 'birch', 'cedar'].map(world.standing));
  const renamed = () => world.events.filter(({ type }) => type === 'username.renamed');
  /** Leaves a rename from maple to birch dead after step 1 or 2. */
  const dieAfterStep = (step: number) =>
    runUntil(world, step + 1, rename('maple', 'birch'), (method) => /insert|replace/.test(method));

  test.each(
    Object.keys(RIVALS).flatMap(
      (rival) =>
        [
          [rival, 'stops'],
          [rival, 'is delayed'],
        ] as const,
    ),
  )('raced by %s, a rename that %s at any step leaves one active name', async (rival, fate) => {
    for (let step = 1, more = true; more; step++) {
      for (let rivalStep = 1, rivalMore = true; rivalMore; rivalStep++) {
        await world.empty();
        await begin();
        const first = await runUntil(world, step, rename('maple', 'birch'));
        const second = await runUntil(world, rivalStep, RIVALS[rival]!);
        [more, rivalMore] = [first.paused, second.paused];
        const answer = fate === 'is delayed' || !first.paused ? await first.finish() : undefined;
        const rivalAnswer = await second.finish();
        await world.sweepLater();

        const all = await standings();
        const at = `steps ${step} and ${rivalStep}`;
        // Support may hand over the old name while it is held, and it is then no longer of the chain.
        const handedOver = rival === 'a transfer' && renamed().length === 1;
        const chain = all.filter((one) => one === 'active ann' || (one === 'active bob' && !handedOver));
        expect([at, chain.length, all.join().includes('pending')]).toEqual([
          at,
          rival === 'an erase' ? 0 : 1,
          false,
        ]);
        if (rival === 'an erase') expect(await world.dump()).not.toMatch(/maple|birch|"ann"/);
        else expect([at, renamed().length]).toEqual([at, all.slice(1).includes('active ann') ? 1 : 0]);
        expect(renamed().length).toBeLessThanOrEqual(1);
        if (answer && rival !== 'an erase')
          expect([at, 'row' in answer]).toEqual([at, all[1] === 'active ann']);
        if (rival === 'a rival for the new name')
          expect([at, 'row' in rivalAnswer]).toEqual([at, all[1] === 'active eve']);
      }
    }
  });

  test('only the last step makes the event, and a pending row never expires', async () => {
    await begin();
    await dieAfterStep(2);
    await world.wait(365 * DAY);
    expect([await world.standing('birch'), renamed()]).toEqual(['pending ann', []]);
    await world.sweepLater();
    expect([await world.standing('birch'), renamed().length]).toEqual(['active ann', 1]);
  });

  test("an earlier rename's receipt commits no later one, and the undo puts back the hold", async () => {
    await begin();
    await world.registry.rename('maple', 'birch', 'ann');
    await world.wait(20 * DAY);
    await world.registry.rename('birch', 'maple', 'ann');
    const { version, lastWrite, ...hold } = (await world.registry.lookUp('birch'))!;
    await dieAfterStep(1);
    await world.registry.setLock('maple', true, STAFF);
    await world.sweepLater();
    expect(await world.standing('maple')).toBe('active ann');
    expect([lastWrite, await world.registry.lookUp('birch')]).toEqual([
      'rename_away',
      { ...hold, lastWrite: 'undo', version: expect.any(Number) },
    ]);
    expect((await world.registry.lookUp('birch'))!.version).toBeGreaterThan(version);
  });

  test.each<[string, () => Promise<unknown>]>([
    ['a release', () => world.registry.release('maple', { ownerId: 'ann', hold: false })],
    ['a lock', () => world.registry.setLock('maple', true, STAFF)],
    [
      'a takeover',
      () => world.wait(15 * DAY).then(() => world.registry.register('maple', { ownerId: 'eve' })),
    ],
  ])('the receipt outlives %s of the old name', async (_, write) => {
    await begin();
    await dieAfterStep(2);
    expect(await write()).toMatchObject({ outcome: 'written' });
    await world.sweepLater();
    expect(await world.standing('birch')).toBe('active ann');
  });

  test('a later rename from the old row first finishes the one that its receipt names', async () => {
    await begin();
    await dieAfterStep(2);
    await world.registry.transfer('maple', { to: 'bob' }, STAFF);
    await world.registry.rename('maple', 'cedar', 'bob');
    await world.sweepLater();
    expect(await standings()).toEqual(['held bob', 'active ann', 'active bob']);
  });

  test('an erase takes a pending row that is all that the owner has left', async () => {
    await begin();
    await dieAfterStep(2);
    await world.registry.transfer('maple', { to: 'bob' }, STAFF);
    await world.registry.erase('ann');
    await world.sweepLater();
    expect(await world.standing('birch')).toBe('held null');
  });

  test('an erase goes over the shards again, and finds the name that a rename made meanwhile', async () => {
    await begin();
    const erase = await runUntil(world, 2, (registry) => registry.erase('ann'));
    await world.registry.rename('maple', 'birch', 'ann');
    expect(await erase.finish()).toEqual({ outcome: 'erased', count: 2 });
    expect(await standings()).toEqual(['held null', 'held null', undefined]);
  });
}
