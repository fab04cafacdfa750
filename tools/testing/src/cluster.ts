import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { untilHealthy } from '@dibs/stack';
import { BUDGETS, createDatabase, type Database, MysqlDatabase } from '@dibs/store';
import { type Backend, BACKENDS } from './backends';

/** A setting of the cluster that `npm test` started. */
export function setting(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set: run this test through "npm test"`);
  return value;
}

function backend(): Backend {
  const chosen = BACKENDS.get(setting('DIBS_TEST_BACKEND'));
  if (!chosen) throw new Error('DIBS_TEST_BACKEND is neither compose nor local');
  return chosen;
}

export const act: Backend['act'] = (action, part) => backend().act(action, part);
export const administer: Backend['administer'] = (sql) => backend().administer(sql);

export function healthy(): Promise<void> {
  return untilHealthy(process.env);
}

/** Runs `work` while a part is dead or frozen, and then waits for the cluster to heal. */
export async function during<T>(fault: 'kill' | 'pause', part: string, work: () => Promise<T>): Promise<T> {
  await act(fault, part);
  try {
    return await work();
  } finally {
    await act(fault === 'kill' ? 'start' : 'resume', part);
    await healthy();
  }
}

/** A database on each of the cluster's MySQL servers that nothing has used. */
export function unusedShardUrls(): string[] {
  const database = `dibs_${randomUUID().slice(0, 8)}`;
  return setting('DIBS_SHARD_URLS')
    .split(',')
    .map((url) => url.replace('/dibs?', `/${database}?`));
}

/** The same, made and connected, with time to spare for a slow machine. */
export async function emptyShards(): Promise<Database[]> {
  const urls = unusedShardUrls();
  for (const url of urls) await createDatabase(url);
  return urls.map((url) => new MysqlDatabase(url, { ...BUDGETS.writes, timeoutMs: 30_000 }));
}

/** Repeats `assertion` until it stops throwing. The limit only ends a test that has failed. */
export async function eventually<T>(assertion: () => T | Promise<T>, limitMs = 90_000): Promise<T> {
  const deadline = performance.now() + limitMs;
  for (;;) {
    try {
      return await assertion();
    } catch (error) {
      if (performance.now() > deadline) throw error;
      await sleep(100);
    }
  }
}
