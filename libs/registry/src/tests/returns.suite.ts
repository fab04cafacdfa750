import { STAFF, type World } from './world.suite';

/** When an owner gets a name back, and when support's word is the last. */
export function returnContract(world: World) {
  const give = (name: string) => world.registry.register(name, { ownerId: 'ann' });
  const rename = (from: string, to: string, call = {}) => world.registry.rename(from, to, 'ann', call);
  const reclaim = (name: string, call = {}) =>
    world.registry.register(name, { ownerId: 'ann', reclaim: true }, call);
  const freeIt = (name: string) => world.registry.release(name, { ownerId: 'ann', hold: false });
  const JOINED = `maple${'\u200d'.repeat(300)}`;

  test.each([
    ['m\u0430ple', 'mixed_script'],
    [JOINED, 'invalid_character'],
  ])('a return in spelling %# meets the policy, by whichever call', async (spelling, reason) => {
    await give('maple');
    const refused = { outcome: 'refused', refusal: { reason } };
    expect([await rename('maple', spelling), await give(spelling)]).toMatchObject([refused, refused]);
    await rename('maple', 'birch');
    expect([await rename('birch', spelling), await reclaim(spelling)]).toMatchObject([refused, refused]);
    expect((await rename('birch', JOINED, STAFF)).outcome).toBe('refused');
    expect((await rename('birch', 'Maple')).outcome).toBe('written');
  });

  test('other capitals are not excused a fault of their own', async () => {
    expect((await give('\u03b1\u03bd\u03bd\u03b1\u03bc')).outcome).toBe('written');
    expect((await rename('\u03b1\u03bd\u03bd\u03b1\u03bc', '\u0391\u03bd\u03bd\u0391\u039c')).outcome).toBe(
      'refused',
    );
  });

  test.each<[string, () => Promise<unknown>]>([
    ['rename', () => rename('maple', 'birch', STAFF)],
    ['release', () => world.registry.release('maple', {}, STAFF).then(() => give('birch'))],
    [
      "release of the owner's own hold",
      () => rename('maple', 'birch').then(() => world.registry.release('maple', {}, STAFF)),
    ],
    [
      'rename, lock and unlock',
      async () => {
        await rename('maple', 'birch', STAFF);
        for (const locked of [true, false]) await world.registry.setLock('maple', locked, STAFF);
      },
    ],
  ])("an owner cannot undo support's %s, and support can", async (_, act) => {
    await give('maple');
    await act();
    const attempts = [await rename('birch', 'maple'), await reclaim('maple'), await freeIt('maple')];
    expect(attempts.map(({ outcome }) => outcome)).toEqual(['taken', 'taken', 'not_owner']);
    expect((await rename('birch', 'maple', STAFF)).outcome).toBe('written');

    await world.registry.release('maple', { ownerId: 'ann' });
    expect((await reclaim('maple')).outcome).toBe('written');
  });

  test("an owner's own hold is still theirs after a lock", async () => {
    await give('maple');
    await rename('maple', 'birch');
    for (const locked of [true, false]) await world.registry.setLock('maple', locked, STAFF);
    expect((await rename('birch', 'maple')).outcome).toBe('written');
  });

  test('support renames a locked name, and the lock goes with it', async () => {
    await give('maple');
    await world.registry.setLock('maple', true, STAFF);
    for (const [from, to] of [
      ['maple', 'Maple'],
      ['maple', 'birch'],
    ] as const)
      expect((await rename(from, to, STAFF)).outcome).toBe('written');
    expect((await rename('birch', 'cedar')).outcome).toBe('locked');
    const old = (await world.registry.lookUp('maple'))!;
    expect([old.details.lock, old.expiresAtUs]).toEqual([undefined, expect.any(Number)]);
  });
}
