import { chownSync, existsSync, readdirSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import type { Runtime } from '@dibs/runtime';
import { execa } from 'execa';
import getPort from 'get-port';
import { temporaryFolder } from './processes';

const DEBIANS = '/usr/lib/postgresql';
const NOBODY = 65_534;

export const hasPostgres = existsSync(DEBIANS);

/** Starts a PostgreSQL server that lasts until the runtime stops, and gives its superuser's URL. */
export async function postgresServer(runtime: Runtime): Promise<string> {
  const programs = join(DEBIANS, readdirSync(DEBIANS).sort().at(-1) ?? '', 'bin');
  const { path, remove } = temporaryFolder();
  // It refuses to run as root.
  const user = userInfo().uid === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) chownSync(path, NOBODY, NOBODY);
  const run = (name: string, ...args: string[]): Promise<unknown> =>
    execa(join(programs, name), ['-D', path, ...args], { ...user, cwd: path });

  await run('initdb', '--username=postgres', '--auth=trust', '--encoding=UTF8', '--no-locale', '--no-sync');
  const port = await getPort({ host: '127.0.0.1' });
  await run('pg_ctl', '-l', join(path, 'log'), '-o', `-h 127.0.0.1 -p ${port} -k ${path}`, 'start');
  runtime.onStop(() => run('pg_ctl', '-m', 'immediate', 'stop').then(remove));
  return `postgres://postgres@127.0.0.1:${port}/postgres`;
}
