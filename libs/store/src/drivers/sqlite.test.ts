import { hash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryFolder } from '@dibs/testing';
import { SqliteDatabase } from './sqlite';
import { PAGES_MAX, withEmptyGap } from './sqlite-gaps';

test('a purge leaves no copy of an overwritten row, and harms no other, while writes go on', async () => {
  const folder = temporaryFolder();
  const db = new SqliteDatabase(join(folder.path, 'dibs.sqlite'));
  const copies = () =>
    readdirSync(folder.path).flatMap(
      (file) => readFileSync(join(folder.path, file), 'latin1').match(/secret/g) ?? [],
    ).length;
  // Some rows are longer than a page.
  const rowOf = (n: number) => [
    hash('sha256', `${n}`),
    `${n % 2 ? 'secret' : 'kept'}${n}`,
    '\n'.repeat(n % 97 ? n % 200 : 9000),
  ];
  const insert = (n: number) => ['INSERT INTO t VALUES (?, ?, ?)', rowOf(n)] as const;
  for (const sql of db.dialect.createTable('t', 'id TEXT PRIMARY KEY, text TEXT, rest TEXT', { i: 'text' }))
    await db.alter(sql);
  await db.allOrNothing(Array.from({ length: 20_000 }, (_, n) => insert(n)));
  await db.run("UPDATE t SET text = NULL WHERE text LIKE 'secret%'");
  await db.alter('PRAGMA wal_checkpoint(TRUNCATE)');
  expect(copies()).toBeGreaterThan(0);

  const purges = Promise.all([db.purge(), db.purge()]);
  for (let n = 20_000; n < 20_040; n += 2) await db.run(...insert(n)).then(() => new Promise(setImmediate));
  await purges;
  expect(await db.query('PRAGMA integrity_check')).toEqual([{ integrity_check: 'ok' }]);
  const kept = await db.query<object>('SELECT * FROM t WHERE text IS NOT NULL');
  expect(kept.map((row) => Object.values(row).join()).sort()).toEqual(
    Array.from({ length: 10_020 }, (_, n) => rowOf(2 * n).join()).sort(),
  );
  expect(copies()).toBe(0);
  await db.close();
  folder.remove();
});

test('in a file that was past the limit already, a page that may go on a long row is left alone', () => {
  // As a b-tree page it has no cells, and a gap up to byte 3840. As an overflow page it points at page PAGES_MAX.
  const page = () => ({ pgno: 9, data: Uint8Array.of(2, 0, 0, 0, 0, 15, 0, ...Array(4089).fill(7)).buffer });
  expect(withEmptyGap(page(), PAGES_MAX - 1)!.subarray(12, 3840)).toEqual(Buffer.alloc(3828));
  expect(withEmptyGap(page(), PAGES_MAX)).toBeUndefined();
});
