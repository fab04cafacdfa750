import fc from 'fast-check';
import { Directory } from '../../../../examples/consumer/src/directory';
import { sweep } from '../ownership/sweeper';
import { DAY, MINUTE, STAFF, type World } from './world.suite';

interface Entry {
  state: 'reserved' | 'active' | 'held';
  text: string | null;
  owner: string | null;
  until: number;
  lockedAt?: number;
  token?: string;
  since?: number;
  renames?: number[];
  movedTo?: string;
}

/** The rules as the manual states them: one map, no versions, no shards and no steps. */
class Model {
  names = new Map<string, Entry>();
  now = 0;

  get(name: string) {
    const entry = this.names.get(name.toLowerCase());
    return entry && entry.until > (entry.lockedAt ?? this.now) ? entry : undefined;
  }

  put(text: string, owner: string | null, more: Partial<Entry> = {}) {
    this.names.set(text.toLowerCase(), { state: 'active', text, owner, until: Infinity, ...more });
    return 'ok';
  }

  register({ name, owner, flag: reclaim }: Args, token?: string) {
    const entry = this.get(name);
    if (!entry || (token && entry.token === token)) return this.put(name, owner);
    if (entry.owner !== owner) return 'taken';
    if (entry.state === 'active') return 'ok';
    if (!reclaim) return 'taken';
    return entry.lockedAt ? 'locked' : this.put(name, owner, { renames: entry.renames });
  }

  confirm(args: Args) {
    return this.register({ ...args, flag: false }, args.token);
  }

  reserve({ name, token, us }: Args) {
    const entry = this.get(name);
    if (!entry)
      return this.put(name, null, {
        state: 'reserved',
        token,
        since: this.now,
        until: this.now + Math.min(us, 2 * DAY),
      });
    if (entry.token !== token) return 'taken';
    entry.until = Math.max(entry.until, Math.min(this.now + us, entry.since! + 2 * DAY));
    return 'ok';
  }

  cancel({ name, token }: Args) {
    return this.get(name)?.token === token && this.names.delete(name.toLowerCase()) ? 'ok' : 'not_found';
  }

  rename({ name, other, owner, token }: Args) {
    const [old, target] = [this.get(name), this.get(other)];
    if (old?.state !== 'active' || old.owner !== owner) return old ? 'not_owner' : 'not_found';
    if (old.lockedAt) return 'locked';
    if (old === target) return this.put(other, owner, { renames: old.renames });
    if (target && target.token !== token && (target.state !== 'held' || target.owner !== owner))
      return 'taken';
    if (target?.lockedAt) return 'locked';
    const renames = [...(old.renames ?? []).filter((at) => at > this.now - 14 * DAY), this.now];
    if (renames.length > 2) return 'rename_limit';
    Object.assign(old, { state: 'held', until: this.now + 14 * DAY, renames });
    return this.put(other, owner, { renames });
  }

  activeOf(owner: string) {
    return [...this.names.values()].filter((entry) => entry.owner === owner && entry.state === 'active');
  }

  set(args: Args) {
    const own = this.get(args.name);
    const others = this.activeOf(args.owner).filter((entry) => entry !== own);
    if (others.some(({ lockedAt }) => lockedAt)) return 'locked';
    const from = own?.state === 'active' && own.owner === args.owner ? own : others.pop();
    let answer = 'ok';
    if (!from) answer = this.register({ ...args, flag: true }, args.token);
    else if (from.text !== args.name) answer = this.rename({ ...args, name: from.text!, other: args.name });
    if (answer === 'ok') for (const { text } of others) this.release({ ...args, name: text!, flag: true });
    return answer;
  }

  generate({ name, owner }: Args) {
    return this.activeOf(owner).length > 0 ? 'ok' : this.put(name.toLowerCase(), owner);
  }

  release({ name, owner, flag: hold }: Args) {
    const entry = this.get(name);
    if (entry?.owner !== owner) return entry ? 'not_owner' : 'not_found';
    if (entry.lockedAt) return 'locked';
    if (!hold) this.names.delete(name.toLowerCase());
    else if (entry.state === 'active') Object.assign(entry, { state: 'held', until: this.now + 90 * DAY });
    return 'ok';
  }

  erase({ owner }: Args) {
    const owned = [...this.names.keys()]
      .flatMap((key) => this.get(key) ?? [])
      .filter((entry) => entry.owner === owner);
    if (owned.some(({ lockedAt }) => lockedAt)) return 'locked';
    for (const entry of owned)
      Object.assign(entry, { state: 'held', text: null, owner: null, until: Infinity });
    return `erased ${owned.length}`;
  }

  transfer({ name, owner }: Args) {
    const entry = this.get(name);
    if (!entry || entry.state === 'reserved') return 'not_found';
    return entry.state === 'active' && entry.owner === owner
      ? 'ok'
      : this.put(entry.text ?? name, owner, { lockedAt: entry.lockedAt });
  }

  lock({ name, flag: locked }: Args) {
    const entry = this.get(name);
    if (!entry || entry.state === 'reserved') return 'not_found';
    if (!locked) entry.until += this.now - (entry.lockedAt ?? this.now);
    entry.lockedAt = locked ? (entry.lockedAt ?? this.now) : undefined;
    return 'ok';
  }

  wait({ us }: Args) {
    this.now += us;
    return 'ok';
  }

  sweep() {
    return 'ok';
  }
}

