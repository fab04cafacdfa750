import { randomUUID } from 'node:crypto';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Account } from '@dibs/contract';
import { parseName, storageRefusal } from '@dibs/names';
import { digestOf, ownerRank } from '@dibs/registry';
import Sqlite from 'libsql';
import { inBatches, type Job } from './job';
import type { DateOrder } from './sources/dates';
import type { Entry } from './sources/entry';
import type { Source } from './sources/open';

const CACHE_KIB = 32 * 1024;
const WRITE_BATCH = 5000;
/** Set last, so it marks a stage as whole. One that another release left is made again. */
const STAGE_VERSION = 2;

/** The row that wins its name among the sources' rows. */
export interface Winner extends Omit<Account, 'createdAtUs'> {
  readonly n: number;
  readonly createdAtUs: number | null;
}

/**
 * The sources' rows in a SQLite file, sorted by key and seniority. So memory stays bounded, the order of the rows
 * decides nothing, and a source that cannot be read is refused before anything is written.
 *
 * `entries` has the rows as read. `sorted` has the readable ones; `winner` is the `n` of the first with each key.
 */
export class Stage {
  private readonly db: Sqlite.Database;
  private readonly statements = new Map<string, Sqlite.Statement>();

  private constructor(private readonly folder: string) {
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
    resumeAs?: { job: unknown; restart: boolean },
  ): Promise<{ stage: Stage; resumed: boolean }> {
    const identities = sources.map(({ identity }) => identity ?? randomUUID());
    const stage = new Stage(
      join(job.workDir, `dibs-stage-${resumeAs ? digestOf(identities, resumeAs.job) : randomUUID()}`),
    );
    const resumed =
      !resumeAs?.restart && stage.count(`pragma_user_version WHERE user_version = ${STAGE_VERSION}`) > 0;
    try {
      if (!resumed) await stage.fill(sources, job);
      return { stage, resumed };
    } catch (error) {
      stage.discard();
      throw error;
    }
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

  private async fill(sources: readonly Source[], { show, dateOrder }: Job): Promise<void> {
    this.db
      .exec(`PRAGMA user_version = 0; DROP TABLE IF EXISTS outcomes; DROP TABLE IF EXISTS entries; DROP TABLE IF EXISTS sorted;
      CREATE TABLE entries (source, line, username, owner, key, rank, dmy, mdy, undated, fault)`);
    let read = 0;
    for (const [number, source] of sources.entries()) {
      if (!('entries' in source))
        throw new Error(`${source.label} is an export of dibs, which can only be imported, and by itself`);
      const dates = new DateEvidence();
      for await (const batch of inBatches(source.entries, WRITE_BATCH)) {
        this.insert(
          'entries',
          batch.map((entry) => [number, ...columnsOf(dates.note(entry))]),
        );
        show(0, `reading: ${(read += batch.length)} rows`);
      }
      const order = dateOrder ?? dates.order(source.label);
      if (!dates.any) continue;
      this.run(
        `UPDATE entries SET undated = 'its date is not in the order ${order}' WHERE source = ? AND ${order} IS NULL AND COALESCE(dmy, mdy) NOT NULL`,
        number,
      );
      this.run(`UPDATE entries SET dmy = ${order} WHERE source = ? AND dmy IS NOT mdy`, number);
    }
    show(0, `sorting ${read} rows`);
    this.db
      .exec(`CREATE TABLE sorted (n INTEGER PRIMARY KEY, source, line, username, owner, key, created, undated, winner);
      INSERT INTO sorted SELECT ROW_NUMBER() OVER seniority, source, line, username, owner, key, dmy, undated,
        ROW_NUMBER() OVER seniority - ROW_NUMBER() OVER (PARTITION BY key ORDER BY dmy NULLS LAST, rank, username) + 1
      FROM entries WHERE fault IS NULL WINDOW seniority AS (ORDER BY key, dmy NULLS LAST, rank, username);
      DELETE FROM entries WHERE fault IS NULL;
      CREATE INDEX sorted_by_key ON sorted (key);
      CREATE TABLE outcomes (n INTEGER PRIMARY KEY, class, reason, displaced_username, displaced_owner);
      PRAGMA user_version = ${STAGE_VERSION}`);
  }
}

function columnsOf({ line, username: typed, ownerId, created, undated, fault }: Entry): unknown[] {
  const name = parseName(typed);
  const [dmy, mdy] = typeof created === 'object' ? [created.dmy, created.mdy] : [created, created];
  const refusal = fault ?? storageRefusal(name)?.message.en;
  if (refusal)
    return [line, shown(typed), shown(ownerId), shown(name.key), null, null, null, null, shown(refusal)];
  return [
    line,
    name.username,
    ownerId,
    name.key,
    ownerRank(ownerId),
    dmy,
    mdy,
    undated && shown(undated),
    null,
  ];
}

const shown = (text: string): string => text.slice(0, 300).toWellFormed().replaceAll('\0', '\\0');

/** Whether a source's dates put the day or the month first, as far as they show it themselves. */
class DateEvidence {
  private readonly examples: Partial<Record<DateOrder | 'either', string>> = {};

  get any(): boolean {
    return Object.keys(this.examples).length > 0;
  }

  note(entry: Entry): Entry {
    const { created, line } = entry;
    if (typeof created !== 'object') return entry;
    this.examples[created.dmy === undefined ? 'mdy' : created.mdy === undefined ? 'dmy' : 'either'] ??=
      `${created.text} on line ${line}`;
    return entry;
  }

  order(label: string): DateOrder {
    const { dmy, mdy, either } = this.examples;
    const remedy = 'Give --date-order dmy or --date-order mdy.';
    if (dmy && mdy) throw new Error(`${label}: ${dmy} has the day first, but ${mdy} the month. ${remedy}`);
    if (either && !dmy && !mdy)
      throw new Error(`${label}: ${either} could have the day or the month first. ${remedy}`);
    return mdy ? 'mdy' : 'dmy';
  }
}
