import { DibsAdmin } from '@dibs/client';
import { act as onPart, dibs, during, eventually, healthy, setting } from '@dibs/testing';
import type { Browser, Page } from 'playwright-core';
import { newNames } from './api';
import { act, chromiumPath, look, openBrowser, openConsole, shows, signIn } from './browser';
import { checkAll, kafka, registerNew, withRedis } from './cluster';
import { secondCluster } from './site';

const path = await chromiumPath();
const client = () => new DibsAdmin(setting('DIBS_URL'), setting('DIBS_ADMIN_KEY'));
let [browser, page] = [] as unknown as [Browser, Page];
const says = (text: string | RegExp) => shows(page, 'Health', text);
const open = (hash: string) => page.evaluate(`location.hash = '${hash}'`);

(path ? describe : describe.skip)('the console, on a cluster', () => {
  beforeAll(async () => {
    // Other tests have killed nodes of their own.
    await withRedis(
      async (redis) => redis.del('none', ...(await redis.keys('dibs:seen:*'))),
      'DIBS_JOBS_REDIS_URL',
    );
    browser = await openBrowser(path);
    page = await openConsole(browser, setting('DIBS_URL'), setting('DIBS_ADMIN_KEY'));
    page.setDefaultTimeout(60_000);
  });
  afterAll(() => browser.close());

  test('when all is well it says so, has no job waiting, and draws the checks', async () => {
    const [{ username }] = await registerNew(1);
    await eventually(async () => {
      await checkAll([...Array(30).fill(username), 'admin', ...newNames(200)]);
      expect(await page.locator('.u-legend').first().innerText()).toMatch(/filter\s*:?\s*[1-9]/);
    });
    await says('All is well');
    expect((await client().status()).queues).toContainEqual(
      expect.objectContaining({ name: 'snapshots', delayed: 0 }),
    );
    await look(page, 'console');
  });

  // Those that start slowly are frozen, which a caller notices later than a death.
  test.each([
    ['kill', 'redis', 'The cache Redis does not answer'],
    ['kill', 'redis-jobs', 'The jobs Redis does not answer'],
    ['pause', 'minio', 'bucket cannot be read'],
    ['pause', 'kafka', 'The log of shard 0 lags'],
    ['pause', 'mysql-0', 'Shard 0 does not answer'],
    ['kill', 'sync-worker', 'No sync-worker is running'],
    ['kill', 'register-api', 'The status is not known'],
    ['kill', 'gateway', 'The status is not known'],
  ] as const)('after a %s of %s it says: %s', async (fault, part, text) => {
    await during(fault, part, () => says(text));
    await page.getByText(text).first().waitFor({ state: 'detached' });
  });

  test('a lag is still shown when check-api has died too, and so is the dead node, also by the command line', async () => {
    await during('pause', 'connect', async () => {
      await onPart('kill', 'check-api');
      await says(/No check-api is running.*has died.*of shard 0 lag by/s);
      await shows(page, 'Nodes', /check-api.*lost/s);
      await look(page, 'console-trouble');
      expect((await dibs(['status'])).stdout).toMatch(
        /critical: No check-api is running[^]*warning: The events or cache marks of shard 0 lag/,
      );
      await onPart('start', 'check-api');
    });
    await says('All is well');
  });

  test("with a name's shard down, its page says that nothing is known", async () => {
    const { username } = (await registerNew(16)).find(({ nameId }) => nameId >= '8');
    await during('pause', 'mysql-1', async () => {
      await open(`#/names/${username}`);
      await Promise.all([
        says('Shard 1 does not answer'),
        shows(page, 'Answer', 'Not known'),
        shows(page, 'History', 'Not known'),
      ]);
    });
    await page.getByRole('region', { name: 'Answer' }).getByRole('button').click();
    await shows(page, 'Answer', 'Taken by');
  });

  test('without a builder a hole stays, and a rebuild waits, also through a reload and a lost answer', async () => {
    await open('#/snapshots');
    await onPart('kill', 'bloom-builder');
    await onPart('pause', 'check-api');
    await act(page, 'Scan the shards');
    await shows(page, 'Rebuilding', 'waits for a builder');
    const admin = kafka().admin();
    await admin.fetchTopicOffsets('dibs.changes.1');
    await admin
      .deleteTopicRecords({ topic: 'dibs.changes.1', partitions: [{ partition: 0, offset: '-1' }] })
      .finally(() => admin.disconnect());
    await onPart('resume', 'check-api');
    await says(/shard 1 has a hole.*No bloom-builder/s);
    await page.reload();
    await page.route(/status$/, (route) => route.abort(), { times: 1 });
    await signIn(page, setting('DIBS_ADMIN_KEY'));
    await shows(page, 'Rebuilding', 'waits for a builder');
    await onPart('start', 'bloom-builder');
    await Promise.all([
      shows(page, 'Rebuilding', 'Published snapshot'),
      shows(page, 'Snapshots', 'Full scan'),
      says('All is well'),
    ]);
    await look(page, 'console-snapshots');
    await healthy();
  });

  test('a restore and a reshard are shown while they last, and are in the audit log', async () => {
    const site = await secondCluster();
    try {
      page = await openConsole(browser, site.url, site.environment.DIBS_ADMIN_KEY!);
      await site.admin('POST', '/restore/begin', { salt: 'a'.repeat(22) });
      await says('A restore has not finished');
      await eventually(async () => expect((await site.cli('restore', 'abort')).exitCode).toBe(0));
      await site.cli('reshard', 'run', '--drain', '1', '--percent', '1');
      await Promise.all([says('A reshard has not been finished'), shows(page, 'Reshard', 'slots moved')]);
      await open('#/audit');
      await shows(page, 'Audit log', /reshard.run.*restore.abort.*restore.begin/s);
    } finally {
      await site.stop();
    }
  });
});
