import { idOf, type NameId, Policy, SLOT_COUNT, slotOf, unpackIds } from '@dibs/names';
import { Ledger, type NewRow, PAGE_MAX, Registry, type Row, Unavailable } from '@dibs/registry';
import { readConfig } from '@dibs/settings';
import { type Catalog, setUpShards } from '../catalog/catalog';
import type { Database } from '../drivers/database';
import { ShardedStore } from './sharded-store';
import { writtenSince } from './written-since';

export function statementsContract(open: () => Promise<Database[]>) {
  let shards: Database[];
  let catalog: Catalog;
  let store: ShardedStore;
  let registry: Registry;

  beforeEach(async () => {
    shards = await open();
    catalog = await setUpShards(shards);
    store = new ShardedStore(catalog, shards, 100);
    registry = new Registry({
      salt: catalog.salt,
      policy: new Policy(),
      periods: readConfig(['periods']).periods,
      ledger: new Ledger(
        store,
        () => undefined,
        () => 'normal',
      ),
    });
  });
  afterEach(() => Promise.all(shards.map((db) => db.close())));

  const id = (key: string) => idOf(catalog.salt, key);
  const row = (key: string, more: Partial<NewRow> = {}): NewRow => ({
    id: id(key),
    username: key,
    ownerId: 'old',
    state: 'active',
    expiresAtUs: null,
    lastWrite: 'register',
    request: null,
    details: {},
    ...more,
  });
  const onEveryShard = async (sql: string) =>
    (await Promise.all(shards.map((db) => db.query<any>(sql)))).flat();
  const setSlots = (to: string) =>
    Promise.all(shards.map((db) => db.run(`UPDATE slots SET ${to} WHERE state = 'open'`)));
  const outcomesOfRivals = async (name: string) =>
    (
      await Promise.all(
        Array.from({ length: 50 }, (_, n) => registry.register(name, { ownerId: `rival${n}` })),
      )
    )
      .map(({ outcome }) => outcome)
      .sort();
  const oneWinner = [...Array(49).fill('taken'), 'written'];
  const scan = async (first: number, last = first) => {
    const ids: NameId[] = [];
    for await (const page of store.idsIn(first, last)) ids.push(...unpackIds(page));
    return ids;
  };

  test('one of fifty rivals gets a new name', async () => {
    expect(await outcomesOfRivals('maple')).toEqual(oneWinner);
  });

  test.each([
    ['free', { state: 'free' }],
    ['expired', { state: 'reserved', expiresAtUs: 1 }],
  ] as const)('one of fifty rivals takes over a %s row, which goes to the history', async (_, state) => {
    const old = (await store.insert(row('maple', state)))!;
    expect(await registry.lookUp('maple')).toBeUndefined();
    expect(await outcomesOfRivals('maple')).toEqual(oneWinner);
    expect((await registry.lookUp('maple'))!.version).toBeGreaterThan(old.version);
    expect(await onEveryShard('SELECT owner_id, version FROM name_history')).toEqual([
      { owner_id: 'old', version: old.version },
    ]);
  });

  test('a hold that has not expired is taken, even for its owner', async () => {
    await store.insert(row('maple', { state: 'held', expiresAtUs: (Date.now() + 3_600_000) * 1000 }));
    expect(await registry.register('maple', { ownerId: 'old' })).toEqual({ outcome: 'taken' });
  });

  test('a repeated registration changes nothing, and gives the stored row', async () => {
    const first: any = await registry.register('Maple', { ownerId: 'ann' });
    expect(await registry.register('MAPLE', { ownerId: 'ann' })).toEqual({
      outcome: 'replayed',
      row: first.row,
    });
    expect(Math.abs(first.row.version / 1000 - Date.now())).toBeLessThan(60_000);
  });

  test('a name that the policy now refuses is still found, and its retry still succeeds', async () => {
    await store.insert(row('admin'));
    expect(await registry.lookUp('ADMIN')).toMatchObject({ ownerId: 'old' });
    expect(await registry.register('admin', { ownerId: 'old' })).toMatchObject({ outcome: 'replayed' });
    expect(await registry.register('admin', { ownerId: 'new' })).toMatchObject({
      refusal: { reason: 'reserved' },
    });
  });

  test('owner ids are kept and compared exactly', async () => {
    const owners = ['ann', 'Ann', 'ann ', 'änn', '007', '7', '7.0', "'; --\\", '😀'.repeat(128)];
    for (const [n, owner] of owners.entries()) await registry.register(`name${n}`, { ownerId: owner });
    for (const [n, ownerId] of owners.entries()) {
      expect((await registry.namesOf(ownerId)).rows).toMatchObject([{ username: `name${n}`, ownerId }]);
    }
    expect(await registry.register('name0', { ownerId: 'ann ' })).toEqual({ outcome: 'taken' });
  });

  test("an owner's names come in pages, each name once", async () => {
    const names = Array.from({ length: PAGE_MAX + 5 }, (_, n) => `name${n}`);
    await Promise.all(names.map((name) => store.insert(row(name))));
    const first = await registry.namesOf('old');
    const second = await registry.namesOf('old', first.next);
    expect([first.rows.length, second.next]).toEqual([PAGE_MAX, undefined]);
    expect([...first.rows, ...second.rows].map(({ username }) => username).sort()).toEqual(names.sort());
  });

  test('a replacement misses if the row has changed, or if it was prepared long ago', async () => {
    const old = (await store.insert(row('maple')))!;
    expect(
      await store.replace({ ...old, version: old.version - 1 }, { ...old, version: old.version + 1 }),
    ).toBe(false);
    expect(await store.replace(old, { ...old, version: old.version - 3600e6 })).toBe(false);
    expect((await store.read(old.id)).row).toEqual(old);
    expect(await onEveryShard('SELECT * FROM name_history')).toEqual([]);
  });

  test('inserts that share a statement each get their own answer', async () => {
    await store.insert(row('taken'));
    await Promise.all(
      shards.map((db) =>
        db.run(`UPDATE slots SET state = 'frozen' WHERE state = 'open' AND slot = ${slotOf(id('frozen'))}`),
      ),
    );
    const fresh = ['oak', 'elm', 'ash', 'fir', 'yew'].filter(
      (name) => slotOf(id(name)) !== slotOf(id('frozen')),
    );
    const answers = await Promise.allSettled(
      ['taken', 'frozen', ...fresh].map((name) => store.insert(row(name))),
    );
    expect(answers.slice(1).map((answer: any) => answer.value?.username ?? answer.status)).toEqual([
      'rejected',
      ...fresh,
    ]);
    expect((answers[0] as any).value).toBeUndefined();
    expect((await store.read(id(fresh[0]!))).row).toEqual((answers[2] as any).value);
  });

  test('a frozen slot can be read but not written', async () => {
    const old = (await store.insert(row('maple', { state: 'free' })))!;
    await setSlots("state = 'frozen'");
    expect((await store.read(old.id)).row).toEqual(old);
    await expect(registry.register('birch', { ownerId: 'ann' })).rejects.toThrow(Unavailable);
    await expect(store.replace(old, { ...old, version: old.version + 1 })).rejects.toThrow(Unavailable);
  });

  test.each(["state = 'moved'", "pass = 'another'"])('with %s a shard answers nothing', async (change) => {
    await setSlots(change);
    await expect(store.read(id('maple'))).rejects.toThrow(Unavailable);
    await expect(store.insert(row('maple'))).rejects.toThrow(Unavailable);
    await expect(store.list({ ownerId: 'ann', limit: 10 })).rejects.toThrow(Unavailable);
    await expect(scan(0)).rejects.toThrow(Unavailable);
  });

  test("a scan gives a slot's ids to its very edges, across pages, without free rows", async () => {
    const slot = SLOT_COUNT - 2;
    const hex = (n: number) => `ffe${n.toString(16).padStart(29, '0')}`;
    const inSlot = [
      ...Array.from({ length: shards[0]!.dialect.scanPage + 1 }, (_, n) => hex(n)),
      'ffe'.padEnd(32, 'f'),
    ];
    const values = [...inSlot, 'ffd'.padEnd(32, 'f'), 'fff'.padEnd(32, '0')].map(
      (one) => `(x'${one}', 'active', 1, 1, 'import')`,
    );
    await shards.at(-1)!.run(`INSERT INTO username_index (id, state, created_at_us, version, last_write)
      VALUES ${values.join()}, (x'${hex(99_999)}', 'free', 1, 1, 'import')`);

    const ids = await scan(slot);
    expect(ids.map((one) => Buffer.from(one, 'latin1').toString('hex')).sort()).toEqual(inSlot);
    expect(new Set(ids.map(slotOf))).toEqual(new Set([slot]));
    expect(await scan(0, SLOT_COUNT - 1)).toHaveLength(inSlot.length + 2);

    let recovered = 0;
    for await (const page of writtenSince(shards.at(-1)!, 0)) recovered += page.length;
    expect(recovered).toBe(inSlot.length + 3);
  });

  test('what was written since a time includes replaced versions, and leaves out old ones', async () => {
    await store.insert(row('maple', { state: 'free' }));
    await registry.register('maple', { ownerId: 'new' });
    const ownersSince = async (sinceUs: number) => {
      const owners = [];
      for (const db of shards)
        for await (const page of writtenSince(db, sinceUs))
          owners.push(...page.map(({ ownerId }) => ownerId));
      return owners;
    };
    expect(await ownersSince(Date.now() * 1000)).toEqual(['new', 'old']);
    expect(await ownersSince((Date.now() + 3_600_000) * 1000)).toEqual([]);
  });

  test.each(['ALTER TABLE username_index RENAME COLUMN last_write TO gone', 'DROP TABLE username_index'])(
    'after %s, which no repeat cures, a failure is not taken for an outage',
    async (damage) => {
      await Promise.all(shards.map((db) => db.run(damage)));
      for (const call of [
        () => store.read(id('maple')),
        () => store.insert(row('maple')),
        () => store.list({ limit: 1 }),
      ]) {
        const error = await call().then(
          () => undefined,
          (error) => error,
        );
        expect([error.message, error instanceof Unavailable]).toEqual([
          expect.stringMatching(/last_write|username_index/),
          false,
        ]);
      }
    },
  );

  test('the sweeper reaches an expired row behind any number of holds, and only that', async () => {
    const hex = (n: number) => `fff${n.toString(16).padStart(29, '0')}`;
    const holds = Array.from(
      { length: 12_000 },
      (_, n) => `(x'${hex(n)}', 'held', ${n === 11_000 ? 1 : 9e15}, 1, ${n}, 'release')`,
    );
    await shards
      .at(-1)!
      .run(
        `INSERT INTO username_index (id, state, expires_at_us, created_at_us, version, last_write) VALUES ${holds.join()}`,
      );
    const versions = [];
    for (let call = 0; call < 6; call++)
      versions.push(
        (await store.overdue({ kind: 'expired', forUs: 0, limit: 10 })).map(({ row }) => row.version),
      );
    expect(versions).toEqual([[], [], [11_000], [], [], [11_000]]);
  });

  test('rows that are loaded together each say whether they were new, and are stored as given', async () => {
    const made = (key: string, version = 5): Row => ({
      ...row(key, { ownerId: `'"\\ 😀${key}`, details: { renamedTo: '枫' } }),
      createdAtUs: 3,
      version,
    });
    const load = async (table: 'names' | 'history', one: Row) => (await store.load(table, one)) !== undefined;
    expect(await load('names', made('oak'))).toBe(true);
    expect(
      await Promise.all([made('oak', 6), made('elm'), made('elm', 6)].map((one) => load('names', one))),
    ).toEqual([false, true, false]);
    expect(await Promise.all([1, 2, 1].map((version) => load('history', made('elm', version))))).toEqual([
      true,
      true,
      false,
    ]);
    expect((await store.read(id('elm'))).row).toEqual({ ...made('elm'), copied: true });
    await setSlots("state = 'frozen'");
    await expect(store.load('names', made('ash'))).rejects.toThrow(Unavailable);
  });

  test('a schema that a later release has only added to is used, and an interrupted upgrade is finished', async () => {
    await Promise.all(
      shards.map((db) =>
        db.run('DELETE FROM upgrades').then(() => db.run('DELETE FROM migrations WHERE version > 1')),
      ),
    );
    expect(await setUpShards(shards)).toEqual(catalog);
    expect(await shards[0]!.query('SELECT version FROM migrations ORDER BY version')).toEqual([
      { version: 1 },
      { version: 4 },
    ]);

    await shards[0]!.run('ALTER TABLE username_index ADD COLUMN later BIGINT');
    await shards[0]!.run('INSERT INTO upgrades (version) VALUES (99)');
    expect(await setUpShards(shards)).toEqual(catalog);
    expect(await outcomesOfRivals('maple')).toEqual(oneWinner);
  });

  test('replacements that share a transaction each get their own answer', async () => {
    const rows = await Promise.all(
      ['oak', 'elm', 'ash', 'fir'].map(async (name) => (await store.insert(row(name)))!),
    );
    const stale = (old: Row, at: number) => ({ ...old, version: old.version - (at % 2) });
    expect(
      await store.replaceAll(
        rows.map((old, at) => [stale(old, at), { ...old, ownerId: 'new', version: old.version + 1 }]),
      ),
    ).toEqual([true, false, true, false]);
    expect((await store.list({ ownerId: 'new', limit: 9 })).map(({ row }) => row.username).sort()).toEqual([
      'ash',
      'oak',
    ]);
  });

  test('setting up again keeps the salt and the names', async () => {
    await registry.register('maple', { ownerId: 'ann' });
    expect(await setUpShards(shards)).toEqual(catalog);
    expect(await registry.lookUp('maple')).toMatchObject({ ownerId: 'ann' });
  });

  test.each([
    ['INSERT INTO migrations (version) VALUES (99)', /schema version 99/],
    ['UPDATE catalog SET key_version = 99', /keys of version 99/],
  ])('data from a later release is refused: %s', async (change, message) => {
    await shards[0]!.run(change);
    await expect(setUpShards(shards)).rejects.toThrow(message);
  });
}
