import { statfs } from 'node:fs/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Unavailable } from '@dibs/registry';
import { messageOf, SetupError } from '@dibs/runtime';
import Sqlite from 'libsql';
import { LRUCache } from 'lru-cache';
import { type Database, type Dialect, hasCode, matchedEnough, type Statement } from './database';
import { type Page, PAGES_MAX, selectPages, withEmptyGap } from './sqlite-gaps';

/** A disk or a machine in trouble. SQLite's other errors would only come again. */
const PASSING_ERROR = /^SQLITE_(BUSY|LOCKED|FULL|IOERR|NOMEM|INTERRUPT|CANTOPEN)/;

const NO_ROOM = /^SQLITE_(FULL|IOERR_WRITE)/;
/** More than any one write needs. */
const ROOM_BYTES = 4 * 1024 * 1024;

const MADE_ALREADY = /duplicate column name|already exists|no such index/;

const CACHE_KIB = 64 * 1024;
/** Checks wait for one step of a purge, which takes a few milliseconds. */
const PURGE_STEP_PAGES = 256;

const SQLITE: Dialect = {
  // No check is answered while SQLite reads a page.
  scanPage: 2000,
  isLogged: false,
  nowUs: "(CAST(ROUND(unixepoch('subsec') * 1000) AS INTEGER) * 1000)",
  stamp: (expression) => expression,
  // One connection runs one statement at a time.
  lock: () => '',
  useIndex: (name) => `INDEXED BY ${name}`,
  text: () => 'TEXT',
  id: 'BLOB',
  slotOfId: [1, 2, 3]
    .map((at) => `(INSTR('123456789ABCDEF', SUBSTR(HEX(id), ${at}, 1)) << ${12 - 4 * at})`)
    .join(' + '),
  packedIds: "UNHEX(GROUP_CONCAT(HEX(id), ''))",
  fromJson: (columns) =>
    `SELECT ${columns.map(([name], at) => `value ->> ${at} AS ${name}`).join()} FROM json_each(?)`,
  addComputedColumn: (table, column, expression) =>
    `ALTER TABLE ${table} ADD COLUMN ${column} AS (${expression}) VIRTUAL`,
  addIndex: (table, index, over) => `CREATE INDEX ${index} ON ${table} (${over})`,
  dropIndex: (_, index) => `DROP INDEX ${index}`,
  widen: () => [],
  createTable: (name, columns, indexes = {}) => [
    `CREATE TABLE IF NOT EXISTS ${name} (${columns}) WITHOUT ROWID`,
    ...Object.entries(indexes).map(
      ([index, over]) => `CREATE INDEX IF NOT EXISTS ${index} ON ${name} (${over})`,
    ),
  ],
};

export class SqliteDatabase implements Database {
  readonly dialect = SQLITE;
  private readonly db: Sqlite.Database;
  /** Since a write found no room, until a trial has found some. */
  private wasFull = false;
  private lastPurge: Promise<unknown> = Promise.resolve();
  private waitingPurge: Promise<void> | undefined;
  private readonly prepared = new LRUCache<string, Sqlite.Statement>({
    max: 64,
    memoMethod: (sql) => this.db.prepare(sql),
  });

  /** Locks the file until the process ends: writes by another would never reach this one's filter. */
  constructor(readonly label: string) {
    try {
      this.db = new Sqlite(label, { timeout: 0 });
      this.db.exec(`PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
        PRAGMA secure_delete = ON; PRAGMA max_page_count = ${PAGES_MAX - 1}; PRAGMA cache_size = -${CACHE_KIB};
        BEGIN EXCLUSIVE; COMMIT`);
    } catch (cause) {
      const problem = hasCode(cause, 'SQLITE_BUSY')
        ? 'is in use by another process'
        : `cannot be opened: ${messageOf(cause)}`;
      throw new SetupError(`${label} ${problem}`, { cause });
    }
  }

  query<Columns>(...[sql, values = []]: Statement): Promise<Columns[]> {
    return this.use(() => this.prepared.memo(sql).all([...values]) as Columns[]);
  }

  run(...statement: Statement): Promise<number> {
    return this.use(() => this.changes(statement));
  }

  insertStamped(...[sql, values = []]: Statement): Promise<number | 'duplicate' | 'null'> {
    return this.use(() => {
      try {
        const [row] = this.prepared.memo(`${sql} RETURNING version`).all([...values]) as [
          { version: number },
        ];
        return row.version;
      } catch (error) {
        if (hasCode(error, 'SQLITE_CONSTRAINT_PRIMARYKEY')) return 'duplicate';
        if (hasCode(error, 'SQLITE_CONSTRAINT_NOTNULL')) return 'null';
        throw error;
      }
    });
  }

