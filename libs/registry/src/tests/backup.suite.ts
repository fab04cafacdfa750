import type { Phase } from '@dibs/contract';
import { exportLines, restore } from '@dibs/importer';
import { idToHex } from '@dibs/names';
import fc from 'fast-check';
import { rowOfExported } from '../backups/exported';
import { Exporter } from '../backups/exporter';
import { reconcile } from '../migration/reconcile';
import { sweep } from '../ownership/sweeper';
import { Incomplete } from '../phase';
import { Registry } from '../registry';
import { fingerprintOf } from '../request';
import type { Row } from '../row';
import { DAY, MINUTE, runUntil, STAFF, type World } from './world.suite';

const NAMES = ['oak', 'elm', 'ash', 'fir', 'yew', 'box', 'bay', 'fig'];
const OWNERS = ['ann', 'bob', 'cat'];
const HOUR = 60 * MINUTE;

export function backupContract(world: World, numRuns: number) {
  function exporterIn(mode: Phase) {
    const documents: any = {
      phase: { read: async () => ({ mode }) },
      wordRules: { read: async () => [] },
      ruleLists: { read: async () => [] },
      keys: { read: async () => [] },
    };
    return new Exporter(
      { salt: world.salt, keyVersion: 1, ...documents },
      world.partsOn(world.store, {}, mode).ledger,
    );
  }

  /** Exports in pages of two rows, and runs `meanwhile` before each page is read. */
  async function exported(meanwhile = async () => {}) {
    const exporter = exporterIn('normal');
    let turn: Promise<any> = Promise.resolve();
    const client = {
      exportHead: () => exporter.head(),
      audit: async () => ({ entries: [] }),
      // One at a time, so that a seed fixes the order.
      exportPage: (table: any, after?: string, within = {}) =>
        (turn = turn.then(meanwhile).then(() => exporter.page({ table, after, ...within }, 2))),
    };
    let text = '';
    for await (const lines of exportLines(client, () => undefined)) text += lines;
    return text;
  }

  async function restoreAfresh(text: string) {
    await world.empty();
    async function* lines() {
      yield* text.split('\n');
    }
    async function load(_: string, { rows = [] }: any) {
      for (const { table, row } of rows)
        expect(await world.store.load(table, rowOfExported(row))).toBeDefined();
      return { restored: rows.length };
    }
    await restore(lines, { client: { restore: load }, show: () => undefined });
  }

  const activeOf = async (owner: string) =>
    (await world.registry.namesOf(owner)).rows.filter(({ state }) => state === 'active');

  const step = fc.record({
    kind: fc.constantFrom(
      'rename',
      'rename',
      'rename',
      'rename',
      'die',
      'die',
      'passer-by',
      'lock',
      'wait',
      'sweep',
      'erase',
    ),
    owner: fc.constantFrom(...OWNERS),
    name: fc.constantFrom(...NAMES),
    flag: fc.boolean(),
  });

  test('an export taken under random writes has all that came before it, each rename whole or not at all, and restores', async () => {
    let renamesLeftOut = 0;
    await fc.assert(
      fc.asyncProperty(
        fc.array(step, { maxLength: 8 }),
        fc.array(fc.array(step, { maxLength: 3 }), { minLength: 10, maxLength: 10 }),
        fc.constantFrom(0, HOUR, -HOUR),
        fc.boolean(),
        async (before, during, skewUs, holds) => {
          await world.empty();
          await world.skew(skewUs);
          const periods = { renameWindowUs: 0, ...(!holds && { renameHoldUs: 0 }) };
          const registry = world.registryOn(world.store, periods);
          const erased = new Set<string | null>();
          async function take({ kind, owner, name, flag }: (typeof before)[number]) {
            const from = (await activeOf(owner))[0]?.username ?? name;
            if (kind === 'rename') await registry.rename(from, name, owner);
            if (kind === 'die')
              await runUntil(
                world,
                flag ? 2 : 3,
                (one) => one.rename(from, name, owner, STAFF),
                (method) => /insert|replace/.test(method),
              );
            if (kind === 'passer-by' && flag) await registry.register(name, { ownerId: 'eve' });
            if (kind === 'passer-by' && !flag) await registry.release(name, { ownerId: 'eve', hold: false });
            if (kind === 'lock') await registry.setLock(name, flag, STAFF);
            if (kind === 'wait') await world.wait(flag ? 2 * MINUTE : 15 * DAY);
            if (kind === 'sweep') await sweep(world.parts.ledger);
            if (kind === 'erase' && owner === 'cat' && flag)
              await registry.erase(owner).then(() => erased.add(owner));
          }

          for (const [at, ownerId] of OWNERS.entries()) await registry.register(NAMES[at]!, { ownerId });
          for (const one of before) await take(one);
          const acknowledged = world.writes.filter(({ state }) => state !== 'pending');
          const turns = [...during];
          const text = await exported(async () => {
            for (const one of turns.shift() ?? []) await take(one);
          });
          await world.sweepLater();
          const writes = [...world.writes];

          await restoreAfresh(text);
          const restored = new Map<string, Row[]>();
          for (const name of NAMES)
            restored.set(idToHex(world.id(name)), (await world.registry.history(name)).reverse());
          const has = (nameId: string, version: number) =>
            restored.get(nameId)!.some((row) => row.version === version);

          expect(acknowledged.filter(({ id, version }) => !has(idToHex(id), version))).toEqual([]);
          for (const [nameId, rows] of restored) {
            const written = writes.filter(({ id }) => idToHex(id) === nameId).slice(0, rows.length);
            expect(rows.map(({ version }) => version)).toEqual(written.map(({ version }) => version));
            expect(rows.at(-1)?.state).not.toBe('pending');
            if (rows.at(-1)?.state === 'active') expect(rows.at(-1)!.ownerId).not.toBeNull();
          }
          for (const { id, version, ownerId, details } of writes) {
            if (!details.from || erased.has(ownerId)) continue;
            expect(has(idToHex(id), version)).toBe(has(details.from.nameId, details.from.version));
            if (!has(idToHex(id), version)) renamesLeftOut++;
          }
          for (const owner of OWNERS) if (!erased.has(owner)) expect(await activeOf(owner)).toHaveLength(1);
          for (const name of NAMES) {
            const write = (await world.standing(name))
              ? world.registry.transfer(name, { to: 'heir' }, STAFF)
              : world.registry.register(name, { ownerId: 'heir' });
            expect((await write).outcome).toBe('written');
          }
        },
      ),
      { seed: 12, numRuns },
    );
    expect(renamesLeftOut).toBeGreaterThan(numRuns / 2);
  });

  test('a rename that 0.1.0 left in half costs a later export no write', async () => {
    await world.registry.register('oak', { ownerId: 'ann' });
    await world.registry.rename('oak', 'elm', 'ann');
    const oak = await world.registry.history('oak');
    await world.empty();
    for (const [at, row] of oak.entries()) await world.store.load(at === 0 ? 'names' : 'history', row);
    await world.registry.register('elm', { ownerId: 'bob' });
    await world.registry.transfer('oak', { to: 'cat' }, STAFF);
    await restoreAfresh(await exported());
    expect([await world.standing('oak'), await world.standing('elm')]).toEqual(['active cat', 'active bob']);
  });

  test('an export stops if a clock goes back under it', async () => {
    await world.registry.register('oak', { ownerId: 'ann' });
    await expect(exported(() => world.skew(-HOUR, -HOUR))).rejects.toThrow(/clock went back/);
  });

  test('history that is newer than its name is not shown, repeated or exported, and blocks no write', async () => {
    const { registry, store } = world;
    const keyed = { request: fingerprintOf('key', 'release') };
    const { row } = (await registry.register('oak', { ownerId: 'ann' })) as any;
    await store.load('history', row);
    await store.load('history', { ...row, ...keyed, state: 'held', version: row.version + 5 });
    expect(await exported()).not.toContain('past');
    expect(await store.history(row.id, { limit: 10 })).toEqual([]);

    await world.wait(MINUTE);
    expect((await registry.release('oak', { ownerId: 'ann' }, keyed)).outcome).toBe('written');
    expect((await registry.history('oak')).map(({ lastWrite }) => lastWrite)).toEqual([
      'release',
      'register',
    ]);
  });

  test('during a restore the sweeper rests, and no write or export is answered', async () => {
    await world.registry.register('oak', { ownerId: 'ann' });
    await world.registry.reserve('ash', 'token', MINUTE);
    await runUntil(
      world,
      2,
      (one) => one.rename('oak', 'elm', 'ann'),
      (method) => /insert|replace/.test(method),
    );
    await world.wait(DAY);
    const before = await world.dump();
    const parts = world.partsOn(world.store, {}, 'restoring');
    const registry = new Registry(parts);
    await sweep(parts.ledger);
    for (const call of [
      () => registry.register('fir', { ownerId: 'bob' }),
      () => registry.cancel('fir', 'token'),
      () => registry.setLock('oak', true, STAFF),
      () => registry.erase('ann'),
      () => registry.lookUp('fir'),
      () => registry.namesOf('ann'),
      () => reconcile(parts, [{ username: 'oak' }], { id: 'run', repair: true, sourceAgeUs: () => 0 }),
      () => exporterIn('restoring').head(),
      () => exporterIn('restoring').page({ table: 'names' }),
    ])
      await expect(call()).rejects.toThrow(Incomplete);
    expect(await world.dump()).toBe(before);
  });
}
