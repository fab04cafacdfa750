import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLI } from '@dibs/stack';
import { eventually, launch, temporaryFolder } from '@dibs/testing';
import { parse } from 'csv-parse/sync';
import { problem } from './api';
import { embedded, type Site } from './site';

const folder = temporaryFolder();
const file = (name: string, content = '') => (
  writeFileSync(join(folder.path, name), content),
  join(folder.path, name)
);
let site: Site;
beforeEach(async () => (site = await embedded()));
afterEach(() => site.stop());
afterAll(folder.remove);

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
const csv = (rows: string[]) => ['User Name,user_id,created', ...rows].join('\n');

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
  expect((await site.cli('export')).stdout).toBe(before);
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
    file('big.csv', csv(Array.from({ length: 15_000 }, (_, n) => `name${1e5 + n},${n},`))),
    '--work-dir',
    work.path,
  ];
  const first = launch(CLI, args, site.environment);
  await eventually(async () => expect((await site.lookUp('name106000')).status).toBe(200));
  await first.stop('SIGKILL');
  const { resumed, imported, alreadyThere } = await site.json(...args);
  expect([resumed, imported + alreadyThere, alreadyThere < 5000, readdirSync(work.path)]).toEqual([
    true,
    15_000,
    true,
    [],
  ]);
  work.remove();
});

test('a migration calls no name available, and finishes only after a clean verify', async () => {
  await site.json('migration', 'begin');
  expect(await site.call('GET', '/v1/check?username=birch')).toMatchObject(problem(503, 'migrating'));
  expect(await site.lookUp('birch')).toMatchObject(problem(503, 'migrating'));
  expect((await site.register('x', 'extra')).status).toBe(201);
  await site.register('elm', 'wrong');
  await site.json('import', file('m.csv', csv(['oak,1,', 'elm,2,'])));
  expect((await site.checkAll(['oak', 'birch'])).map(({ reason, error }) => reason ?? error)).toEqual([
    'taken',
    'unavailable',
  ]);

  const source = file('m.csv', csv(['oak,1,', 'OAK,5,', 'elm,2,', 'fir,3,']));
  const report = file('report.csv');
  const differences = { names: 3, missing: 1, extra: 1, otherOwner: 1, lost: 1, clean: false };
  expect(await site.json('verify', source, '--report', report)).toMatchObject({
    ...differences,
    repaired: 0,
  });
  expect(parse(readFileSync(report), { from: 2 }).map(String)).toEqual([
    'other_owner,elm,2,wrong,false',
    'missing,fir,3,,false',
    'extra,x,,extra,false',
  ]);
  expect(await site.json('verify', source, '--as-of', '2020-01-01T00:00:00Z')).toMatchObject({
    missing: 1,
    extra: 0,
    otherOwner: 0,
    newer: 2,
  });
  expect(await site.json('verify', source, '--repair', '--max-removals', '2')).toMatchObject({
    ...differences,
    repaired: 3,
  });
  expect((await site.json('migration', 'finish')).code).toBe('not_verified');

  expect(await site.cli('verify', source)).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('3 names, clean'),
  });
  expect((await site.cli('status')).stdout).toMatch(
    /migrating since .*\nverify .* clean\nverify .* 3 repaired/,
  );
  await site.json('migration', 'finish');
  expect([(await site.check('birch')).available, (await site.register('y')).status]).toEqual([true, 422]);
});

test('a row with a bad date is imported undated, and unreadable rows hold a migration back until they are accepted', async () => {
  await site.json('migration', 'begin');
  await site.register('kept', '9');
  const rows = [
    'oak,1,2023-02-30',
    'elm,2,unknown',
    'ELM,3,2020-01-01',
    'fir,4,25/01/2024',
    'ash,5,01/25/2024',
    'yew,,',
    ',9,',
  ];
  const [source, report] = [file('u.csv', csv(rows)), file('report.csv')];
  const flags = ['--date-order', 'dmy', '--report', report];
  expect(await site.json('import', source, ...flags)).toMatchObject({
    imported: 4,
    lost: 1,
    undated: 3,
    unreadable: 2,
  });
  expect(readFileSync(report, 'utf8')).toContain(
    '2,imported,oak,1,undated: the time 2023-02-30 is not understood',
  );
  expect([(await site.lookUp('oak')).body.ownerId, (await site.lookUp('elm')).body.ownerId]).toEqual([
    '1',
    '3',
  ]);

  expect(await site.cli('verify', source, ...flags, '--repair', '--accept-unreadable', '1')).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('--accept-unreadable 2'),
  });
  expect(readFileSync(report, 'utf8')).toContain('unreadable,yew');
  expect([(await site.json('migration', 'finish')).code, (await site.lookUp('kept')).status]).toEqual([
    'not_verified',
    200,
  ]);
  expect(await site.cli('verify', source, ...flags, '--accept-unreadable', '2')).toMatchObject({
    exitCode: 0,
  });
  expect((await site.json('migration', 'finish')).mode).toBe('normal');
});

test.each([
  [['import', 'postgres://reader:hunter2@127.0.0.1/site/users']],
  [['import', 'mysql://127.0.0.1:1/hunter2@127.0.0.1/site/users']],
  [['shard', 'add', 'mysql://127.0.0.1:1/hunter2?@127.0.0.1/dibs']],
  [['verify', 'mysql:/reader:hunter2@127.0.0.1/site/users']],
  [['mysql://reader:hunter2@127.0.0.1/site/users']],
])('%j fails without showing the password', async (args) => {
  const { exitCode, stdout, stderr } = await site.cli(...args);
  expect([exitCode, stdout + stderr]).toEqual([1, expect.not.stringContaining('hunter2')]);
});