  allOrNothing(statements: readonly Statement[], then: readonly Statement[] = []): Promise<boolean> {
    return this.use(() => {
      try {
        return this.commitIf(() => {
          const matched = statements.every((statement) => matchedEnough(statement, this.changes(statement)));
          if (matched) for (const statement of then) this.changes(statement);
          return matched;
        });
      } catch (error) {
        if (hasCode(error, 'SQLITE_CONSTRAINT_PRIMARYKEY')) return false;
        throw error;
      }
    });
  }

  async alter(sql: string): Promise<void> {
    await this.use(() => this.db.exec(sql)).catch((error: unknown) => {
      if (!MADE_ALREADY.test(messageOf(error))) throw error;
    });
  }

  /** Throws unless the file can grow. A quota can stop it on a disk that has room. */
  async requireRoom(): Promise<void> {
    const { bavail, bsize } = await statfs(this.label);
    if (bavail * bsize < ROOM_BYTES) throw new Unavailable(`${this.label}: the disk is full`);
    if (!this.wasFull) return;
    await this.alter(`CREATE TABLE trial AS SELECT ZEROBLOB(${ROOM_BYTES}) AS room`);
    await this.alter('DROP TABLE trial');
    this.wasFull = false;
  }

  /** Reads the whole file, so all who ask during one purge share the next. */
  purge(): Promise<void> {
    this.waitingPurge ??= this.lastPurge.then(async () => {
      this.waitingPurge = undefined;
      for (let first = 1; await this.use(() => this.emptyGaps(first)); first += PURGE_STEP_PAGES)
        await nextTurn();
      await this.alter('PRAGMA wal_checkpoint(TRUNCATE)');
    });
    this.lastPurge = this.waitingPurge.catch(() => undefined);
    return this.waitingPurge;
  }

  close(): Promise<void> {
    return this.use(() => {
      // The driver keeps the file open until its statements are collected, so hand back the log and the lock here.
      this.db.exec('PRAGMA journal_mode = DELETE; PRAGMA locking_mode = NORMAL; SELECT 1 FROM sqlite_schema');
      this.db.close();
    });
  }

  /** One step of a purge, in which no other write can come between. False past the end of the file. */
  private emptyGaps(first: number): boolean {
    const [sql, values] = selectPages(first, PURGE_STEP_PAGES);
    return this.commitIf(() => {
      const pages = this.prepared.memo(sql).all(values) as Page[];
      const [file] = this.prepared.memo('PRAGMA page_count').all() as [{ page_count: number }];
      for (const page of pages) {
        const data = withEmptyGap(page, file.page_count);
        if (data)
          this.prepared.memo('UPDATE sqlite_dbpage SET data = ? WHERE pgno = ?').run([data, page.pgno]);
      }
      return pages.length > 0;
    });
  }

  private commitIf(work: () => boolean): boolean {
    this.db.exec('BEGIN');
    try {
      const isWanted = work();
      if (isWanted) this.db.exec('COMMIT');
      return isWanted;
    } finally {
      if (this.db.inTransaction) this.db.exec('ROLLBACK');
    }
  }

  private changes([sql, values = []]: Statement): number {
    return this.prepared.memo(sql).run([...values]).changes;
  }

  private use<T>(work: () => T): Promise<T> {
    try {
      return Promise.resolve(work());
    } catch (cause) {
      const code = String((cause as { code?: unknown }).code);
      this.wasFull ||= NO_ROOM.test(code);
      const Kind = PASSING_ERROR.test(code) ? Unavailable : Error;
      return Promise.reject(new Kind(`${this.label}: ${messageOf(cause)}`, { cause }));
    }
  }
}

/** For an adopter's tests: it lives in memory, and its clock can be put forward. */
export class ScratchDatabase extends SqliteDatabase {
  override readonly dialect = { ...SQLITE, nowUs: `(${SQLITE.nowUs} + (SELECT ahead_us FROM clock))` };

  static async open(): Promise<ScratchDatabase> {
    const db = new ScratchDatabase(':memory:');
    await db.alter('CREATE TABLE clock AS SELECT 0 AS ahead_us');
    return db;
  }

  override requireRoom(): Promise<void> {
    return Promise.resolve();
  }

  async advanceClock(ms: number): Promise<void> {
    await this.run('UPDATE clock SET ahead_us = ahead_us + CAST(? AS INTEGER)', [ms * 1000]);
  }
}
