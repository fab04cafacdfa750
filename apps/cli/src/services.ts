import { createLog, Runtime } from '@dibs/runtime';
import { rawSetting, readSetting } from '@dibs/settings';
import { collectDefaultMetrics } from 'prom-client';
import { APPS } from './apps';

const STOP_MAX_MS = 15_000;

export function serve(name: keyof typeof APPS, options: { workers?: number }): Promise<void> {
  if (options.workers && name !== 'check-api') throw new Error('--workers is for check-api');
  return runUntilSignal(name, async (runtime) => (await APPS[name]()).serve(runtime, options));
}

/** A person at a terminal gets a few plain lines, and of the log only what goes wrong. */
export function start(options: { data: string; port?: string }): Promise<void> {
  const isForPerson = process.stdout.isTTY;
  const level = isForPerson && !rawSetting('DIBS_LOG_LEVEL') ? 'warn' : undefined;
  return runUntilSignal(
    'dibs',
    async (runtime) => {
      const { url, keyFile } = await (await import('@dibs/embedded')).serve(runtime, options);
      if (isForPerson) console.log(welcome(url, keyFile));
    },
    level,
  );
}

function welcome(url: string, keyFile: string | undefined): string {
  return `dibs is running at ${url}

  Signup demo  ${url}/
  Console      ${url}/console, which asks for DIBS_ADMIN_KEY
  Keys         ${keyFile ? `in ${keyFile}. To load them into a shell:  . ${shellWord(keyFile)}` : 'DIBS_SERVICE_KEY and DIBS_ADMIN_KEY, from your environment'}

Press Ctrl+C to stop.`;
}

function shellWord(path: string): string {
  return /^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
}

async function runUntilSignal(
  name: string,
  begin: (runtime: Runtime) => Promise<unknown>,
  level: string = readSetting('DIBS_LOG_LEVEL'),
): Promise<void> {
  const runtime = new Runtime(createLog(name, level));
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
