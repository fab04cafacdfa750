import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createLog, Runtime } from '@dibs/runtime';
import { CLI } from '@dibs/stack';
import { eventually, hasPostgres, launch, postgresServer, temporaryFolder } from '@dibs/testing';
import { parse } from 'csv-parse/sync';
import pg from 'pg';
import { csv, useFiles } from './files';
import { contentOf } from './release';
import { embedded, type Site } from './site';

const { folder, file } = useFiles();
let site: Site;
beforeEach(async () => (site = await embedded()));
afterEach(() => site.stop());

const ROWS = [
  'bob,10,2020-01-02',
  'Bob,11,2019-05-13',
  'BOB,11,2021-01-01',
  '=1+1,12,',
  'maple,007,',
  ',14,',
  'alive,15,2001-01-01',
  'ТОМ,9,',
  'tom,100,',
];

test('every row ends in one class, the same in a dry run and in any order, and a second run changes nothing', async () => {
  await site.register('alive', 'ann');
  const counts = { rows: 9, imported: 3, grandfathered: 1, alreadyThere: 1, lost: 3, unreadable: 1 };
  const report = file('report.csv');
  expect(await site.json('import', file('a.csv', csv(ROWS)), '--dry-run', '--report', report)).toMatchObject(
    counts,
  );
  expect((await site.lookUp('maple')).status).toBe(404);

  const lines = parse(readFileSync(report), { bom: true, columns: true }) as any[];
  expect(lines.map((row) => [row.line, row.class, row.username]).sort()).toEqual([
    ['10', 'lost', 'tom'],
    ['2', 'lost', 'bob'],
    ['5', 'grandfathered', "'=1+1"],
    ['7', 'unreadable', ''],
    ['8', 'lost', 'alive'],
  ]);

  expect(await site.json('import', file('b.csv', csv(ROWS.toReversed())))).toMatchObject(counts);
  expect((await site.lookUp('bob')).body).toMatchObject({
    username: 'Bob',
    ownerId: '11',
    createdAt: '2019-05-13T00:00:00.000Z',
  });
  for (const { suggestion } of lines.filter((row) => row.class === 'lost'))
    expect((await site.check(suggestion)).available).toBe(true);

  const before = (await site.cli('export')).stdout;
  expect(await site.json('import', file('a.csv', csv(ROWS)))).toMatchObject({
    imported: 0,
    grandfathered: 0,
    alreadyThere: 5,
    lost: 3,
  });
  expect(contentOf((await site.cli('export')).stdout)).toEqual(contentOf(before));
});

test('ambiguous dates stop an import before it writes, until the file or a flag settles them', async () => {
  const rows = ['oak,1,01/02/2024', 'OAK,2,02/01/2024'];
  expect(await site.cli('import', file('d.csv', csv(rows)))).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/01\/02\/2024 on line 2 .* --date-order/),
  });
  expect((await site.lookUp('oak')).status).toBe(404);
  await site.json('import', file('d.csv', csv([...rows, 'elm,3,25/01/2024'])));
  await site.json('import', file('d.csv', csv(rows).replace(/oak/gi, 'fir')), '--date-order', 'mdy');
  expect([(await site.lookUp('oak')).body.ownerId, (await site.lookUp('fir')).body.ownerId]).toEqual([
    '2',
    '1',
  ]);
});

test('an import that is killed goes on where it stopped, and leaves nothing behind', async () => {
  const work = temporaryFolder();
  const args = [
    'import',
    file('big.csv', csv(Array.from({ length: 30_000 }, (_, n) => `name${1e5 + n},${n},`))),
    '--work-dir',
    work.path,
  ];
  const first = launch(CLI, args, site.environment);
  const names = Array.from({ length: 100 }, (_, n) => `name${1e5 + n}`);
  await eventually(async () =>
    expect((await site.checkAll(names)).filter(({ available }) => !available).length).toBeGreaterThan(30),
  );
  await first.stop('SIGKILL');
  const { resumed, imported, alreadyThere } = await site.json(...args);
  expect([resumed, imported + alreadyThere, alreadyThere <= 8000, readdirSync(work.path)]).toEqual([
    true,
    30_000,
    true,
    [],
  ]);
  work.remove();
});

