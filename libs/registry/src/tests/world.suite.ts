import type { NameEvent, Phase } from '@dibs/contract';
import { idOf, parseName, Policy } from '@dibs/names';
import { readConfig } from '@dibs/settings';
import { type Database, setUpShards, ShardedStore, VerificationLog } from '@dibs/store';
import { eventOf } from '../event';
import { Ledger } from '../ledger';
import type { Periods } from '../ownership/periods';
import { sweep } from '../ownership/sweeper';
import { Owners } from '../owners';
import { Registry } from '../registry';
import { Resolver } from '../resolver';
import type { Row } from '../row';
import type { NameStore } from '../store';

export const MINUTE = 60e6;
export const DAY = 24 * 60 * MINUTE;
export const STAFF = { staff: { actor: 'desk', reason: 'ticket 7' } };

const policy = new Policy();

/** A registry on real databases, whose clock moves only when a test says so. */
export async function openWorld(databases: Database[]) {
  const catalog = await setUpShards(databases);
  const onEveryShard = async (sql: string) =>
    (await Promise.all(databases.map((db) => db.query<any>(sql)))).flat();
  const runEverywhere = (sql: string) => Promise.all(databases.map((db) => db.run(sql)));
  let nowUs = 1_800_000_000e6;
  let skewsUs: number[] = [];
  await runEverywhere('CREATE TABLE test_clock (now_us BIGINT PRIMARY KEY)');
  await runEverywhere(`INSERT INTO test_clock VALUES (${nowUs})`);

  const withClock = (db: Database): Database =>
    Object.assign(Object.create(db), {
      dialect: { ...db.dialect, nowUs: '(SELECT now_us FROM test_clock)' },
    });
  const store = new ShardedStore(catalog, databases.map(withClock));
  const events: NameEvent[] = [];
  const writes: Row[] = [];
  const onWrite = (row: Row) => void (writes.push(row), events.push(...[eventOf(row, 'test') ?? []].flat()));
  const partsOn = (store: NameStore, periods: Partial<Periods> = {}, phase: Phase = 'normal') => ({
    ledger: new Ledger(store, onWrite, () => phase),
    salt: catalog.salt,
    keyVersion: catalog.keyVersion,
    policy,
    periods: { ...readConfig(['periods']).periods, ...periods },
  });
  const registryOn = (...args: Parameters<typeof partsOn>) => new Registry(partsOn(...args));
  const parts = partsOn(store);
  const registry = new Registry(parts);

  async function wait(us: number) {
    nowUs += us;
    await Promise.all(
      databases.map((db, shard) => db.run(`UPDATE test_clock SET now_us = ${nowUs + (skewsUs[shard] ?? 0)}`)),
    );
  }
  /** Sets each shard's clock so far from the true time. */
  function skew(...us: number[]) {
    skewsUs = us;
    return wait(0);
  }

  return {
    store,
    registry,
    registryOn,
    ownersOn: (store: NameStore, periods?: Partial<Periods>, phase?: Phase) =>
      new Owners(partsOn(store, periods, phase), registryOn(store, periods, phase)),
    owners: new Owners(parts, registry),
    resolver: new Resolver(parts),
    parts,
    partsOn,
    events,
    writes,
    wait,
    skew,
    salt: catalog.salt,
    verifications: new VerificationLog(withClock(databases[0]!)),
    now: () => nowUs,
    id: (name: string) => idOf(catalog.salt, parseName(name).key),
    /** The name's state and owner, or undefined if it is free. */
    async standing(name: string) {
      const row = await registry.lookUp(name);
      return row && `${row.state} ${row.ownerId}`;
    },
    async sweepLater() {
      await wait(2 * MINUTE);
      await sweep(parts.ledger);
    },
    /** All that is stored of names, as lower-case text. */
    dump: async () =>
      JSON.stringify([
        await onEveryShard('SELECT * FROM username_index'),
        await onEveryShard('SELECT * FROM name_history'),
      ]).toLowerCase(),
    async empty() {
      for (const table of ['username_index', 'name_history', 'bulk_ids'])
        await runEverywhere(`DELETE FROM ${table}`);
      events.length = writes.length = 0;
      await skew();
    },
    close: () => Promise.all(databases.map((db) => db.close())),
  };
}

export type World = Awaited<ReturnType<typeof openWorld>>;

/** One world for the enclosing tests, emptied before each. */
export function useWorld(open: () => Promise<Database[]>) {
  const world = {} as World;
  beforeAll(async () => Object.assign(world, await openWorld(await open())));
  beforeEach(() => world.empty());
  afterAll(() => world.close());
  return world;
}

/** Runs `work` until it is about to make its `step`th call to the store that `counts`. */
export async function runUntil<T>(
  world: World,
  step: number,
  work: (registry: Registry, store: NameStore) => Promise<T>,
  counts: (method: string) => boolean = () => true,
) {
  let calls = 0;
  let reach: (reached: boolean) => void;
  let resume: () => void;
  const reached = new Promise<boolean>((resolve) => (reach = resolve));
  const resumed = new Promise<void>((resolve) => (resume = resolve));
  const store = new Proxy(world.store, {
    get:
      (target: any, method: string) =>
      async (...args: unknown[]) => {
        if (counts(method) && ++calls === step) reach(true);
        if (calls >= step) await resumed;
        return target[method](...args);
      },
  });
  const result = work(world.registryOn(store), store);
  return {
    /** False if it had finished before that. */
    paused: await Promise.race([reached, result.then(() => false)]),
    finish: () => (resume(), result),
  };
}
