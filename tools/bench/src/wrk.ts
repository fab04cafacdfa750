import { randomUUID } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '@dibs/stack';
import { execa } from 'execa';
import type { Lab } from './lab';

export const CONNECTIONS = 64;

export function queries(path: string, names: readonly string[]): string[] {
  return names.map((name) => `${path}?username=${encodeURIComponent(name)}`);
}

interface Options {
  readonly connections?: number;
  readonly seconds?: number;
  /** The default is the service key. */
  readonly headers?: readonly string[];
}

/** Sends these requests in a circle. */
export async function wrkSummary(
  lab: Lab,
  url: string,
  requests: readonly string[],
  {
    connections = CONNECTIONS,
    seconds = lab.seconds,
    headers = [`Authorization: Bearer ${lab.setting('DIBS_SERVICE_KEY')}`],
  }: Options = {},
): Promise<Record<'requests' | 'microseconds' | 'failed', number>> {
  const file = join(lab.folder.path, randomUUID());
  writeFileSync(file, requests.join('\n'));
  const options = [
    '-t1',
    `-c${connections}`,
    `-d${seconds}s`,
    '--timeout=10s',
    '-s',
    join(ROOT, 'tools/bench/load.lua'),
  ];
  const { stdout } = await execa(
    'wrk',
    [...options, ...headers.flatMap((one) => ['-H', one]), url, '--', file],
    { lines: true },
  );
  rmSync(file);
  return JSON.parse(stdout.at(-1) ?? '') as Record<'requests' | 'microseconds' | 'failed', number>;
}

/** Returns the rate. One failure fails the benchmark. */
export async function wrk(
  lab: Lab,
  url: string,
  requests: readonly string[],
  options?: Options,
): Promise<number> {
  const { requests: sent, microseconds, failed } = await wrkSummary(lab, url, requests, options);
  if (failed > 0) throw new Error(`${failed} of ${sent} requests to ${url} failed`);
  return (sent / microseconds) * 1e6;
}