test('how a source was read is shown before the first write, and a doubt stops the import with nothing stored', async () => {
  const source = 'e2e/fixtures/imports/soft-deleted.csv';
  expect(await site.cli('import', source)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('--deleted-field deleted_at'),
  });
  expect((await site.lookUp('maple_fox')).status).toBe(404);

  const flags = ['--deleted-field', 'deleted_at'];
  expect((await site.cli('import', source, ...flags, '--dry-run')).stdout).toMatch(
    /comma-separated text; rows: 2[^]*owner +id\n[^]*3: maple_fox belongs to 101, since 2019-03-04T05:06:07.000Z\n2 rows: 1 imported/,
  );
  const { stdout, stderr } = await site.cli('import', source, ...flags, '--json');
  const fields = { username: 'username', owner: 'id', created: 'created_at', deleted: 'deleted_at' };
  expect(JSON.parse(stderr)).toMatchObject({ sources: [{ fields, examples: [{ ownerId: '101' }] }] });
  expect(JSON.parse(stdout)).toMatchObject({ rows: 2, imported: 1, deleted: 1, ...JSON.parse(stderr) });
  expect(await site.json('verify', source, ...flags)).toMatchObject({ clean: true, sources: [{ fields }] });
});

test('importers that run at once, on parts of a source or on separate files, agree on the winners and report every loser', async () => {
  const rowsOf = (stem: string) =>
    Array.from({ length: 900 }, (_, n) => `${stem}_${n % 300},${n},${2000 + ((n * 7) % 11)}-01-01`);
  const oldest = (rows: string[]) =>
    Object.fromEntries(
      rows.map((row) => row.split(',')).sort((a, b) => b[2]!.localeCompare(a[2]!) || +b[1]! - +a[1]!),
    );
  const whole = file('whole.csv', csv(rowsOf('oak')));
  const runs = [
    ...[1, 2, 3].map((part) => [whole, '--part', `${part}/3`]),
    ...[0, 1, 2].map((part) => [
      file(`part${part}.csv`, csv(rowsOf('elm').slice(300 * part, 300 * part + 300))),
    ]),
  ];
  const results = await Promise.all(
    runs.map((args, at) => site.json('import', ...args, '--report', file(`report${at}.csv`))),
  );
  expect(results.reduce((sum, { rows }) => sum + rows, 0)).toBe(1800);

  const stored = (await site.cli('export')).stdout
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter(({ nameId }) => nameId);
  const winners = oldest([...rowsOf('oak'), ...rowsOf('elm')]);
  expect(Object.fromEntries(stored.map(({ username, ownerId }) => [username, ownerId]))).toEqual(winners);
  const reported = runs.flatMap(
    (_, at) =>
      parse(readFileSync(join(folder.path, `report${at}.csv`)), { bom: true, columns: true }) as any[],
  );
  expect(reported.map((row) => `${row.username},${row.owner_id}`).sort()).toEqual(
    [...rowsOf('oak'), ...rowsOf('elm')]
      .map((row) => row.split(','))
      .filter(([name, owner]) => winners[name!] !== owner)
      .map(([name, owner]) => `${name},${owner}`)
      .sort(),
  );
  const offers = reported
    .filter(({ username }) => username.startsWith('oak'))
    .map(({ suggestion }) => suggestion);
  expect(new Set(offers).size).toBe(600);
});

(hasPostgres || process.env.CI ? test : test.skip)(
  'a PostgreSQL table is read whole, with its ids exact and its times in any zone',
  async () => {
    const runtime = new Runtime(createLog('test', 'silent'));
    try {
      const url = await postgresServer(runtime);
      const db = new pg.Client(url);
      await db.connect();
      await db.query(`CREATE SCHEMA auth; CREATE TABLE auth."Users" (id bigint, "userName" text, created_at timestamptz, deleted boolean);
      INSERT INTO auth."Users" VALUES (9223372036854775807, '李四', '2020-01-02 03:04:05.25-05', false), (2, 'NULL', NULL, false), (3, 'gone', NULL, true);
      INSERT INTO auth."Users" SELECT n, 'name' || n FROM generate_series(10, 2509) n;
      ALTER DATABASE postgres SET TimeZone = 'Asia/Shanghai'; ALTER DATABASE postgres SET DateStyle = 'SQL, DMY';
      CREATE USER reader; GRANT USAGE ON SCHEMA auth TO reader; GRANT SELECT ON auth."Users" TO reader; ALTER TABLE auth."Users" ENABLE ROW LEVEL SECURITY`);
      await db.end();

      const table = `${url}/auth.Users`;
      expect((await site.cli('import', table.replace('postgres@', 'reader@'))).stderr).toMatch(
        /row-level security/,
      );
      expect((await site.cli('import', table)).stderr).toMatch(/--deleted-field deleted/);
      expect(await site.json('import', table, '--deleted-field', 'deleted')).toMatchObject({
        rows: 2503,
        imported: 2501,
        grandfathered: 1,
        deleted: 1,
      });
      expect((await site.lookUp('李四')).body).toMatchObject({
        ownerId: '9223372036854775807',
        createdAt: '2020-01-02T08:04:05.250Z',
      });
    } finally {
      await runtime.stop();
    }
  },
);
