// The files that 0.1.0 stored, and what a registry that has opened them must answer.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { eventually } from '@dibs/testing';
import { problem } from './api';
import type { Site } from './site';

/** As 0.1.0 had it: one keyed write asks for a reservation this long. */
export const RELEASE_SETTINGS = { DIBS_RESERVATION_TTL_MAX: '9999d' };

export const fixture = (path: string) => `e2e/fixtures/0.1.0/${path}`;
export const unzipped = (path: string) => gunzipSync(readFileSync(fixture(`${path}.gz`)));
export const linesOf = (path: string) => readFileSync(fixture(path), 'utf8').trimEnd().split('\n');
export const recordsOf = (path: string): any[] => linesOf(path).map((line) => JSON.parse(line));

/** An export's lines, without the count and the audit log, to which each export adds. */
export const contentOf = (exported: string) =>
  exported
    .trim()
    .split('\n')
    .filter((line) => !/^\{"(audit|rows)"/.test(line));

export async function expectWhole(site: Site, folder: 'embedded' | 'cluster') {
  const keyed = (path: string, key: string, body?: object) =>
    site.call('POST', `/v1${path}`, { body, key: 'admin-key', headers: { 'idempotency-key': key } });

  for (const { path, key, body, answer } of recordsOf(`${folder}/writes.jsonl`)) {
    const repeat = await keyed(path, key, body);
    const erased = body?.username === 'erased' && { username: null, ownerId: null };
    expect([key, repeat.status, repeat.body]).toEqual(
      answer ? [key, 200, { ...answer, ...erased }] : [key, 204, ''],
    );
  }
  expect(await keyed('/usernames', 'key-1', { username: 'Maple', ownerId: 'eve' })).toMatchObject(
    problem(422, 'idempotency_key_reused'),
  );

  for (const { name, status, record, history } of recordsOf(`${folder}/names.jsonl`)) {
    const found = await site.lookUp(name);
    expect([name, found.status, status === 200 ? found.body : found.body.record]).toEqual([
      name,
      status,
      record,
    ]);
    const versions = (await site.admin('GET', `/usernames/${name}/history`)).body.history;
    // The sweeper has since tidied the name that was freed.
    expect(versions.filter(({ action }: any) => action !== 'expire')).toEqual(history);
  }
  expect((await site.admin('GET', '/rules')).body.rules).toMatchObject([{ pattern: 'acme', note: '品牌' }]);

  await eventually(async () => expect((await site.lookUp('arriving')).status).toBe(200));
  expect(
    await keyed('/usernames/leaving/rename', 'key-pending', { ownerId: 'owner-leaving', to: 'arriving' }),
  ).toMatchObject({ status: 200, body: { username: 'arriving', ownerId: 'owner-leaving' } });
  const confirmation = { username: 'waiting', token: 'a token of sixteen or more', ownerId: 'patient' };
  expect((await site.post('/reservations/confirm', confirmation)).status).toBe(201);
}
