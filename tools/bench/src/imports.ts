// The whole command, from its start to its end, against one connection's plain inserts of 500 rows into a table of the same shape.
import { randomBytes, randomInt, randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { BUDGETS, type Database, MysqlDatabase, SqliteDatabase, upgradeSchema } from '@dibs/store';
import { dibs } from '@dibs/testing';
import { run } from './command';
import type { Lab } from './lab';
import { ratioOf, timed } from './rounds';

const RAW_BATCH = 500;

async function rawRate(db: Database, table: string, rows: number): Promise<number> {
  const sql = `INSERT INTO ${table} (id, username, owner_id, state, created_at_us, version, last_write)
    VALUES ${Array(RAW_BATCH).fill("(UNHEX(?), ?, ?, 'active', 1, ?, 'import')").join()}`;
  const insert = async (): Promise<void> => {
    for (let first = 0; first < rows; first += RAW_BATCH) {
      const [ids, nowUs] = [randomBytes(16 * RAW_BATCH), Date.now() * 1000];
      const rowAt = (_: unknown, at: number): (string | number)[] => [
        ids.toString('hex', 16 * at, 16 * at + 16),
        `raw123456789_${first + at}`,
        String(first + at),
        nowUs,
      ];
      await db.run(sql, Array.from({ length: RAW_BATCH }, rowAt).flat());
    }
  };
  return rows / (await timed(insert()))[1];
}

async function mysqlRate(lab: Lab, rows: number): Promise<number> {
  const db = new MysqlDatabase(lab.setting('DIBS_SHARD_URLS').split(',')[0] ?? '', BUDGETS.background);
  await db.run('CREATE TABLE raw_rows LIKE username_index');
  const rate = await rawRate(db, 'raw_rows', rows);
  await db.run('DROP TABLE raw_rows').finally(() => db.close());
  await lab.healthy();
  return rate;
}

async function sqliteRate(lab: Lab, rows: number): Promise<number> {
  const db = new SqliteDatabase(join(lab.folder.path, randomUUID()));
  await upgradeSchema(db);
  return rawRate(db, 'username_index', rows).finally(() => db.close());
}

async function accountsFile(lab: Lab, rows: number): Promise<string> {
  const [stem, path] = [`i${randomInt(1e9)}`, join(lab.folder.path, 'accounts.csv')];
  await pipeline(function* () {
    yield 'username,owner_id,created_at\n';
    for (let n = 0; n < rows; n++)
      yield `${stem}_${n},${n},${new Date(1.5e12 + n * 7919).toISOString().slice(0, 19).replace('T', ' ')}\n`;
  }, createWriteStream(path));
  return path;
}

export async function importing(lab: Lab, rows: number): Promise<object> {
  async function against(raw: number, file: string, url?: string): Promise<object> {
    const { imported, restored, seconds, memoryMb } = await run(lab, ['import', file], url);
    if ((imported ?? restored) !== rows) throw new Error(`only ${String(imported ?? restored)} rows came in`);
    return {
      perSecond: Math.round(rows / seconds),
      raw: Math.round(raw),
      toRaw: ratioOf(rows / seconds, raw),
      memoryMb,
    };
  }
  const [first, second] = [await lab.embedded({}), await lab.embedded({})];
  const [accounts, backup] = [await accountsFile(lab, rows), join(lab.folder.path, 'export.jsonl')];
  const sqlite = await sqliteRate(lab, rows);
  const embedded = await against(sqlite, accounts, first.url);
  const [, exportSeconds] = await timed(
    dibs(['export', backup], { ...lab.stack.environment, DIBS_URL: first.url }, 3_600_000),
  );
  const embeddedRestore = await against(sqlite, backup, second.url);
  await Promise.all([first.stop(), second.stop()]);

  const mysql = await mysqlRate(lab, rows);
  // Only an empty registry takes a restore.
  const clusterRestore =
    (await lab.client.exportPage('names')).rows.length === 0 ? await against(mysql, backup) : null;
  await lab.healthy();
  const cluster = await against(mysql, await accountsFile(lab, rows));
  await lab.healthy();
  return { rows, cluster, clusterRestore, embedded, embeddedRestore, exportSeconds };
}
