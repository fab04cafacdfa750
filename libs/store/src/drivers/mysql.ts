import { Unavailable } from '@dibs/registry';
import { keepPasswordsSecret, messageOf } from '@dibs/runtime';
import {
  createPool,
  type Pool,
  type PoolConnection,
  type QueryResult,
  type ResultSetHeader,
} from 'mysql2/promise';
import pRetry from 'p-retry';
import pTimeout, { TimeoutError } from 'p-timeout';
import { type Database, type Dialect, hasCode, matchedEnough, type Statement } from './database';

/** How much of a shard one pool may use. What does not fit fails at once. */
export interface Budget {
  readonly connections: number;
  readonly queued: number;
  /** From asking for a connection to the answer. */
  readonly timeoutMs: number;
}

export const BUDGETS = {
  checks: { connections: 8, queued: 64, timeoutMs: 1500 },
  writes: { connections: 32, queued: 1024, timeoutMs: 4000 },
  heartbeats: { connections: 1, queued: 4, timeoutMs: 2000 },
  catalog: { connections: 2, queued: 64, timeoutMs: 2000 },
  background: { connections: 4, queued: 64, timeoutMs: 30_000 },
} satisfies Record<string, Budget>;

/** What a server says while it is busy, full, stopping or failing over. Its other errors would only come again. */
const PASSING_ERRORS = [
  'ER_LOCK_DEADLOCK',
  'ER_LOCK_WAIT_TIMEOUT',
  'ER_LOCK_TABLE_FULL',
  'ER_QUERY_TIMEOUT',
  'ER_QUERY_INTERRUPTED',
  'ER_FILSORT_ABORT',
  'ER_NEED_REPREPARE',
  'ER_TABLE_DEF_CHANGED',
  'ER_MAX_PREPARED_STMT_COUNT_REACHED',
  'ER_TOO_MANY_CONCURRENT_TRXS',
  'ER_USER_LIMIT_REACHED',
  'ER_OUT_OF_RESOURCES',
  'ER_OUTOFMEMORY',
  'ER_RECORD_FILE_FULL',
  'ER_DISK_FULL_NOWAIT',
  'ER_ERROR_DURING_COMMIT',
  'ER_OPTION_PREVENTS_STATEMENT',
  'ER_READ_ONLY_MODE',
  'ER_SESSION_WAS_KILLED',
  'ER_CLIENT_INTERACTION_TIMEOUT',
];

const MYSQL: Dialect = {
  scanPage: 10_000,
  nowUs: "TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(6))",
  // MySQL has no RETURNING, but sends this value back with the acknowledgement.
  stamp: (expression) => `LAST_INSERT_ID(${expression})`,
  lock: (mode, alias) => `FOR ${mode} OF ${alias}`,
  useIndex: (name) => `FORCE INDEX (${name})`,
  // The older utf8mb4_bin ignores trailing spaces.
  text: (length) => `VARCHAR(${length}) CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_bin`,
  id: 'BINARY(16)',
  slotOfId: 'CAST(CONV(LEFT(HEX(id), 3), 16, 10) AS SIGNED)',
  widen: (table, column, length) => [
    `ALTER TABLE ${table} MODIFY ${column} ${MYSQL.text(length)}, ALGORITHM = INPLACE, LOCK = NONE`,
  ],
  createTable(name, columns, indexes = {}) {
    const keys = Object.entries(indexes).map(([index, over]) => `, KEY ${index} (${over})`);
    return [
      `CREATE TABLE IF NOT EXISTS ${name} (${columns}${keys.join('')}) ENGINE = InnoDB CHARSET = utf8mb4`,
    ];
  },
};

export class MysqlDatabase implements Database {
  readonly dialect = MYSQL;
  readonly label: string;
  /** While this is set, every call fails with it. */
  refusal: string | undefined;
  private readonly pool: Pool;

