import type { Owners } from '../owners';
import { DAY, MINUTE, runUntil, STAFF, type World } from './world.suite';

type Work = (owners: Owners) => Promise<{ outcome: string }>;
const set =
  (name: string): Work =>
  (owners) =>
    owners.setName(name, { ownerId: 'ann' });
const generate: Work = (owners) => owners.generate('ann', ['Ann Lee'], false);
const TOKEN = 'a token of some length';

const RACES: Record<string, [had: string[], Work, Work]> = {
  'two first names': [[], set('birch'), set('cedar')],
  'two renames': [['maple'], set('birch'), set('cedar')],
  twins: [['maple'], set('birch'), set('birch')],
  'each keeping what the other gives up': [['birch', 'cedar'], set('birch'), set('cedar')],
  'two generated names': [[], generate, (owners) => owners.generate('ann', ['Annie'], false)],
  'a generated name and a chosen one': [[], generate, set('birch')],
};

/** One name for each owner, when calls race, stop or are slow at any step. */
export function ownerContract(world: World) {
  const activeNames = async () =>
    (await world.registry.namesOf('ann')).rows
      .filter(({ state }) => state === 'active')
      .map(({ username }) => username);
  async function begin(had: string[]) {
    await world.empty();
    for (const name of had) await world.registry.register(name, { ownerId: 'ann' });
  }
  const pausedAt = (step: number, work: Work) =>
    runUntil(world, step, (_, store) => work(world.ownersOn(store, { renamesMax: 100 })));

  test.each(Object.keys(RACES))(
    '%s end with one active name, in whatever order they take their steps',
    async (race) => {
      const [had, one, other] = RACES[race]!;
      for (let step = 1, more = true; more; step++) {
        for (let rivalStep = 1, rivalMore = true; rivalMore; rivalStep++) {
          await begin(had);
          const [first, second] = [await pausedAt(step, one), await pausedAt(rivalStep, other)];
          [more, rivalMore] = [first.paused, second.paused];
          const answers: any[] = [await first.finish(), await second.finish()];
          const names = await activeNames();
          expect([step, rivalStep, names.length]).toEqual([step, rivalStep, 1]);
          expect(answers.map(({ row }) => row.username)).toContain(names[0]);
          if (one === generate) expect(names).toEqual([answers[1].row.username]);
          if (race === 'two generated names') expect(names).toEqual([answers[0].row.username]);
        }
      }
    },
  );

  test.each([[[]], [['maple']], [['maple', 'cedar']], [['maple', 'BIRCH']]])(
    'from %j, a call that stops at any step is mended by a repeat',
    async (had) => {
      for (let step = 1, more = true; more; step++) {
        await begin(had);
        const stopped = await pausedAt(step, set('birch'));
        more = stopped.paused;
        expect(await set('birch')(world.owners)).toMatchObject({
          row: { username: 'birch', state: 'active' },
        });
        expect([step, await activeNames()]).toEqual([step, ['birch']]);
        expect(world.events.filter(({ data }) => data.username === 'birch')).toHaveLength(1);
      }
    },
  );

  test('a name that generate has answered with stays, though a rival that saw none writes its own later', async () => {
    for (let step = 1, more = true; more; step++) {
      await begin([]);
      const first = await pausedAt(step, generate);
      more = first.paused;
      const { row }: any = await world.owners.generate('ann', ['Anna'], false);
      await world.registry.register('annie', { ownerId: 'ann', tentative: true });
      const answers: any[] = [await first.finish(), await world.owners.generate('ann', ['Annie'], false)];
      expect([step, ...answers.map((answer) => answer.row.username), ...(await activeNames())]).toEqual([
        step,
        ...Array(3).fill(row.username),
      ]);
    }
  });

  test.each([
    [0, ['birch']],
    [2, ['ann_lee', 'birch']],
  ])('%d minutes after a generate died, a repeat leaves %j', async (minutes, names) => {
    await world.registry.register('ann_lee', { ownerId: 'ann', tentative: true });
    await world.wait(1);
    await world.registry.register('birch', { ownerId: 'ann' });
    await world.wait(minutes * MINUTE);
    expect(await generate(world.owners)).toMatchObject({ outcome: 'replayed', row: { username: names[0] } });
    expect((await activeNames()).sort()).toEqual(names);
  });

  test('a generated name that loses to a chosen one is free at once', async () => {
    await begin(['birch', 'cedar']);
    await world.registry.register('ann_lee', { ownerId: 'ann', tentative: true });
    await set('birch')(world.owners);
    expect([await world.standing('ann_lee'), await world.standing('cedar')]).toEqual([undefined, 'held ann']);
  });

  test('a refused name changes nothing, and a locked one is never given up', async () => {
    await begin(['maple', 'cedar']);
    await world.registry.register('birch', { ownerId: 'bob' });
    expect([(await set('birch')(world.owners)).outcome, (await set('admin')(world.owners)).outcome]).toEqual([
      'taken',
      'refused',
    ]);
    await world.registry.setLock('cedar', true, STAFF);
    expect((await set('maple')(world.owners)).outcome).toBe('locked');
    expect((await activeNames()).sort()).toEqual(['cedar', 'maple']);
  });

  test('during a migration, an owner without a name may only not have been imported yet', async () => {
    for (const work of [set('birch'), generate])
      await expect(work(world.ownersOn(world.store, {}, 'migrating'))).rejects.toMatchObject({
        phase: 'migrating',
      });
  });

  test('a rename takes a reservation with its token, and a grant with its grant', async () => {
    const { registry } = world;
    await begin(['maple']);
    await registry.reserve('birch', TOKEN);
    await registry.grant('admin', 'ann', DAY, 'granted', STAFF);
    const rename = async (from: string, to: string, claim: object) =>
      (await registry.rename(from, to, 'ann', {}, claim)).outcome;
    expect([
      await rename('maple', 'birch', { token: 'another' }),
      await rename('maple', 'admin', { grant: 'another' }),
    ]).toEqual(['taken', 'invalid_grant']);
    expect([
      await rename('maple', 'birch', { token: TOKEN }),
      await rename('birch', 'ADMIN', { grant: 'granted' }),
    ]).toEqual(['written', 'written']);
    expect(await activeNames()).toEqual(['admin']);
  });

  test('a rename that is undone puts the reservation back', async () => {
    await begin(['maple']);
    await world.registry.reserve('birch', TOKEN, 30 * MINUTE);
    await runUntil(
      world,
      2,
      (registry) => registry.rename('maple', 'birch', 'ann', {}, { token: TOKEN }),
      (method) => method === 'replace',
    );
    await world.registry.setLock('maple', true, STAFF);
    await world.sweepLater();
    expect(await world.standing('birch')).toBe('reserved null');
    expect((await world.registry.register('birch', { ownerId: 'bob', token: TOKEN })).outcome).toBe(
      'written',
    );
  });

  test('people with the same hints each get a name of their own', async () => {
    const answers: any[] = await Promise.all(
      Array.from({ length: 20 }, (_, n) => world.owners.generate(`owner ${n}`, ['Ann Lee'], true)),
    );
    const names = answers.map(({ row }) => row.username);
    expect([new Set(names).size, names.filter((name) => !/^ann_lee\d*$/.test(name))]).toEqual([20, []]);
  });
}
