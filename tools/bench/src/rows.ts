import { DibsAdmin } from '@dibs/client';
import { BATCH_MAX } from '@dibs/contract';
import { idIsIn, rangesOf } from '@dibs/store';
import { createConnection, type RowDataPacket } from 'mysql2/promise';
import type { Lab } from './lab';
import { STEMS } from './traffic';

const CHUNK = 2_000_000;

export const storedName = (number: number): string => `${STEMS.ascii}${number}`;

/** Runs statements as a shard's root user, past the binlog. */
export async function asRoot(lab: Lab, shard: number, ...statements: string[]): Promise<RowDataPacket[]> {
  const connection = await createConnection({
    socketPath: lab.stack.mysqlSocket(shard),
    user: 'root',
  });
  try {
    let rows: RowDataPacket[] = [];
    for (const sql of ['SET sql_log_bin = 0', ...statements])
      [rows] = await connection.query<RowDataPacket[]>(sql);
    return rows;
  } finally {
    await connection.end();
  }
}

/** Makes sure that the first `count` stored names are rows of the shards, and that the filter knows them. */
export async function storeRows(lab: Lab, count: number, stem = STEMS.ascii): Promise<void> {
  const shards = lab
    .setting('DIBS_SHARD_URLS')
    .split(',')
    .map((_, number) => ({ number }));
  const [catalog] = await asRoot(lab, 0, 'SELECT salt FROM dibs.catalog');
  const counts = await Promise.all(
    shards.map(({ number }) =>
      asRoot(
        lab,
        number,
        `SELECT COUNT(*) AS n FROM dibs.username_index WHERE version = 1 AND username LIKE '${stem}%'`,
      ),
    ),
  );
  const stored = counts.reduce((sum, [row]) => sum + Number(row?.n), 0);
  if (stored >= count) return;

  const fill = async (shard: number): Promise<void> => {
    await asRoot(lab, shard, `SET GLOBAL innodb_buffer_pool_size = ${Math.max(2 ** 29, count * 200)}`);
    const open = await asRoot(lab, shard, "SELECT slot FROM dibs.slots WHERE state = 'open'");
    for (let from = stored; from < count; from += CHUNK) {
      await asRoot(
        lab,
        shard,
        'USE dibs',
        `SET cte_max_recursion_depth = ${CHUNK}, sort_buffer_size = 268435456`,
        `INSERT INTO username_index (id, username, owner_id, state, created_at_us, version, last_write)
        WITH RECURSIVE numbers (n) AS (SELECT ${from} UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < ${Math.min(count, from + CHUNK)})
        SELECT id, CONCAT('${stem}', n), n, 'active', 1, 1, 'register'
        FROM (SELECT CAST(UNHEX(LEFT(SHA2(CONCAT('${String(catalog?.salt)}${stem}', n), 256), 32)) AS BINARY(16)) AS id, n FROM numbers) made
        WHERE ${idIsIn(rangesOf(open.map(({ slot }) => Number(slot))))} ORDER BY id`,
      );
    }
  };
  await Promise.all(shards.map(({ number }) => fill(number)));
  await lab.rebuild(true);
  await lab.healthy();
}

/** The same names for a registry that can be reached only through its API. */
export async function importRows(lab: Lab, url: string, count: number, stem = STEMS.ascii): Promise<void> {
  const admin = new DibsAdmin(url, lab.setting('DIBS_ADMIN_KEY'));
  for (let from = 0; from < count; from += BATCH_MAX) {
    const numbers = Array.from({ length: Math.min(BATCH_MAX, count - from) }, (_, n) => from + n);
    await admin.importAccounts(
      numbers.map((number) => ({ username: `${stem}${number}`, ownerId: String(number) })),
    );
  }
}