const NAMES = ['oak', 'elm', 'ash', 'fir'];
const name = fc.constantFrom(...NAMES, ...NAMES, ...NAMES.map((one) => one.toUpperCase()));
const args = fc.record({
  name,
  other: name,
  owner: fc.constantFrom('ann', 'ann', 'ann', 'bob'),
  token: fc.constantFrom('one', 'two'),
  flag: fc.boolean(),
  us: fc.constantFrom(MINUTE, 10 * MINUTE, DAY, 2 * DAY, 13 * DAY, 14 * DAY, 90 * DAY),
});
type Args = typeof args extends fc.Arbitrary<infer T> ? T : never;

const OPERATIONS = {
  register: ({ registry }, { name, owner, flag }) =>
    registry.register(name, { ownerId: owner, reclaim: flag }),
  reserve: ({ registry }, { name, token, us }) => registry.reserve(name, token, us),
  confirm: ({ registry }, { name, owner, token }) => registry.register(name, { ownerId: owner, token }),
  cancel: ({ registry }, { name, token }) => registry.cancel(name, token),
  rename: ({ registry }, { name, other, owner, token }) => registry.rename(name, other, owner, {}, { token }),
  set: ({ owners }, { name, owner, token }) => owners.setName(name, { ownerId: owner, token }),
  generate: ({ owners }, { name, owner }) => owners.generate(owner, [name], false),
  release: ({ registry }, { name, owner, flag }) => registry.release(name, { ownerId: owner, hold: flag }),
  erase: ({ registry }, { owner }) => registry.erase(owner),
  transfer: ({ registry }, { name, owner }) => registry.transfer(name, { to: owner }, STAFF),
  lock: ({ registry }, { name, flag }) => registry.setLock(name, flag, STAFF),
  wait: (world, { us }) => world.wait(us),
  sweep: ({ parts }) => sweep(parts.ledger),
} satisfies Record<string, (world: World, args: Args) => Promise<any>>;
const kinds = Object.keys(OPERATIONS) as (keyof typeof OPERATIONS)[];
const kind = fc.constantFrom(
  ...kinds,
  ...Array<'rename'>(7).fill('rename'),
  'register',
  'register',
  'release',
  'set',
  'wait',
);

export function modelContract(world: World, numRuns: number) {
  test('random operations and clock jumps agree with a simple model, and so does a consumer of the events', async () => {
    const answers = new Set<string>();
    const steps = fc.array(fc.tuple(kind, args), { maxLength: 50, size: 'max' });
    await fc.assert(
      fc.asyncProperty(steps, fc.infiniteStream(fc.noBias(fc.nat())), async (steps, random) => {
        await world.empty();
        const model = Object.assign(new Model(), { now: world.now() });
        for (const [kind, args] of steps) {
          const had = model.activeOf(args.owner);
          // These would leave the choice of a name to the registry.
          if (kind === 'set' && had.length > 1 && !had.includes(model.get(args.name)!)) continue;
          if (kind === 'generate' && had.length === 0 && model.get(args.name)) continue;
          const wanted = model[kind](args);
          const { outcome = 'written', count }: any = (await OPERATIONS[kind](world, args)) ?? {};
          // A write that has already happened may be recognised. That it changes nothing is checked below.
          const isRepeat =
            outcome === 'replayed' &&
            ['not_found', 'not_owner'].includes(wanted) &&
            ['rename', 'release'].includes(kind);
          const answer = outcome === 'erased' ? `erased ${count}` : outcome.replace(/written|replayed/, 'ok');
          if (!isRepeat) expect(answer).toBe(wanted);
          answers.add(outcome);

          const rows = await Promise.all(NAMES.map((name) => world.registry.lookUp(name)));
          expect(
            rows.map((row) => row && [row.state, row.username, row.ownerId, row.expiresAtUs ?? Infinity]),
          ).toEqual(
            NAMES.map((name) => model.get(name)).map(
              (one) => one && [one.state, one.text, one.owner, one.lockedAt ? Infinity : one.until],
            ),
          );

          const { usernames, owners } = await world.resolver.resolve(NAMES, [args.owner]);
          expect(owners[0]!.records!.map(({ username }) => username).sort()).toEqual(
            model
              .activeOf(args.owner)
              .map(({ text }) => text)
              .sort(),
          );
          for (const { username, record } of usernames) {
            const entry = model.get(username);
            if (entry?.state === 'active') expect(record?.username).toBe(entry.text);
            if (record)
              expect([record.ownerId, model.get(record.username!)?.state]).toEqual([entry?.owner, 'active']);
          }
        }

        const directory = new Directory();
        const shuffled = [...world.events, ...world.events].map((event) => ({
          event,
          place: random.next().value,
        }));
        for (const { event } of shuffled.sort((a, b) => a.place - b.place)) directory.apply(event);
        expect(
          [...directory.entries.values()]
            .flatMap(({ username, ownerId }) => (username ? `${username} ${ownerId}` : []))
            .sort(),
        ).toEqual(
          [...model.names.values()]
            .flatMap(({ state, text, owner }) => (state === 'active' ? `${text} ${owner}` : []))
            .sort(),
        );
      }),
      { seed: 4, numRuns },
    );
    expect([...answers].sort().join()).toBe(
      'erased,locked,not_found,not_owner,rename_limit,replayed,taken,written',
    );
  });
}
