import { randomBytes, randomInt, randomUUID } from 'node:crypto';
import { createPool } from 'mysql2/promise';
import pMap from 'p-map';
import type { Lab } from './lab';
import { asRoot } from './rows';

/** As a busy register-api sends them. */
const BATCH = 20;
const CONNECTIONS = 4;
const longId = (): string => `1${randomInt(1e9, 1e10)}${randomInt(1e7, 1e8)}`;

const KINDS = {
  digits19: { owner: longId, isKeyed: false, change: '' },
  /** With the index that the first release had. */
  digits19Before: {
    owner: longId,
    isKeyed: false,
    change: 'DROP INDEX names_by_change, ADD INDEX (state, expires_at_us)',
  },
  uuid: { owner: randomUUID, isKeyed: false, change: '' },
  uuidKeyed: { owner: randomUUID, isKeyed: true, change: '' },
};

/** The bytes of the pages that each signup takes on a shard, with its indexes. */
export async function rowBytes(lab: Lab, rows: number): Promise<object> {
  const pool = createPool({ socketPath: lab.stack.mysqlSocket(0), user: 'root' });
  lab.runtime.onStop(() => pool.end());
  pool.pool.on('connection', (connection) => connection.query('SET sql_log_bin = 0'));
  const bytes: Record<string, object> = {};
  for (const [kind, { owner, isKeyed, change }] of Object.entries(KINDS)) {
    await asRoot(
      lab,
      0,
      'CREATE TABLE dibs.sized LIKE dibs.username_index',
      `ALTER TABLE dibs.sized ${change}`,
    );
    const insert = (): unknown => {
      const nowUs = Math.round(1000 * (performance.timeOrigin + performance.now()));
      const request = (): string | null => (isKeyed ? randomBytes(33).toString('base64url') : null);
      const ids = Array.from({ length: BATCH }, () => randomBytes(16)).sort((a, b) => a.compare(b));
      return pool.query(
        'INSERT INTO dibs.sized (id, username, owner_id, state, created_at_us, version, last_write, request) VALUES ?',
        [
          ids.map((id) => [
            id,
            `user_${randomInt(1e6, 1e7)}`,
            owner(),
            'active',
            nowUs,
            nowUs,
            'register',
            request(),
          ]),
        ],
      );
    };
    await pMap(Array.from({ length: rows / BATCH }), insert, { concurrency: CONNECTIONS });
    const sizes = await asRoot(
      lab,
      0,
      'ANALYZE TABLE dibs.sized',
      `SELECT IF(stat_name = 'size', 'allocated', index_name) AS part, SUM(stat_value) * @@innodb_page_size / ${rows} AS bytes
      FROM mysql.innodb_index_stats WHERE table_name = 'sized' AND stat_name IN ('size', 'n_leaf_pages') GROUP BY part`,
    );
    bytes[kind] = Object.fromEntries(
      sizes.map((size) => [String(size.part), Math.round(Number(size.bytes))]),
    );
    await asRoot(lab, 0, 'DROP TABLE dibs.sized');
  }
  return { rows, bytes };
}
