import { Unavailable } from '@dibs/registry';
import { keepPasswordsSecret, messageOf } from '@dibs/runtime';
import type { PoolConnection, QueryResult, ResultSetHeader } from 'mysql2/promise';
import pRetry from 'p-retry';
import pTimeout, { TimeoutError } from 'p-timeout';
import type { Budget } from './budgets';
import { type Database, hasCode, matchedEnough, type Statement } from './database';
import { MYSQL } from './mysql-dialect';
import { Pool } from './mysql-pool';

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

const MADE_ALREADY = ['ER_DUP_FIELDNAME', 'ER_DUP_KEYNAME', 'ER_CANT_DROP_FIELD_OR_KEY'];
const ALTER_MAX_MS = 24 * 3600 * 1000;
/** Writes queue up behind a change that waits for its lock, so it gives up well before they would. */
const ALTER_LOCK_WAIT_SECONDS = 2;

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
    this.pool = new Pool(url, budget);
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

  /** The server goes on with a change whose client has died. A repeat then waits for its lock, and finds it made. */
  async alter(sql: string): Promise<void> {
    const attempt = async (connection: PoolConnection): Promise<void> => {
      await connection.query(`SET SESSION lock_wait_timeout = ${ALTER_LOCK_WAIT_SECONDS}`);
      await connection.query(sql).catch((error: unknown) => {
        if (!hasCode(error, ...MADE_ALREADY)) throw error;
      });
    };
    await pRetry(() => this.useOnce(attempt, ALTER_MAX_MS), {
      retries: Infinity,
      factor: 1,
      maxRetryTime: ALTER_MAX_MS,
      shouldRetry: ({ error }) => hasCode(error.cause, 'ER_LOCK_WAIT_TIMEOUT', 'ER_LOCK_DEADLOCK'),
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

  private async useOnce<T>(
    work: (connection: PoolConnection) => Promise<T>,
    timeoutMs = this.budget.timeoutMs,
  ): Promise<T> {
    const deadline = performance.now() + timeoutMs;
    const within = <R>(promise: Promise<R>): Promise<R> =>
      pTimeout(promise, {
        milliseconds: Math.max(1, deadline - performance.now()),
        message: `no answer within ${timeoutMs} ms`,
      });

    const acquiring = this.pool.acquire();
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

export function isNotSetUp(error: unknown): boolean {
  return hasCode((error as Error).cause, 'ER_BAD_DB_ERROR', 'ER_NO_SUCH_TABLE');
}
