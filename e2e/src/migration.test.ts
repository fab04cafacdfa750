import { readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { problem } from './api';
import { csv, useFiles } from './files';
import { embedded, type Site } from './site';

const { file } = useFiles();
let site: Site;
beforeEach(async () => (site = await embedded()));
afterEach(() => site.stop());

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
  expect(parse(readFileSync(report), { from: 2 }).map(String).sort()).toEqual([
    'extra,x,,extra,false',
    'missing,fir,3,,false',
    'other_owner,elm,2,wrong,false',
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
