import { jest } from '@jest/globals';
import { createLog, Runtime } from '@dibs/runtime';
import { eventually, hasPostgres, postgresServer } from '@dibs/testing';
import { startDibs, type TestDibs } from './package';
import { newName } from './api';
import { authSite, PASSWORD } from './auth-site';

const runtime = new Runtime(createLog('test', 'silent'));
let [dibs, url, site] = [] as unknown as [TestDibs, string, Awaited<ReturnType<typeof authSite>>];

const namesOf = async (ownerId: string) =>
  (await dibs.client.resolve({ ownerIds: [ownerId] })).owners[0]!.records!.map(({ username }) => username);
const userWith = async (email: string) =>
  (await site.sql(`SELECT * FROM "user" WHERE email = '${email}'`))[0];

async function member(role = 'user') {
  const [name, email] = [newName(), `${newName()}@example.com`];
  const { body, cookie } = await site.signUp(email, name);
  await site.sql(`UPDATE "user" SET role = '${role}' WHERE email = '${email}'`);
  return { name, email, id: body.user.id as string, headers: { cookie } };
}

async function otherSite(options: object) {
  const database = newName();
  await site.sql(`CREATE DATABASE ${database}`);
  const other = await authSite(url.replace(/postgres$/, database), dibs, options);
  runtime.onStop(other.stop);
  return other;
}

