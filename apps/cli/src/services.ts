import { createLog, Runtime } from '@dibs/runtime';
import { readSetting } from '@dibs/settings';
import { collectDefaultMetrics } from 'prom-client';
import { APPS } from './apps';

const STOP_MAX_MS = 15_000;

export function serve(name: keyof typeof APPS, options: { workers?: number }): Promise<void> {
  if (options.workers && name !== 'check-api') throw new Error('--workers is for check-api');
  return runUntilSignal(name, async (runtime) => (await APPS[name]()).serve(runtime, options));
}

export function start(options: { data: string; port?: string }): Promise<void> {
  return runUntilSignal('dibs', async (runtime) => (await import('@dibs/embedded')).serve(runtime, options));
}

async function runUntilSignal(name: string, begin: (runtime: Runtime) => Promise<unknown>): Promise<void> {
  const runtime = new Runtime(createLog(name, readSetting('DIBS_LOG_LEVEL')));
  let signalled: Promise<'stopping'> | undefined;
  try {
    for (;;) {
      const restarted = new Promise<'restarting'>(
        (resolve) => (runtime.restart = () => resolve('restarting')),
      );
      collectDefaultMetrics({ register: runtime.metrics });
      await begin(runtime);
      signalled ??= new Promise((resolve) =>
        ['SIGTERM', 'SIGINT'].map((signal) => process.on(signal, () => resolve('stopping'))),
      );
      const next = await Promise.race([signalled, restarted]);
      runtime.log.info(next);
      if (next === 'stopping') break;
      await runtime.stop();
      runtime.metrics.clear();
    }
  } finally {
    setTimeout(() => process.exit(1), STOP_MAX_MS).unref();
    await runtime.stop();
    // A connection to a dead server, or a job that was cut off, must not keep the process alive.
    setTimeout(() => process.exit(), 100).unref();
  }
}
