import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { dibs, eventually, service, setting } from '@dibs/testing';
import { Pool } from 'undici';
import { parse } from 'yaml';
import { z } from 'zod';
import { solve } from '../../apps/console/src/field/challenge';
import { api, newName, tally } from './api';
import { admin, expectMessages, gateway, post, register, registerNew, release, rename } from './cluster';

test('the status lists a contested name, and explain shows each layer', async () => {
  const [{ username }] = await registerNew(1);
  await Promise.all(Array.from({ length: 300 }, (_, n) => register(username, `rival${n}`)));
  await eventually(async () =>
    expect((await dibs(['status'])).stdout).toContain(`contested: ${username}, 300 rivals`),
  );
  expect((await dibs(['explain', username])).stdout).toMatch(
    /policy +allowed\nfilter +cannot rule it out\n.*\nredis +occupied\nshard +active\n.* register: active/,
  );
});

test('every metric that an alert or the dashboard uses is exposed', async () => {
  const port = Number(new URL(setting('DIBS_CHECK_URL')).port);
  await registerNew(1);
  const used = ['prometheus/alerts.yml', 'grafana/dashboard.json'].flatMap((file) =>
    readFileSync(`deploy/${file}`, 'utf8').match(/dibs_\w+/g)!,
  );
  await eventually(async () => {
    const exposed = (
      await Promise.all(
        [0, 1, 2, 3].map(async (n) => (await fetch(`http://127.0.0.1:${port + n}/metrics`)).text()),
      )
    ).join();
    expect(used.filter((name) => !new RegExp(`^${name}(\\{.*\\})? \\d`, 'm').test(exposed))).toEqual([]);
  });
});

test('the events of every topic are as the AsyncAPI description says', async () => {
  const { channels, components } = parse(readFileSync('docs/asyncapi.yaml', 'utf8'));
  const schema = z.fromJSONSchema(components.messages.event.payload);
  const [name, owner] = [newName(), newName()];
  await register(`${name}a`, owner);
  await rename(`${name}a`, name, owner);
  await release(name, owner);
  await admin('POST', `/usernames/${name}/transfer`, { to: owner, actor: 'a', reason: 'r' });
  await post(`/owners/${owner}/erase`);
  await Promise.all(
    Object.values<any>(channels).map(({ address }) =>
      expectMessages(address, (messages) => {
        expect(messages.length).toBeGreaterThan(0);
        for (const { value } of messages) schema.parse(JSON.parse(value));
      }),
    ),
  );
});

test("one caller's checks add up across nodes, and a solution is spent on all of them", async () => {
  const nodes = await Promise.all(
    [1, 2].map(() => service(['serve', 'check-api'], { DIBS_CHALLENGE_AFTER: '10' })),
  );
  const client = newName();
  const ask = (node: number, headers = {}) =>
    api(() => ({ ...gateway(), url: nodes[node]!.url })).call('GET', '/v1/check?username=birch', {
      headers: { 'dibs-client': client, ...headers },
    });
  const exhaust = (node: number) =>
    eventually(async () => (({ status, body }) => (expect(status).toBe(429), body))(await ask(node)), 20_000);
  try {
    for (let count = 0; count < 10; count++) expect((await ask(0)).status).toBe(200);
    await sleep(1000);
    await ask(1);
    await sleep(1000);
    const { body } = await ask(1);
    expect(body.code).toBe('challenge_required');

    const solution = { 'dibs-solution': await solve(body.challenge, new AbortController().signal) };
    expect((await ask(1, solution)).status).toBe(200);
    await Promise.all(Array.from({ length: 70 }, () => ask(0)));
    await exhaust(0);
    expect((await ask(0, solution)).body.code).toBe('challenge_required');
  } finally {
    await Promise.all(nodes.map((node) => node.stop('SIGKILL')));
  }
});

test('a service that is told to stop fails no request', async () => {
  const node = await service(['serve', 'register-api']);
  const pool = new Pool(node.url);
  const outcomes: unknown[] = [];
  const headers = {
    authorization: `Bearer ${setting('DIBS_SERVICE_KEY')}`,
    'content-type': 'application/json',
  };
  const writers = Array.from({ length: 8 }, async () => {
    for (let outcome: unknown = 201; outcome === 201; outcomes.push(outcome)) {
      const body = JSON.stringify({ username: newName(), ownerId: 'ann' });
      outcome = await pool.request({ method: 'POST', path: '/v1/usernames', headers, body }).then(
        ({ statusCode, body }) => body.dump().then(() => statusCode),
        ({ code }) => code,
      );
    }
  });
  await eventually(() => expect(outcomes.length).toBeGreaterThan(50));
  expect(await node.stop()).toBe(0);
  await Promise.all(writers);
  // A refused connection carried no request, and a gateway tries the next node.
  expect(tally(outcomes)).toEqual({ 201: outcomes.length - 8, ECONNREFUSED: 8 });
});

test('a service whose settings differ from the rest is named in the status', async () => {
  const node = await service(['serve', 'check-api'], { DIBS_NAME_MAX_LENGTH: '25' });
  const differing = async () =>
    (await dibs(['status'])).stdout.split('\n').filter((line) => line.includes('settings differ'));
  await eventually(async () =>
    expect(await differing()).toEqual([
      expect.stringMatching(new RegExp(`DIBS_NAME_MAX_LENGTH is .*25 on check-api \\S+:${node.pid}`)),
    ]),
  ).finally(() => node.stop());
  await eventually(async () => expect(await differing()).toEqual([]));
});
