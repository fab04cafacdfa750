import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Runtime } from '@dibs/runtime';
import { CLI } from '@dibs/stack';
import { execa } from 'execa';
import { eventually } from './cluster';

type Environment = Record<string, string | undefined>;

/** Runs the built CLI to its end. */
export function dibs(
  args: string[],
  env: Environment = {},
  timeout = 100_000,
): Promise<{ stdout: string; stderr: string; exitCode?: number }> {
  return execa(process.execPath, [CLI, ...args], { env, reject: false, timeout });
}

export interface Running {
  readonly pid: number;
  readonly ended: Promise<unknown>;
  output(): string;
  /** Returns the exit code. */
  stop(signal?: NodeJS.Signals): Promise<number | undefined>;
}

export function launch(
  script: string,
  args: string[],
  env: Environment = {},
  node = process.execPath,
): Running {
  const child = execa(node, [script, ...args], { env, reject: false, all: true, buffer: false });
  let output = '';
  child.all.setEncoding('utf8').on('data', (text: string) => (output += text));
  return {
    pid: child.pid ?? 0,
    ended: child.then(() => undefined),
    output: () => output,
    async stop(signal = 'SIGTERM') {
      if (child.pid && child.exitCode === null && child.signalCode === null) process.kill(child.pid, signal);
      return (await child).exitCode;
    },
  };
}

/** Runs `dibs start` or `dibs serve` on a free port, and waits until it is ready. */
export function service(
  args: string[],
  env: Environment = {},
  node?: string,
): Promise<Running & { url: string }> {
  return untilReady(launch(CLI, args, { DIBS_PORT: '0', ...env }, node));
}

export function untilReady(running: Running, limitMs?: number): Promise<Running & { url: string }> {
  return eventually(async () => {
    const url = /"url":"([^"]+)"/.exec(running.output())?.[1];
    if (!url || !(await fetch(`${url}/readyz`)).ok) throw new Error(`it is not ready:\n${running.output()}`);
    return { ...running, url };
  }, limitMs).catch(async (error: unknown) => {
    await running.stop('SIGKILL');
    throw error;
  });
}

export function temporaryFolder(): { path: string; remove: () => void } {
  const path = mkdtempSync(join(tmpdir(), 'dibs-'));
  return { path, remove: () => rmSync(path, { recursive: true, force: true }) };
}

/** Runs a program in an empty folder, until the runtime stops. */
export function startServer(runtime: Runtime, program: string, args: string[], env: Environment = {}): void {
  const folder = temporaryFolder();
  const child = execa(program, args, { cwd: folder.path, env, reject: false, stdio: 'ignore' });
  runtime.onStop(async () => {
    if (child.pid && child.exitCode === null) process.kill(child.pid, 'SIGKILL');
    await child;
    folder.remove();
  });
}
