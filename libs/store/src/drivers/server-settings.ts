import { SetupError } from '@dibs/runtime';
import type { Database } from './database';
import type { MysqlDatabase } from './mysql';

const DAY_SECONDS = 24 * 3600;
const MONTH_MS = 30 * DAY_SECONDS * 1000;

type Requirement = readonly [
  setting: string,
  wanted: string,
  otherwise: string,
  willDo?: (value?: string) => boolean,
];

const REQUIRED: readonly Requirement[] = [
  ['innodb_flush_log_at_trx_commit', '1', 'a crash loses acknowledged writes'],
  ['sync_binlog', '1', 'a crash loses changes from the binlog'],
  ['log_bin', 'ON', 'no change reaches the log'],
  ['binlog_format', 'ROW', 'Debezium cannot read the changes'],
  ['binlog_row_image', 'FULL', 'the log lacks columns'],
  ['binlog_order_commits', 'ON', 'a heartbeat vouches for nothing'],
  ['gtid_mode', 'ON', 'Debezium cannot follow a failover'],
  ['read_only', 'OFF', 'it is a replica, whose answers may be stale'],
  ['innodb_read_only', 'OFF', 'it is a reader, whose answers may be stale'],
];

/** No promise depends on these, so they stop `dibs init` and `dibs shard add`, but never a service. */
export const ADVISED: readonly Requirement[] = [
  [
    'binlog_expire_logs_seconds',
    `at least ${DAY_SECONDS}`,
    'Kafka Connect loses its position in a short outage',
    (seconds) => seconds === '0' || Number(seconds) >= DAY_SECONDS,
  ],
];

/** MySQL has two semi-synchronous plugins, which name the same settings differently. */
const SEMI_SYNC_PLUGINS = [
  { prefix: 'rpl_semi_sync_source', replica: 'replica' },
  { prefix: 'rpl_semi_sync_master', replica: 'slave' },
];

/** Refuses a MySQL server whose settings would break a promise, and names each. */
export async function requireSoundSettings(db: Database, more: readonly Requirement[] = []): Promise<void> {
  const required = [...REQUIRED, ...more];
  const rows = await db.query<{ Variable_name: string; Value: string }>(
    `SHOW GLOBAL VARIABLES WHERE Variable_name LIKE 'rpl_semi_sync%' OR Variable_name IN ('${required.map(([setting]) => setting).join("', '")}')`,
  );
  const values = new Map(rows.map((row) => [row.Variable_name, row.Value]));
  const semiSync = SEMI_SYNC_PLUGINS.filter(({ prefix }) => values.get(`${prefix}_enabled`) === 'ON').flatMap(
    ({ prefix, replica }): Requirement[] => [
      [`${prefix}_wait_no_${replica}`, 'ON', 'replication turns asynchronous when the replica leaves'],
      [`${prefix}_wait_point`, 'AFTER_SYNC', 'others can read a write that a failover loses'],
      [
        `${prefix}_timeout`,
        '4294967295',
        'replication turns asynchronous, and a failover can give a name out twice',
        (ms) => Number(ms) >= MONTH_MS,
      ],
    ],
  );
  const faults = [...required, ...semiSync].filter(
    ([setting, wanted, , willDo]) => !(willDo?.(values.get(setting)) ?? values.get(setting) === wanted),
  );
  if (faults.length === 0) return;
  throw new SetupError(
    faults
      .map(([setting, wanted, otherwise]) => `${db.label}: ${setting} must be ${wanted}, or ${otherwise}`)
      .join('\n'),
  );
}

/** The server at a shard's address can change, as in a failover. While it is unsound, `db` answers nothing. */
export async function vetServer(probe: Database, db: MysqlDatabase): Promise<void> {
  try {
    await requireSoundSettings(probe);
    db.refusal = undefined;
  } catch (error) {
    if (error instanceof SetupError) db.refusal = error.message;
    throw error;
  }
}
