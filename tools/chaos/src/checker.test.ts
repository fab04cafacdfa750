// The real clients and checker, on a real registry that is wrapped in one bug at a time.
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import type { NameRecord } from '@dibs/contract';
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
};

async function promisesBrokenBy(bug: (send: Send) => Send, loseEvents = false) {
  const world = await openWorld([new SqliteDatabase(':memory:')]);
  const { registry } = world;
  async function send({ path, body, key }: Request): Promise<Answer> {
    await setImmediate();
    const { username, token, ownerId, to, hold } = (body ?? {}) as any;
    const [, , kind, name = '', action] = path.split(/[/?]|username=/).filter((part, at) => part || at === 0);
    const call = { request: key && fingerprintOf(key, body) };
    if (!body) {
      const row = await registry.lookUp(name);
      if (kind === 'check') return { status: 200, body: { available: !row } };
      return row?.state === 'active'
        ? { status: 200, body: recordOf(row) as any }
        : { status: row ? 410 : 404 };
    }
    const result = await (action === 'rename'
      ? registry.rename(name, to, ownerId, call)
      : action === 'release'
        ? registry.release(name, { ownerId, hold }, call)
        : name === 'cancel'
          ? registry.cancel(username, token, call)
          : ownerId
            ? registry.register(username, { ownerId, token }, call)
            : registry.reserve(username, token, undefined, call));
    const record: Partial<NameRecord> = 'row' in result && ownerId ? recordOf(result.row) : {};
    return { status: STATUS[result.outcome]!, body: record as any };
  }

  const clients = new Clients(bug(send), seeded(1), 'name');
  clients.start(4, 4);
  while (clients.calls.length < 2000) await sleep(10);
  await clients.stop();
  await world.close();
  const events = world.events.map(({ id, type, data }) => ({
    id,
    type,
    username: data.username!,
    owner: data.ownerId!,
  }));
  return new Set(
    violationsIn({ calls: clients.calls, events: events.slice(loseEvents ? 1 : 0) }, 0).map(
      ({ promise }) => promise,
    ),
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
  ['Retry-safe', 'ignores the Idempotency-Key', (send) => (request) => send({ ...request, key: undefined })],
])('%s is found broken by a registry that %s', async (promise, _, bug) => {
  expect(await promisesBrokenBy(bug)).toContain(promise);
});

test('Complete is found broken by a registry that loses one event', async () => {
  expect(await promisesBrokenBy((send) => send, true)).toEqual(new Set(['Complete']));
});