  constructor(
    url: string,
    private readonly budget: Budget,
  ) {
    // An added shard's URL comes from the catalog, not from a setting.
    keepPasswordsSecret(url);
    const { host, pathname } = new URL(url);
    this.label = host + pathname;
    this.pool = createPool({
      uri: url,
      connectionLimit: budget.connections,
      queueLimit: budget.queued,
      connectTimeout: budget.timeoutMs,
      maxPreparedStatements: 64,
      trace: false,
    });
    const seconds = Math.ceil(budget.timeoutMs / 1000);
    // A client's timeout cancels nothing, so the server gets limits of its own. The fence needs strict mode.
    const session = `SET SESSION transaction_isolation = 'READ-COMMITTED', autocommit = ON, sql_mode = 'TRADITIONAL', group_concat_max_len = 65536,
      max_execution_time = ${budget.timeoutMs}, innodb_lock_wait_timeout = ${seconds}, lock_wait_timeout = ${seconds}`;
    this.pool.pool.on('connection', (connection) => {
      connection.query(session, (error) => {
        if (error) connection.destroy();
      });
    });
  }

  query<Columns>(...statement: Statement): Promise<Columns[]> {
    return this.use((connection) => send(connection, statement)) as Promise<Columns[]>;
  }

  run(...statement: Statement): Promise<number> {
    return this.use(async (connection) => (await write(connection, statement)).affectedRows);
  }

  insertStamped(...statement: Statement): Promise<number | 'duplicate' | 'null'> {
    return this.use(async (connection) => {
      try {
        return (await write(connection, statement)).insertId;
      } catch (error) {
        if (hasCode(error, 'ER_DUP_ENTRY')) return 'duplicate';
        if (hasCode(error, 'ER_BAD_NULL_ERROR')) return 'null';
        throw error;
      }
    });
  }

  allOrNothing(statements: readonly Statement[], then: readonly Statement[] = []): Promise<boolean> {
    return this.use(async (connection) => {
      await connection.beginTransaction();
      for (const statement of statements) {
        const { affectedRows } = await write(connection, statement).catch((error: unknown) => {
          if (hasCode(error, 'ER_DUP_ENTRY')) return { affectedRows: 0 };
          throw error;
        });
        if (!matchedEnough(statement, affectedRows)) {
          await connection.rollback();
          return false;
        }
      }
      for (const statement of then) await write(connection, statement);
      await connection.commit();
      return true;
    });
  }

  async close(): Promise<void> {
    await pTimeout(this.pool.end(), { milliseconds: 1000, message: false });
  }

  /** Three rivals for one key can deadlock. The victim changed nothing, so it goes again. */
  private async use<T>(work: (connection: PoolConnection) => Promise<T>): Promise<T> {
    if (this.refusal) throw new Unavailable(this.refusal);
    return pRetry(() => this.useOnce(work), {
      retries: 4,
      minTimeout: 2,
      randomize: true,
      shouldRetry: ({ error }) => hasCode(error.cause, 'ER_LOCK_DEADLOCK'),
    });
  }

  private async useOnce<T>(work: (connection: PoolConnection) => Promise<T>): Promise<T> {
    const deadline = performance.now() + this.budget.timeoutMs;
    const within = <R>(promise: Promise<R>): Promise<R> =>
      pTimeout(promise, {
        milliseconds: Math.max(1, deadline - performance.now()),
        message: `no answer within ${this.budget.timeoutMs} ms`,
      });

    const acquiring = this.pool.getConnection();
    const connection = await within(acquiring).catch((error: unknown) => {
      acquiring.then(
        (late) => late.release(),
        () => undefined,
      );
      throw this.failure(Unavailable, error);
    });
    try {
      const result = await within(work(connection));
      connection.release();
      return result;
    } catch (error) {
      // It may be inside a transaction, or still waiting for an answer.
      connection.destroy();
      throw this.failure(mayPass(error) ? Unavailable : Error, error);
    }
  }

  private failure(Kind: new (message: string, options: ErrorOptions) => Error, cause: unknown): Error {
    return new Kind(`shard ${this.label}: ${messageOf(cause)}`, { cause });
  }
}

/** The driver calls a lost connection fatal, and SQLSTATE class 08 is the server's word for one. */
function mayPass(error: unknown): boolean {
  const { fatal = false, sqlState = '' } = error as { fatal?: boolean; sqlState?: string };
  return (
    error instanceof TimeoutError || fatal || sqlState.startsWith('08') || hasCode(error, ...PASSING_ERRORS)
  );
}

async function send(connection: PoolConnection, [sql, values]: Statement): Promise<QueryResult> {
  const [result] = await (values ? connection.execute(sql, [...values]) : connection.query(sql));
  return result;
}

function write(connection: PoolConnection, statement: Statement): Promise<ResultSetHeader> {
  return send(connection, statement) as Promise<ResultSetHeader>;
}
