// The real clients and checker, on a real registry that is wrapped in one bug at a time.
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { fingerprintOf, recordOf } from '@dibs/registry';
import { SqliteDatabase } from '@dibs/store';
import { openWorld } from '../../../libs/registry/src/tests/world.suite';
import { violationsIn } from './checker';
import { type Answer, Clients, type Request, type Send } from './clients';
import { seeded } from './seeded';

const STATUS: Record<string, number> = {
  written: 201,
  replayed: 200,
  taken: 409,
  not_found: 404,
  not_owner: 403,
  locked: 423,
  erased: 200,
};

async function promisesBrokenBy(bug: (send: Send) => Send, loseEvents = false) {
  const world = await openWorld([new SqliteDatabase(':memory:')]);
  const { registry } = world;
  async function send({ path, body, key }: Request): Promise<Answer> {
    await setImmediate();
    const { username, token, ownerId, to, from, hold, grant, actor, reason } = (body ?? {}) as any;
    const [, , kind, name = '', action] = path
      .replace('/admin', '')
      .split(/[/?]|username=/)
      .filter((part, at) => part || at === 0);
    const call = { request: key && fingerprintOf(key, body), staff: actor && { actor, reason } };
    if (!body) {
      const row = await registry.lookUp(name);
      if (kind === 'check') return { status: 200, body: { available: !row } };
      return row?.state === 'active'
        ? { status: 200, body: recordOf(row) as any }
        : { status: row ? 410 : 404 };
    }
    const actions: Record<string, () => Promise<any>> = {
      rename: () => registry.rename(name, to, ownerId, call),
      release: () => registry.release(name, { ownerId, hold }, call),
      cancel: () => registry.cancel(username, token, call),
      grant: () => registry.grant(name, ownerId, 1e12, ownerId, call),
      transfer: () => registry.transfer(name, { from, to }, call),
      lock: () => registry.setLock(name, true, call),
      unlock: () => registry.setLock(name, false, call),
      erase: () => registry.erase(name, call),
      username: () => world.owners.setName(username, { ownerId: name }),
    };
    const result = await (actions[action ?? name]?.() ??
      (ownerId
        ? registry.register(username, { ownerId, token, grant }, call)
        : registry.reserve(username, token, undefined, call)));
    const hasRecord = result.row && !['reserve', 'grant', 'cancel'].includes(result.row.lastWrite);
    return {
      status: STATUS[result.outcome]!,
      body: hasRecord ? (recordOf(result.row) as any) : { grant: ownerId },
    };
  }

  const clients = new Clients(bug(send), seeded(1), 'name');
  clients.start(4, 4);
  while (clients.calls.length < 2500) await sleep(10);
  await clients.stop();
  await world.close();
  const events = world.events.map(({ id, type, data }) => ({
    id,
    type,
    username: data.username!,
    owner: data.ownerId!,
  }));
  return new Set(
    violationsIn(
      { calls: clients.calls, events: events.slice(loseEvents ? 5 : 0) },
      { maxStalenessMs: 0, freedWithinMs: 0 },
    ).map(({ promise }) => promise),
  );
}

test('a sound registry breaks none, even when answers are lost', async () => {
  const random = seeded(2);
  const lossy = (send: Send) => async (request: Request) => {
    const answer = await send(request);
    return random() < 0.01 ? { status: 503 } : answer;
  };
  expect(await promisesBrokenBy(lossy)).toEqual(new Set());
});

const isRegistration = ({ path }: Request) => path === '/v1/usernames';

test.each<[string, string, (send: Send) => Send]>([
  [
    'Unique',
    'takes a duplicate key for success',
    (send) => async (request) =>
      send(request).then((answer) =>
        isRegistration(request) && answer.status === 409 ? { status: 201 } : answer,
      ),
  ],
  [
    'Durable',
    'acknowledges a write and loses it',
    (send) => async (request) =>
      isRegistration(request) && /7"/.test(JSON.stringify(request.body)) ? { status: 201 } : send(request),
  ],
  [
    'Fresh',
    'caches "available" for ever',
    (send) => {
      const cache = new Map<string, Answer>();
      return async (request) => {
        const answer = (await setImmediate(cache.get(request.path))) ?? (await send(request));
        if (answer.body?.available) cache.set(request.path, answer);
        return answer;
      };
    },
  ],
  [
    'Honest',
    'guesses "taken"',
    (send) => async (request) =>
      /check.*7$/.test(request.path) ? { status: 200, body: { available: false } } : send(request),
  ],
  [
    'Fresh',
    'caches "taken" for ever',
    (send) => {
      const cache = new Map<string, Answer>();
      return async (request) => {
        const answer = (await setImmediate(cache.get(request.path))) ?? (await send(request));
        if (answer.body?.available === false) cache.set(request.path, answer);
        return answer;
      };
    },
  ],
  ...['release', 'lock', 'erase', 'transfer'].map((action): [string, string, (send: Send) => Send] => [
    action === 'release' ? 'Fresh' : 'Durable',
    `only pretends to ${action}`,
    (send) => async (request) => (request.path.endsWith(`/${action}`) ? { status: 200 } : send(request)),
  ]),
  ['Retry-safe', 'ignores the Idempotency-Key', (send) => (request) => send({ ...request, key: undefined })],
])('%s is found broken by a registry that %s', async (promise, _, bug) => {
  expect(await promisesBrokenBy(bug)).toContain(promise);
});

test('Complete is found broken by a registry that loses a few events', async () => {
  expect(await promisesBrokenBy((send) => send, true)).toEqual(new Set(['Complete']));
});