(hasPostgres || process.env.CI ? describe : describe.skip)('the better-auth plugin, on PostgreSQL', () => {
  beforeAll(async () => {
    // better-auth prints each error that is not its own.
    jest.spyOn(console, 'error').mockImplementation(() => undefined);
    [dibs, url] = await Promise.all([startDibs(), postgresServer(runtime)]);
    runtime.onStop(dibs.stop);
    site = await authSite(url, dibs);
    runtime.onStop(site.stop);
  });
  afterEach(() => Object.assign(site.trouble, { fault: undefined, only: /./ }));
  afterAll(() => runtime.stop());

  test('a person signs up, and signs in by any spelling', async () => {
    const { body } = await site.signUp('maple@example.com', ' Ｍａｐｌｅ');
    expect([body.user.username, body.user.usernameToken, await namesOf(body.user.id)]).toEqual([
      'Maple',
      undefined,
      ['Maple'],
    ]);
    for (const username of ['Maple', 'MAPLE', 'Ｍａｐｌｅ']) {
      const { cookie } = await site.post('sign-in/username', { username, password: PASSWORD });
      expect((await site.post('update-user', { name: username }, { cookie })).status).toBe(200);
    }
    const wrong = await site.post('sign-in/username', { username: 'maple', password: 'another password' });
    expect(wrong).toMatchObject({ status: 401, body: { code: 'INVALID_USERNAME_OR_PASSWORD' } });
    for (const username of ['nobody', '', '..', 'a\0'])
      expect(await site.post('sign-in/username', { username, password: PASSWORD })).toEqual(wrong);
  });

  test.each([
    ['admin', 422],
    ['MAPLE', 422],
    [['admin'], 400],
    [{}, 400],
    [7, 400],
    ['', 422],
  ])('the name %j reaches no account', async (username, status) => {
    const [boss, email] = [await member('admin'), `${newName()}@example.com`];
    const answers = [
      await site.signUp(email, username),
      await site.post(
        'admin/create-user',
        { email, name: 'Ann', password: PASSWORD, data: { username } },
        boss.headers,
      ),
      await site.post('update-user', { username }, boss.headers),
      await site.post('admin/update-user', { userId: boss.id, data: { username } }, boss.headers),
    ];
    expect(answers.map((answer) => answer.status)).toEqual([status, status, status, status]);
    expect([await userWith(email), (await userWith(boss.email)).username]).toEqual([undefined, boss.name]);
  });

  test('availability is the policy and the registry, in the language of the request', async () => {
    const { name, headers } = await member();
    const ask = async (username: string, more = {}) =>
      (await site.post('is-username-available', { username }, more)).body;
    expect(await ask('admin')).toMatchObject({ available: false, reason: 'reserved' });
    expect(await ask(name, { 'accept-language': 'zh' })).toEqual({
      available: false,
      reason: 'taken',
      message: '用户名已被占用',
    });
    expect([await ask(name, headers), await ask(newName())]).toEqual([
      { available: true },
      { available: true },
    ]);
  });

  test('a signup without a name answers with the one that was made, and saving that again needs no dibs', async () => {
    const { body, cookie } = await site.signUp('ann@example.com');
    expect(body.user.username).toBe('ann_lee');
    Object.assign(site.trouble, { steps: 0, only: /^dibs/, fault: { step: 1, side: 'before', lasts: true } });
    expect((await site.post('update-user', { username: 'ann_lee' }, { cookie })).status).toBe(200);
    expect((await site.post('sign-in/username', { username: 'ann_lee', password: PASSWORD })).status).toBe(
      200,
    );
    expect(await site.post('update-user', { username: 'annie' }, { cookie })).toMatchObject({
      status: 503,
      body: { code: 'unavailable' },
    });
  });

  test('a person who comes through a provider gets a name, and keeps it', async () => {
    const profile = { email: 'jose@globex.example', name: 'José Álvarez' };
    expect((await site.signInWith(profile)).body.user.username).toBe('josé_álvarez');
    expect((await site.signInWith({ ...profile, name: 'Pepe' })).body.user.username).toBe('josé_álvarez');
    expect(
      (await site.signInWith({ email: 'm@globex.example', name: 'M', username: 'maple' })).body.user.username,
    ).toMatch(/^maple\d+$/);
  });

  test('a person renames, goes back and meets the limit; an admin renames that person, not themselves', async () => {
    const [ann, bob, boss, name] = [await member(), await member(), await member('admin'), newName()];
    for (const [username, status] of [
      [name, 200],
      [ann.name, 200],
      [ann.name.toUpperCase(), 200],
      [newName(), 429],
    ] as const)
      expect((await site.post('update-user', { username }, ann.headers)).status).toBe(status);
    expect([(await userWith(ann.email)).username, await namesOf(ann.id)]).toEqual([
      ann.name.toUpperCase(),
      [ann.name.toUpperCase()],
    ]);

    const data = { username: `${name}b`, usernameToken: null };
    expect((await site.post('admin/update-user', { userId: bob.id, data }, boss.headers)).status).toBe(200);
    expect([await namesOf(bob.id), await namesOf(boss.id)]).toEqual([[data.username], [boss.name]]);
  });

  test('a failed insert frees its name at once, and a failed confirmation keeps it from a stranger', async () => {
    const [name, email] = [newName(), `${newName()}@example.com`];
    Object.assign(site.trouble, { steps: 0, only: /insert into "user"/, fault: { step: 1, side: 'before' } });
    expect((await site.signUp(email, name)).status).toBe(422);
    expect((await dibs.client.check(name)).available).toBe(true);

    Object.assign(site.trouble, { steps: 0, only: /dibs setUsername/ });
    const { body } = await site.signUp(email, name);
    await dibs.advanceClock(3 * 86_400_000);
    expect((await site.signUp(`${newName()}@example.com`, name)).body.code).toBe('taken');
    expect(await namesOf(body.user.id)).toEqual([name]);
  });

  type Person = Awaited<ReturnType<typeof member>>;
  const FLOWS: Record<string, (wanted: string, ann: Person, boss: Person) => Promise<{ status: number }>> = {
    signup: (wanted) => site.signUp(`${wanted}@example.com`, wanted),
    'signup through a provider': (wanted) =>
      site.signInWith({ email: `${wanted}@example.com`, name: wanted }),
    rename: (username, ann) => site.post('update-user', { username }, ann.headers),
    "an admin's rename": (username, ann, boss) =>
      site.post('admin/update-user', { userId: ann.id, data: { username } }, boss.headers),
    deletion: (_, ann) => site.post('delete-user', { password: PASSWORD }, ann.headers),
  };

  test.each(Object.keys(FLOWS))(
    'after a failure on either side of any step of %s, the two agree again',
    async (flow) => {
      const boss = await member('admin');
      for (const [side, lasts] of [
        ['before', false],
        ['after', false],
        ['after', true],
      ] as const) {
        for (let step = 1; step === 1 || site.trouble.steps >= step - 1; step++) {
          const [ann, wanted, at] = [await member(), newName(), { step, side, lasts }];
          Object.assign(site.trouble, { steps: 0, fault: at });
          const { status } = await FLOWS[flow]!(wanted, ann, boss);
          site.trouble.fault = undefined;
          if (lasts) await site.restart();
          await site.sync();

          const [before, created] = [await userWith(ann.email), await userWith(`${wanted}@example.com`)];
          expect([at, await namesOf(ann.id)]).toEqual([at, before ? [before.username] : []]);
          expect([
            at,
            (await dibs.client.resolve({ usernames: [wanted] })).usernames[0]!.record?.ownerId,
          ]).toEqual([at, [before, created].find((user) => user?.username === wanted)?.id]);
          if (created) expect([at, created.username, created.usernameToken]).toEqual([at, wanted, null]);
          const isDone = flow === 'deletion' ? !before : Boolean(created) || before.username === wanted;
          // What was answered has happened, and what has not happened can be tried again.
          if (!isDone)
            expect([at, status === 200, (await FLOWS[flow]!(wanted, ann, boss)).status]).toEqual([
              at,
              false,
              200,
            ]);
        }
      }
    },
  );

  test('by itself it finishes what is left, and follows the support desk, also with ids that the database makes', async () => {
    const other = await otherSite({ generateId: 'serial', syncEveryMs: 50, onDelete: 'free' });
    const [a, b, staff] = [newName(), newName(), { actor: 'desk', reason: 'ticket' }];
    const stored = async () =>
      (await other.sql('SELECT username FROM "user" WHERE "usernameToken" IS NULL')).map(
        ({ username }) => username,
      );
    Object.assign(other.trouble, { only: /dibs setUsername/, fault: { step: 1, side: 'before' } });
    const { cookie } = await other.signUp('one@example.com', a);
    await eventually(async () => expect([await stored(), await namesOf('1')]).toEqual([[a], [a]]));
    await dibs.client.support('rename', a, { ...staff, ownerId: '1', to: b });
    await eventually(async () => expect(await stored()).toEqual([b]));
    await dibs.client.support('transfer', b, { ...staff, to: 'somebody else' });
    await eventually(async () => expect(await stored()).toEqual([null]));

    await other.post('update-user', { username: `${a}c` }, { cookie });
    await other.post('delete-user', { password: PASSWORD }, { cookie });
    expect((await dibs.client.check(`${a}c`)).available).toBe(true);
  });
});
