import { DibsAdmin } from '@dibs/client';
import { describeCall, KEY_ROLES, type Route, ROUTES } from '@dibs/contract';
import { dibs } from '@dibs/testing';
import { api, cliEnvironment, newName, newNames, problem, type Target } from './api';

/** The least that each call needs, said apart from the contract so that a slip in either shows. */
function rolesFor(route: Route) {
  if (/^GET \/v1\/(check|policy)$/.test(route)) return ['anyone', ...KEY_ROLES];
  if (/^POST \/v1\/(check|resolve)$|^GET \/v1\/(usernames|owners)\//.test(route)) return KEY_ROLES;
  if (/erase$/.test(route)) return ['service', 'support', 'admin'];
  if (!route.includes('/admin/')) return ['service', 'admin'];
  if (/^GET .*\/(status|snapshots|migration|explain|history|rules|lists|audit|me)\b|preview$/.test(route))
    return ['viewer', 'support', 'admin'];
  return route.includes('/admin/usernames/') ? ['support', 'admin'] : ['admin'];
}

/** Named keys and the audit log, embedded and on a cluster. */
export function staffContract(target: () => Target) {
  const { call, admin, register } = api(target);
  const clientWith = (key = target().adminKey) => new DibsAdmin(target().url, key);

  test('every route admits its roles, and no other', async () => {
    const made = await Promise.all(KEY_ROLES.map((role) => clientWith().addKey(newName(), role)));
    for (const route of ROUTES) {
      const { method, path } = describeCall(route);
      // No call takes this body, so those that are admitted change nothing.
      const body = method === 'GET' ? undefined : { nonsense: true };
      const admitted = [];
      for (const { role, key } of [{ role: 'anyone', key: null }, ...made]) {
        const { status } = await call(method, path.replace(/\{\w+\}/g, 'x'), { key, body });
        if (status !== (key ? 403 : 401)) admitted.push(role);
      }
      expect([route, admitted]).toEqual([route, rolesFor(route)]);
    }
  });

  test('a named key is shown once, is its own actor, and ends on every node when it is revoked', async () => {
    const [name, username] = newNames(2) as [string, string];
    const cli = (key: string, ...args: string[]) =>
      dibs(args, { ...cliEnvironment(target()), DIBS_ADMIN_KEY: key });
    const { key, ...rest } = JSON.parse(
      (await cli(target().adminKey, 'key', 'add', name, '--role', 'support', '--json')).stdout,
    );
    expect(rest).toEqual({ name, role: 'support' });
    expect(await admin('POST', '/keys', { name, role: 'admin' })).toMatchObject(problem(409, 'key_exists'));
    expect(
      JSON.stringify([(await admin('GET', '/keys')).body, (await admin('GET', '/export')).body]),
    ).not.toContain(key);

    await register(username, 'ann');
    await cli(key, 'support', 'lock', username, '--actor', 'somebody else', '--reason', 'ticket 7');
    expect((await clientWith(key).history(username)).history[0]).toMatchObject({
      action: 'lock',
      actor: name,
    });
    expect(await admin('POST', `/usernames/${username}/unlock`, { reason: 'why' })).toMatchObject(
      problem(400, 'bad_request'),
    );

    await clientWith().revokeKey(name);
    for (const path of ['/v1/check?username=maple', '/v1/admin/status'])
      expect(await call('GET', path, { key })).toMatchObject(problem(401, 'unauthorized'));
  });

  test('the audit log has each act once, none that was refused, and nothing of a person who is erased', async () => {
    const [actor, a, b, ann, bob] = newNames(5) as [string, string, string, string, string];
    const { key } = await clientWith().addKey(actor, 'admin');
    const desk = clientWith(key);
    await register(a, ann);
    const body = { ownerId: ann, to: b, reason: `${a} asked` };
    const rename = () =>
      call('POST', `/v1/admin/usernames/${a}/rename`, { key, body, headers: { 'idempotency-key': actor } });
    expect([(await rename()).status, (await rename()).status]).toEqual([200, 200]);
    await desk.support('lock', b, { reason: 'dispute' });
    await expect(desk.support('release', b, { reason: 'refused' })).rejects.toMatchObject({ code: 'locked' });
    await expect(desk.erase(ann, { reason: 'refused' })).rejects.toMatchObject({ code: 'locked' });
    await desk.support('transfer', b, { to: bob, reason: 'dispute' });
    await desk.addRule({ kind: 'reserved', pattern: actor });
    await desk.removeRule({ kind: 'reserved', pattern: actor }, 'a slip');
    await desk.exportHead();
    await desk.exportPage('names');
    await desk.beginVerification({ source: 'a file', repair: true });
    for (const username of newNames(2)) await desk.importAccounts([{ username, ownerId: username }]);

    const { entries } = await desk.audit({ actor });
    expect(entries.map(({ action }) => action)).toEqual([
      'import',
      'repair',
      'export',
      'rule.remove',
      'rule.add',
      'transfer',
      'lock',
      'rename',
    ]);
    expect(entries.slice(-3)).toMatchObject([
      { username: b, formerOwnerId: ann, ownerId: bob },
      { username: b, ownerId: ann },
      { actor, key: actor, outcome: 'done', username: a, to: b, ownerId: ann, reason: body.reason },
    ]);
    expect((await desk.audit({ actor, since: entries[0]!.at })).entries).toEqual(
      entries.filter(({ at }) => at >= entries[0]!.at),
    );

    await desk.erase(ann, { reason: 'ticket 9' });
    const after = (await desk.audit({ actor })).entries;
    expect(after.map(({ id }) => id).slice(1)).toEqual(entries.map(({ id }) => id));
    expect(after[0]).toMatchObject({ action: 'erase', reason: 'ticket 9' });
    await desk.support('release', a, { reason: 'ticket 10', hold: false });
    expect(JSON.stringify(await desk.audit({ actor }))).not.toMatch(new RegExp([a, b, ann].join('|')));
  });

  test('an erasure takes the owner and the note off their rule, which goes on holding', async () => {
    const [pattern, ownerId] = [`brand${newName().replace(/[^a-z]/g, '')}`, newName()];
    await clientWith().addRule({ kind: 'protected', pattern, ownerId }, 'for Ann');
    await clientWith().erase(ownerId);
    expect((await clientWith().rules()).filter((rule) => rule.pattern === pattern)).toEqual([
      { kind: 'protected', pattern, addedAt: expect.any(String) },
    ]);
  });

  test('two keys cannot have names that look alike', async () => {
    const name = `kim${newName()}`;
    await clientWith().addKey(name, 'viewer');
    for (const twin of [name.toUpperCase(), name.replace('i', 'і')])
      await expect(clientWith().addKey(twin, 'viewer')).rejects.toMatchObject({ code: 'key_exists' });
  });
}
