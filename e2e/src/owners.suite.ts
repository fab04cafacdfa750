import { DibsAdmin } from '@dibs/client';
import type { NameEvent } from '@dibs/contract';
import { eventually } from '@dibs/testing';
import { api, newName, newNames, problem, type Target, tally } from './api';

/** Set, generate, resolve and the event feed, embedded and on a cluster. */
export function ownersContract(target: () => Target) {
  const { call, post, lookUp } = api(target);
  const client = () => new DibsAdmin(target().url, target().adminKey);
  const put = (ownerId: string, body: object) => call('PUT', `/v1/owners/${ownerId}/username`, { body });

  async function readOn(after?: string) {
    const events: NameEvent[] = [];
    for (;;) {
      const page = await client().events({ after });
      events.push(...page.events);
      if (page.next === after) return { events, after };
      after = page.next;
    }
  }

  test('a name is set, set again, and changed onto a reservation', async () => {
    const [ownerId, a, b, c, token] = newNames(5) as [string, string, string, string, string];
    expect([
      (await put(ownerId, { username: a })).status,
      (await put(ownerId, { username: a })).status,
    ]).toEqual([201, 200]);
    await client().reserve(b, token);
    expect(await put(ownerId, { username: b })).toMatchObject(problem(409, 'taken'));
    expect(await put(ownerId, { username: b, token })).toMatchObject({ status: 200, body: { username: b } });
    await client().reserve(c, token);
    await client().rename(b, c, ownerId, { token });
    expect(await put(ownerId, { username: a })).toMatchObject(problem(429, 'rename_limit'));

    expect((await lookUp(a)).body.record.renamedTo).toBe(c);
    await client().support('transfer', c, { to: 'stranger', actor: 'desk', reason: 'sold' });
    expect((await lookUp(a)).body.record.renamedTo).toBeUndefined();
    expect((await client().namesOf(ownerId)).map(({ renamedTo }) => renamedTo)).toEqual([
      undefined,
      undefined,
    ]);
    expect(await client().resolve({ usernames: [a, c], ownerIds: [ownerId] })).toMatchObject({
      usernames: [{ username: a }, { username: c, record: { ownerId: 'stranger' } }],
      owners: [{ ownerId, records: [] }],
    });
    expect(await post('/resolve', { usernames: newNames(600), ownerIds: newNames(401) })).toMatchObject(
      problem(400, 'bad_request'),
    );
  });

  test('of twenty calls at once for one owner, one name is left', async () => {
    const [ownerId, other, third] = newNames(3) as [string, string, string];
    const answers = await Promise.all(newNames(20).map((username) => put(ownerId, { username })));
    expect(answers.filter(({ status }) => ![200, 201, 429].includes(status))).toEqual([]);
    const generated = await Promise.all(newNames(20).map(() => client().generateUsername(other, [])));
    const hinted = await Promise.all(newNames(20).map((hint) => client().generateUsername(third, [hint])));
    const { owners } = await client().resolve({ ownerIds: [ownerId, other, third] });
    expect(owners.map(({ records }) => records?.length)).toEqual([1, 1, 1]);
    expect(tally([...generated, ...hinted].map(({ username }) => username))).toEqual({
      [owners[1]!.records![0]!.username!]: 20,
      [owners[2]!.records![0]!.username!]: 20,
    });
  });

  test('a name is generated once, also for an id that a path cannot hold', async () => {
    const path = `/owners/${newName()}/username/generate`;
    expect(await post(path, { hints: ['张伟'], ascii: true })).toMatchObject({
      status: 201,
      body: { username: 'zhang_wei' },
    });
    expect(await post(path, { hints: [] })).toMatchObject({ status: 200, body: { username: 'zhang_wei' } });
    const name = newName();
    await client().generateUsername('..', []);
    expect(await client().setUsername('..', name)).toMatchObject({ ownerId: '..', username: name });
    await client().erase('..');
  });

  test('the feed wakes a caller who waits, has each event, and loses their text to an erase', async () => {
    const [ownerId, a, b] = newNames(3) as [string, string, string];
    const { after } = await readOn();
    const waiting = client().events({ after, wait: 30 });
    const { nameId } = await client().setUsername(ownerId, a);
    expect((await waiting).events.length).toBeGreaterThan(0);
    const renamed = await client().setUsername(ownerId, b);
    const theirs = async () => {
      const { events } = await readOn(after);
      return [
        ...new Map(
          events
            .filter(({ subject }) => [nameId, renamed.nameId].includes(subject))
            .map((one) => [one.id, one]),
        ).values(),
      ].sort((x, y) => x.type.localeCompare(y.type));
    };
    await eventually(async () =>
      expect(await theirs()).toMatchObject([
        { specversion: '1.0', type: 'username.registered', data: { username: a, ownerId } },
        { type: 'username.renamed', data: { ...renamed, from: { username: a, nameId } } },
      ]),
    );

    await client().erase(ownerId);
    await eventually(async () => expect(await theirs()).toHaveLength(4));
    expect(JSON.stringify(await theirs())).not.toMatch(new RegExp([a, b, ownerId].join('|')));
    expect(await call('GET', '/v1/events?after=00000000-1')).toMatchObject(problem(410, 'cursor_expired'));
    expect(await call('GET', '/v1/events?wait=31')).toMatchObject(problem(400, 'bad_request'));
  });
}
