import { DibsAdmin } from '@dibs/client';
import type { Browser, Page } from 'playwright-core';
import { act, chromiumPath, look, openBrowser, openConsole, shows, signIn } from './browser';
import { embedded, type Site } from './site';

const path = await chromiumPath();
let [browser, site, client] = [] as unknown as [Browser, Site, DibsAdmin];
const keys: Record<string, string> = {};

async function find(page: Page, text: string, kind = 'Name') {
  await page.getByRole('search').getByRole('textbox').fill(text);
  await page.getByRole('button', { name: kind, exact: true }).click();
}

(path ? describe : describe.skip)('the console, in Chromium', () => {
  beforeAll(async () => {
    [browser, site] = await Promise.all([openBrowser(path), embedded()]);
    client = new DibsAdmin(site.url, site.environment.DIBS_ADMIN_KEY);
    for (const role of ['viewer', 'support', 'admin'] as const)
      keys[role] = (await client.addKey(`a-${role}`, role)).key;
    await client.register('Maple', '42');
    await client.rename('Maple', 'Birch', '42');
  });
  afterAll(() => Promise.all([browser.close(), site.stop()]));

  test('signing in says what is wrong with a key, and signing out or a revocation clears the page', async () => {
    const page = await openConsole(browser, site.url, site.environment.DIBS_SERVICE_KEY!, '#/names/birch');
    await page.getByText("This is a backend's key").waitFor();
    await signIn(page, '密钥');
    await page.getByText('does not know this key').waitFor();
    await signIn(page, keys.viewer!);
    await shows(page, 'Answer', 'Taken by 42');
    expect(await page.getByRole('main').getByRole('button').count()).toBe(0);
    await page.getByRole('button', { name: 'Sign out' }).click();
    expect(page.url() + (await page.content())).not.toMatch(/birch/i);

    await signIn(page, (await client.addKey('leaver', 'viewer')).key);
    await shows(page, 'Health', 'All is well');
    await page.locator('.u-legend').first().waitFor();
    expect(await page.getByRole('main').innerText()).not.toMatch(/redis|lag/i);
    await client.revokeKey('leaver');
    await page.getByText('have been revoked').waitFor();
    expect(await page.evaluate('localStorage.length + sessionStorage.length + document.cookie.length')).toBe(
      0,
    );
  });

  test("a name's page opens with the plain answer, and a slow look-up does not overwrite a later one", async () => {
    const page = await openConsole(browser, site.url, keys.support!, '#/names/MAPLE');
    await shows(page, 'Answer', /Held until .* GMT\+8, for 42.*Stored as\s*Maple.*Next name\s*Birch/s);
    await page.getByRole('region', { name: 'Answer' }).getByRole('link', { name: 'Birch' }).click();
    await shows(page, 'Answer', /Taken by 42.*Former name\s*Maple/s);
    await look(page, 'console-name');
    const held = new Promise<any>((resolve) => page.route(/usernames\/slow$/, resolve));
    await find(page, 'slow');
    const slow = await held;
    await find(page, 'adm1n');
    await shows(page, 'Answer', 'Reserved by the rule “admin”');
    await Promise.all([page.waitForResponse(/usernames\/slow$/), slow.continue()]);
    await find(page, '42', 'Owner');
    await shows(page, 'Owner 42', /Maple/);
    await page.goBack();
    await page.getByRole('button', { name: '中文' }).click();
    await shows(page, '结论', '被规则“admin”');
    await look(page, 'console-zh');
  });

  test('support acts with a reason and a confirmation, names stay text, and a long history comes in pages', async () => {
    const [name, owner] = ['<img src=x>/%', '<b>7</b>'];
    const page = await openConsole(browser, site.url, keys.support!);
    await find(page, name);
    await shows(page, 'Answer', 'Not allowed');
    await act(page, 'Assign', { owner });
    expect(await client.lookUp(name)).toBeUndefined();
    await page.locator('dialog [name=reason]').fill('<i>why');
    await look(page, 'console-dialog');
    await page.keyboard.press('Enter');
    await shows(page, 'Answer', `Taken by ${owner}`);
    for (let count = 0; count < 14; count++)
      for (const action of ['lock', 'unlock'] as const)
        await client.support(action, name, { actor: 'kim', reason: 'again' });
    await act(page, 'Lock', { reason: 'dispute' });
    await page.getByRole('button', { name: 'Show more' }).click();
    await shows(page, 'History', /dispute.*a-support\s*<i>why/s);
    await act(page, 'Unlock', { reason: 'settled' });
    await act(page, 'Transfer', { owner: '8', reason: 'sold' });
    await shows(page, 'Answer', 'Taken by 8');
    await act(page, 'Rename', { to: 'birch', reason: 'tidy' });
    await page.getByRole('dialog').getByText('is taken').waitFor();
    await page.getByRole('button', { name: 'Close' }).click();
    await act(page, 'Release', { reason: 'abuse' });
    await shows(page, 'Answer', 'Held until');

    await page.getByRole('link', { name: 'Audit log' }).click();
    await page.getByLabel('Actor').fill('a-support');
    await page.keyboard.press('Enter');
    await shows(page, 'Audit log', /release.*transfer.*unlock.*lock.*assign/s);
    await look(page, 'console-audit');
    expect(await page.locator('img, b, i').count()).toBe(0);
    await find(page, '8', 'Owner');
    await act(page, 'Erase', { reason: 'ticket 9' });
    await page.getByText('Names that stay blocked: 1').waitFor();
  });

  test('a rule is previewed by anyone, and added and removed by an admin', async () => {
    const [support, admin] = [
      await openConsole(browser, site.url, keys.support!, '#/rules'),
      await openConsole(browser, site.url, keys.admin!, '#/rules'),
    ];
    for (const page of [support, admin]) {
      await page.getByLabel('Pattern').fill('b1rch');
      await page.getByLabel('Names to try').fill('birch_hq, birches');
      await page.keyboard.press('Enter');
      await shows(page, 'Try a rule', /matches 1 of .*birch_hq\s*matches.*birches\s*does not match/s);
    }
    expect(await support.getByRole('button', { name: 'Add the rule' }).count()).toBe(0);
    await act(admin, 'Add the rule', { reason: 'a brand' });
    await shows(admin, 'Rules', 'a brand');
    await look(admin, 'console-rules');
    await act(admin, 'Remove', { reason: 'a slip' });
    await shows(admin, 'Rules', 'None');
  });
});
