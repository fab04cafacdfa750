import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DibsError } from '@dibs/client';
import { CLI, program } from '@dibs/stack';
import { dibs, launch } from '@dibs/testing';
import { createPool } from 'mysql2/promise';
import pMap from 'p-map';
import { run } from './command';
import type { Lab } from './lab';
import { asRoot } from './rows';

/** docs/migrating.md, step by step: a site with two shards of dirty rows moves in while its users come and go. */
export async function rehearsal(lab: Lab, rows: number): Promise<object> {
  const { client, stack } = lab;
  const urls = lab
    .setting('DIBS_SHARD_URLS')
    .split(',')
    .map((url) => url.replace('/dibs?', '/dibs_legacy?'));
  // In every thousand: a name in other capitals than the row before, three that the policy refuses, and one that is missing.
  const username = `CASE n % 1000 WHEN 1 THEN CONCAT('OLD_', n - 1) WHEN 2 THEN CONCAT('old ', n) WHEN 3 THEN CONCAT('-old', n)
    WHEN 4 THEN CAST(n AS CHAR) WHEN 5 THEN NULL WHEN 6 THEN CONCAT('老用户', n) ELSE CONCAT('old_', n) END`;
  await pMap(urls, (_, shard) =>
    asRoot(
      lab,
      shard,
      'CREATE DATABASE dibs_legacy',
      'CREATE TABLE dibs_legacy.users (user_id BIGINT PRIMARY KEY, username VARCHAR(64), created_at DATETIME)',
      'USE dibs_legacy',
      `SET cte_max_recursion_depth = ${rows}`,
      `INSERT INTO dibs_legacy.users WITH RECURSIVE numbers (n) AS (SELECT ${shard} UNION ALL SELECT n + 2 FROM numbers WHERE n + 2 < ${rows})
      SELECT n, ${username}, '2010-01-01' + INTERVAL n MINUTE FROM numbers`,
    ),
  );
  const pools = urls.map((uri) => createPool({ uri }));
  lab.runtime.onStop(() => Promise.all(pools.map((pool) => pool.end())));

  const mirrored = { signups: 0, renames: 0, deletions: 0 };
  let turn = 0;
  async function useTheSite(): Promise<void> {
    // Each old user once, in no order, and none of the dirty rows.
    const id = (++turn * 7919) % rows;
    const legacy = (sql: string, id: number): unknown => pools[id % 2]?.query(sql);
    if (turn % 3 === 0 || id % 1000 < 10 || turn >= rows) {
      await legacy(`INSERT INTO users VALUES (${rows + turn}, 'new ${turn}', NOW())`, rows + turn);
      await client.register(`new ${turn}`, String(rows + turn));
      mirrored.signups++;
    } else if (turn % 3 === 1) {
      await legacy(`UPDATE users SET username = 'renamed_${id}' WHERE user_id = ${id}`, id);
      await client.rename(`old_${id}`, `renamed_${id}`, String(id));
      mirrored.renames++;
    } else {
      await legacy(`DELETE FROM users WHERE user_id = ${id}`, id);
      await (turn % 2 ? client.release(`old_${id}`, String(id)) : client.erase(String(id)));
      mirrored.deletions++;
    }
  }

  await client.migration('begin');
  const failures: unknown[] = [];
  const closeTheSite = lab.runtime.every(50, 'the site', () =>
    useTheSite().catch((error: unknown) =>
      failures.push(error instanceof DibsError ? error.problem : String(error)),
    ),
  );
  const tables = urls.map((url) => url.replace('?', '/users?'));
  const doomed = launch(
    CLI,
    ['import', ...tables, '--work-dir', lab.folder.path],
    stack.environment,
    program('node'),
  );
  while (!(await client.lookUp('old_1011').catch(() => undefined))) await sleep(200);
  await doomed.stop('SIGKILL');

  const imported = await run(lab, ['import', ...tables, '--report', join(lab.folder.path, 'report.csv')]);
  const verified = await run(lab, [
    'verify',
    ...tables,
    '--accept-unreadable',
    String(Math.ceil(rows / 1000)),
  ]);
  await closeTheSite();
  const { exitCode } = await dibs(['migration', 'finish'], stack.environment);
  if (exitCode !== 0 || failures.length > 0) process.exitCode = 1;
  return { imported, verified, mirrored, failures: failures.slice(0, 3), finished: exitCode === 0 };
}
