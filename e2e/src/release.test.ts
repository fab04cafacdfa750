import { expectWhole, fixture, RELEASE_SETTINGS, unzipped } from './release';
import { embedded, type Site } from './site';

let site: Site;
afterEach(() => site.stop());

test('a data folder of 0.1.0 opens whole', async () => {
  site = await embedded(RELEASE_SETTINGS, unzipped('embedded/dibs.sqlite'));
  await expectWhole(site, 'embedded');
  expect((await site.checkAll(['MAPLE', 'freed'])).map(({ available }) => available)).toEqual([false, true]);
  expect((await site.json('status')).migration.verifications).toMatchObject([
    { source: 'a.csv', names: 2, clean: false },
  ]);
});

test('an export of 0.1.0 restores whole', async () => {
  site = await embedded(RELEASE_SETTINGS);
  expect(await site.json('import', fixture('embedded/export.jsonl'))).toMatchObject({ alreadyThere: 0 });
  await expectWhole(site, 'embedded');
});
