// The package's `dibs/testing`. The registry has a thread of its own, which a test runner's module loader, fake timers
// and mocks do not reach.
import { randomUUID } from 'node:crypto';
import { Worker } from 'node:worker_threads';
import { SETTINGS } from '@dibs/settings';
import { createBirpc } from 'birpc';
import { DibsAdmin } from 'dibs';
import type { ThreadCalls } from './testing-thread';

export interface TestDibs {
  readonly url: string;
  readonly serviceKey: string;
  readonly adminKey: string;
  /** It has the admin key, so it can also add rules and act for support. */
  readonly client: DibsAdmin;
  /** Puts the registry's clock forward, so that reservations and holds end. */
  readonly advanceClock: (ms: number) => Promise<void>;
  readonly stop: () => Promise<void>;
}

/** An empty registry in this process's memory, on a free port of 127.0.0.1. It reads `settings`, and not the environment. */
export async function startDibs(
  settings: Readonly<Record<`DIBS_${string}`, string>> = {},
): Promise<TestDibs> {
  const unknown = Object.keys(settings).find((name) => !(name in SETTINGS));
  if (unknown) throw new Error(`${unknown} is not a setting of dibs`);
  const keys = { DIBS_SERVICE_KEY: randomUUID(), DIBS_ADMIN_KEY: randomUUID() };
  const env = { DIBS_PORT: '0', DIBS_LOG_LEVEL: 'error', ...keys, ...settings };
  const worker = new Worker(new URL('testing-thread.js', import.meta.url), { env, execArgv: [] });
  const thread = createBirpc<ThreadCalls>(
    {},
    { post: (message) => worker.postMessage(message), on: (receive) => worker.on('message', receive) },
  );
  worker.on('error', (error: Error) => thread.$close(error));

  let stopping: Promise<void> | undefined;
  const stop = (): Promise<void> => (stopping ??= thread.stop().finally(() => worker.terminate()));
  const url = await thread.start().catch(async (error: unknown) => {
    await worker.terminate();
    throw error;
  });
  async function advanceClock(ms: number): Promise<void> {
    if (!(ms >= 0 && Number.isSafeInteger(Math.ceil(ms) * 1000)))
      throw new RangeError('the clock can only be put forward, by milliseconds');
    if (stopping) throw new Error('this registry has been stopped');
    await thread.advanceClock(ms);
  }
  const [serviceKey, adminKey] = [env.DIBS_SERVICE_KEY, env.DIBS_ADMIN_KEY];
  return { url, serviceKey, adminKey, client: new DibsAdmin(url, adminKey), advanceClock, stop };
}
