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

test.each<[string, () => Promise<Site>]>([
  ['a registry', () => embedded({}, unzipped('damaged/dibs.sqlite'))],
  [
    'an export',
    async () => {
      const restored = await embedded();
      await restored.json('import', fixture('damaged/during-writes.jsonl'));
      return restored;
    },
  ],
])('%s that 0.1.0 damaged can be written', async (_, open) => {
  site = await open();
  const lateRelease = { body: { ownerId: 'owner-elm' }, headers: { 'idempotency-key': 'key-late' } };
  expect([
    (await site.rename('oak', 'pine', 'owner-oak')).status,
    (await site.call('POST', '/v1/usernames/elm/release', lateRelease)).status,
    (await site.lookUp('elm')).status,
    (await site.register('fir')).status,
  ]).toEqual([200, 200, 410, 201]);
});

test("what 0.1.0's support took away, its owner cannot take back", async () => {
  site = await embedded({}, unzipped('embedded/dibs.sqlite'));
  expect([
    (await site.rename('polite', 'forced', 'owner-forced')).status,
    (await site.post('/usernames', { username: 'seized', ownerId: 'owner-seized', reclaim: true })).status,
    (await site.rename('birch', 'renamed', 'owner-renamed')).status,
  ]).toEqual([409, 409, 200]);
});
