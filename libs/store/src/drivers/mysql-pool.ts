import {
  createPool,
  type Pool as DriversPool,
  type PoolConnection,
  type RowDataPacket,
} from 'mysql2/promise';
import type { Budget } from './budgets';

const IDLE_MS = 10_000;
/** How long a pool stays small after it has found the server crowded. */
const CROWDED_MS = 10_000;
/** Room for a page of a scan. */
const PACKED_BYTES_MAX = 1024 * 1024;

const SHARE_IN_USE = `SELECT variable_value / @@max_connections AS share
  FROM performance_schema.global_status WHERE variable_name = 'Threads_connected'`;

/** One budget's connections to one server. */
export class Pool {
  private readonly pool: DriversPool;
  private readonly prepared = new WeakSet<object>();
  private crowdedAt = -Infinity;

  constructor(
    url: string,
    private readonly budget: Budget,
  ) {
    this.pool = createPool({
      uri: url,
      connectionLimit: budget.connections,
      queueLimit: budget.queued,
      connectTimeout: budget.timeoutMs,
      // mysql2 closes idle connections only if this is below the limit.
      maxIdle: Math.max(1, budget.connections - 1),
      idleTimeout: IDLE_MS,
      maxPreparedStatements: 64,
      trace: false,
    });
  }

  async acquire(): Promise<PoolConnection> {
    if (performance.now() - this.crowdedAt > CROWDED_MS)
      this.pool.pool.config.connectionLimit = this.budget.connections;
    for (;;) {
      const connection = await this.pool.getConnection();
      if (this.prepared.has(connection.connection)) return connection;
      try {
        if (await this.prepare(connection)) return connection;
      } finally {
        if (!this.prepared.has(connection.connection)) connection.destroy();
      }
    }
  }

  end(): Promise<void> {
    return this.pool.end();
  }

  /** False if the server cannot spare this connection. The pool is then one smaller, and the caller waits for another. */
  private async prepare(connection: PoolConnection): Promise<boolean> {
    const { timeoutMs, serverShare } = this.budget;
    const { config } = this.pool.pool;
    const [[server]] = serverShare ? await connection.query<RowDataPacket[]>(SHARE_IN_USE) : [[]];
    const { connectionLimit = 1 } = config;
    if (Number(server?.share) > Number(serverShare) && connectionLimit > 1) {
      config.connectionLimit = connectionLimit - 1;
      this.crowdedAt = performance.now();
      return false;
    }
    const seconds = Math.ceil(timeoutMs / 1000);
    // A client's timeout cancels nothing, so the server gets limits of its own. The fence needs strict mode.
    await connection.query(
      `SET SESSION transaction_isolation = 'READ-COMMITTED', autocommit = ON, sql_mode = 'TRADITIONAL', group_concat_max_len = ${PACKED_BYTES_MAX},
      max_execution_time = ${timeoutMs}, innodb_lock_wait_timeout = ${seconds}, lock_wait_timeout = ${seconds}`,
    );
    this.prepared.add(connection.connection);
    return true;
  }
}
