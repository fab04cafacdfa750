// Each call by itself, as one backend or one operator makes it.
import { randomInt, randomUUID } from 'node:crypto';
import { DibsAdmin } from '@dibs/client';
import { BATCH_MAX } from '@dibs/contract';
import { CLI, program } from '@dibs/stack';
import { execa } from 'execa';
import type { Lab } from './lab';
import { spreadOf } from './rounds';
import { importRows, storedName, storeRows } from './rows';

/** In an order in which each can follow the one before, on a new name and owner. */
function callsOn(lab: Lab, url: string, rows: number): Record<string, () => Promise<unknown>> {
  const client = new DibsAdmin(url, lab.setting('DIBS_ADMIN_KEY'));
  const env = { ...lab.stack.environment, DIBS_URL: url };
  const dibs = (...args: string[]): Promise<unknown> => execa(program('node'), [CLI, ...args], { env });
  const [name, owner, token] = [`u${randomInt(1e9)}`, randomUUID(), randomUUID()];
  const sample = Array.from({ length: BATCH_MAX }, () => randomInt(rows));
  const staff = { actor: 'bench', reason: 'timing' };
  const rule = { kind: 'reserved', pattern: `${name}_rule` } as const;
  return {
    check: () => client.check(name),
    register: () => client.register(name, owner),
    checkAsOwner: () => client.check(name, { ownerId: owner }),
    lookUp: () => client.lookUp(name),
    namesOf: () => client.namesOf(owner),
    reserve: () => client.reserve(`${name}_a`, token),
    confirm: () => client.confirm(`${name}_a`, token, owner),
    rename: () => client.rename(name, `${name}_b`, owner),
    release: () => client.release(`${name}_a`, owner),
    lock: () => client.support('lock', `${name}_b`, staff),
    unlock: () => client.support('unlock', `${name}_b`, staff),
    transfer: () => client.support('transfer', `${name}_b`, { ...staff, to: `${owner}-2` }),
    grant: () => client.grant(`${name}_d`, { ...staff, ownerId: owner }),
    generateUsername: () => client.generateUsername(`${owner}-3`, ['José Álvarez'], { ascii: true }),
    'setUsername, renaming': () => client.setUsername(`${owner}-3`, `${name}_e`),
    'setUsername, repeated': () => client.setUsername(`${owner}-3`, `${name}_e`),
    'setUsername, first': () => client.setUsername(`${owner}-4`, `${name}_f`),
    'resolve 1,000 names': () => client.resolve({ usernames: sample.map(storedName) }),
    'resolve 1,000 owners': () => client.resolve({ ownerIds: sample.map(String) }),
    events: () => client.events(),
    history: () => client.history(name),
    explain: () => client.explain(name),
    'dibs check': () => dibs('check', `${name}_c`),
    'dibs register': () => dibs('register', `${name}_c`, '--owner', owner),
    'dibs explain': () => dibs('explain', name),
    'dibs status': () => dibs('status'),
    erase: () => client.erase(owner),
    addRule: () => client.addRule(rule),
    previewRule: () => client.previewRule(rule, {}),
    removeRule: () => client.removeRule(rule),
    exportPage: () => client.exportPage('names'),
    status: () => client.status(),
  };
}

async function medianMs(lab: Lab, url: string, rows: number): Promise<Record<string, number>> {
  const times: Record<string, number[]> = {};
  for (let round = 0; round <= lab.rounds; round++) {
    for (const [name, call] of Object.entries(callsOn(lab, url, rows))) {
      const began = performance.now();
      await call();
      (times[name] ??= []).push(performance.now() - began);
    }
  }
  return Object.fromEntries(Object.entries(times).map(([name, all]) => [name, spreadOf(all).median]));
}

/** The embedded registry gets a tenth of the rows, since it is filled through its API. */
export async function calls(lab: Lab, rows: number): Promise<object> {
  await storeRows(lab, rows);
  const { url } = await lab.embedded({});
  await importRows(lab, url, Math.ceil(rows / 10));
  return {
    rows,
    gatewayMs: await medianMs(lab, lab.setting('DIBS_URL'), rows),
    embeddedMs: await medianMs(lab, url, Math.ceil(rows / 10)),
  };
}
