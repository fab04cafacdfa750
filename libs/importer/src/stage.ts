import { randomUUID } from 'node:crypto';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Account } from '@dibs/contract';
import { digestOf } from '@dibs/registry';
import Sqlite from 'libsql';
import type { Job } from './job';
import type { Placement } from './parts';
import type { Reading } from './readings';
import type { Source } from './sources/open';
import { stageSource } from './staging';

const CACHE_KIB = 32 * 1024;
/** Set last, so it marks a stage as whole. One that another release left is made again. */
const STAGE_VERSION = 3;

/** The row that wins its name among the sources' rows. */
export interface Winner extends Omit<Account, 'createdAtUs'> {
  readonly n: number;
  readonly createdAtUs: number | null;
}

/**
 * The sources' rows in a SQLite file, sorted by name and seniority. So memory stays bounded, the order of the rows
 * decides nothing, and a source that cannot be read is refused before anything is written.
 *
 * `left_out` has the unreadable rows and the deleted ones, and `sorted` the rest. In a row that loses its name to another, `winner` is that one's `n`.
 */
export class Stage {
  private readonly db: Sqlite.Database;
  private readonly statements = new Map<string, Sqlite.Statement>();

  private constructor(
    private readonly folder: string,
    readonly placement: Placement,
  ) {
    // It holds personal data.
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    this.db = new Sqlite(join(folder, 'stage.sqlite'), { timeout: 0 });
    try {
      this.db
        .exec(`PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -${CACHE_KIB};
        PRAGMA temp_store = FILE; PRAGMA temp_store_directory = '${folder.replaceAll("'", "''")}'; BEGIN EXCLUSIVE; COMMIT`);
    } catch (cause) {
      throw new Error(`the same import is already running, in ${folder}`, { cause });
    }
  }

  /** With `resumeAs`, it takes up the stage that a killed run of the same job left, unless `restart` is set. */
  static async of(
    sources: readonly Source[],
    job: Job,
    placement: Placement,
    resumeAs?: { job: unknown; restart: boolean },
  ): Promise<{ stage: Stage; resumed: boolean }> {
    const identities = sources.map(({ identity }) => identity ?? randomUUID());
    const stage = new Stage(
      join(job.workDir, `dibs-stage-${resumeAs ? digestOf(identities, resumeAs.job) : randomUUID()}`),
      placement,
    );
    const resumed =
      !resumeAs?.restart && stage.count(`pragma_user_version WHERE user_version = ${STAGE_VERSION}`) > 0;
    try {
      if (!resumed) await stage.fill(sources, job);
      job.onRead(stage.readings);
      return { stage, resumed };
    } catch (error) {
      stage.discard();
      throw error;
    }
  }

  get readings(): Reading[] {
    return this.query<{ json: string }>('SELECT json FROM readings').map(
      ({ json }) => JSON.parse(json) as Reading,
    );
  }

  query<Columns>(sql: string, ...values: (string | number)[]): Columns[] {
    return this.prepared(sql).all(values) as Columns[];
  }

  run(sql: string, ...values: (string | number)[]): void {
    this.prepared(sql).run(values);
  }

  /** Each row has a value for every column of the table. */
  insert(table: string, rows: readonly (readonly unknown[])[]): void {
    const columns = rows[0]?.map((_, at) => `value ->> ${at}`);
    if (columns)
      this.run(`INSERT INTO ${table} SELECT ${columns.join()} FROM json_each(?)`, JSON.stringify(rows));
  }

  count(from: string): number {
    return this.query<{ n: number }>(`SELECT COUNT(*) AS n FROM ${from}`)[0]?.n ?? 0;
  }

  /** Pages of a query that takes the last `n`, and gives rows in the order of their `n`. */
  *pages<Columns extends { n: number }>(sql: string, size: number, after = 0): Iterable<Columns[]> {
    for (
      let page;
      (page = this.query<Columns>(`${sql} LIMIT ${size}`, after)).length > 0;
      after = page.at(-1)?.n ?? Infinity
    )
      yield page;
  }

  /** Leaves the file for the next run. */
  close(): void {
    this.db.close();
  }

  discard(): void {
    this.db.close();
    rmSync(this.folder, { recursive: true, force: true });
  }

  private prepared(sql: string): Sqlite.Statement {
    const statement = this.statements.get(sql) ?? this.db.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }

  private async fill(sources: readonly Source[], job: Job): Promise<void> {
    this.db.exec(`PRAGMA user_version = 0;
      ${['outcomes', 'entries', 'left_out', 'sorted', 'readings'].map((table) => `DROP TABLE IF EXISTS ${table};`).join('')}
      CREATE TABLE entries (source, line, username, owner, key, place, rank, dmy, mdy, undated);
      CREATE TABLE left_out (source, line, username, owner, key, class, reason);
      CREATE TABLE readings (json)`);
    for (const [number, source] of sources.entries())
      this.insert('readings', [[JSON.stringify(await stageSource(this, number, source, job))]]);
    job.show(0, 'sorting');
    this.db
      .exec(`CREATE TABLE sorted (n INTEGER PRIMARY KEY, source, line, username, owner, key, created, undated, winner);
      INSERT INTO sorted (source, line, username, owner, key, created, undated)
        SELECT source, line, username, owner, key, dmy, undated FROM entries ORDER BY place, key, dmy NULLS LAST, rank, username;
      DROP TABLE entries;
      CREATE INDEX sorted_by_key ON sorted (key);
      UPDATE sorted SET winner = first.n FROM (SELECT key, MIN(n) AS n FROM sorted GROUP BY key HAVING COUNT(*) > 1) first
        WHERE sorted.key = first.key AND sorted.n > first.n;
      CREATE TABLE outcomes (n INTEGER PRIMARY KEY, class, reason, displaced_username, displaced_owner);
      PRAGMA user_version = ${STAGE_VERSION}`);
  }
}
