import { userInfo } from 'node:os';
import { join } from 'node:path';
import type { Runtime } from '@dibs/runtime';
import { installedProgram, ROOT } from '@dibs/stack';
import { execa } from 'execa';
import { createConnection } from 'mysql2/promise';
import { eventually } from './cluster';
import { launch, type Running, temporaryFolder } from './processes';

/** Makes a MySQL server that lasts until the runtime stops. The function starts it, or starts it again, and gives root's URL. */
export async function mysqlServer(
  runtime: Runtime,
): Promise<(options: readonly string[]) => Promise<string>> {
  const mysqld = await installedProgram('mysqld');
  const folder = temporaryFolder();
  let running: Running | undefined;
  runtime.onStop(() => Promise.resolve(running?.stop('SIGKILL')).then(folder.remove));

  const socket = join(folder.path, 'mysql.sock');
  const defaults = `--defaults-file=${join(ROOT, 'deploy/mysql/shard.cnf')}`;
  const common = [
    `--user=${userInfo().username}`,
    `--datadir=${folder.path}`,
    '--innodb-redo-log-capacity=8M',
  ];
  await execa(mysqld, [defaults, ...common, '--initialize-insecure', '--skip-log-bin']);

  return async (options) => {
    await running?.stop();
    running = launch(
      defaults,
      [...common, `--socket=${socket}`, '--skip-networking', ...options],
      {},
      mysqld,
    );
    const url = `mysql://root@localhost?socketPath=${socket}`;
    await eventually(async () => (await createConnection(url)).end());
    return url;
  };
}
