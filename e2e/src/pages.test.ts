import { once } from 'node:events';
import { createServer } from 'node:http';
import type { Browser, Page } from 'playwright-core';
import { chromiumPath, look, openBrowser } from './browser';
import { embedded, type Site } from './site';

const path = await chromiumPath();
let browser: Browser;
let site: Site;

const says = (page: Page, text: string) =>
  page.locator('dibs-username [role=status]', { hasText: text }).waitFor();

async function openDemo(locale = 'en', url = site.url) {
  const page = await browser.newPage({ locale });
  const asked: string[] = [];
  page.on('request', (request) => asked.push(...new URL(request.url()).searchParams.getAll('username')));
  await page.goto(url);
  return { page, asked, input: page.locator('[name=username]') };
}

(path ? describe : describe.skip)('in Chromium', () => {
  beforeAll(async () => {
    [browser, site] = await Promise.all([openBrowser(path), embedded()]);
    for (const name of ['maple', '张三']) await site.register(name);
  });
  afterAll(() => Promise.all([browser.close(), site.stop()]));

  test('the demo checks once the typing pauses, holds back a taken name, and offers others', async () => {
    const { page, asked, input } = await openDemo();
    await page.clock.install();
    await page.clock.pauseAt(Date.now() + 60_000);
    await page.getByLabel('Username').pressSequentially('maple');
    await page.clock.resume();
    await says(page, 'This username is taken.');
    expect([
      asked,
      await input.getAttribute('aria-invalid'),
      await page.evaluate('document.forms[0].checkValidity()'),
    ]).toEqual([['maple'], 'true', false]);
    await look(page, 'demo');

    await page.getByRole('group', { name: 'Available instead' }).getByRole('button').first().click();
    await says(page, 'This username is available.');
    expect(await input.inputValue()).toMatch(/.maple|maple./);
    await page.getByRole('button', { name: 'Continue' }).click();
    await page.getByLabel('Service key').fill(site.environment.DIBS_SERVICE_KEY!);
    await page.getByRole('button', { name: 'Register it' }).click();
    await says(page, 'This username is taken.');
    await page.getByText('Next, put the field').waitFor();
  });

  test('it speaks Chinese, and waits for the input method', async () => {
    const { page, asked, input } = await openDemo('zh-CN');
    const keyboard = await page.context().newCDPSession(page);
    await input.focus();
    await keyboard.send('Input.imeSetComposition', { text: 'zhang san', selectionStart: 9, selectionEnd: 9 });
    await page.waitForTimeout(600);
    await keyboard.send('Input.insertText', { text: '张三' });
    await says(page, '用户名已被占用');
    expect(asked).toEqual(['张三']);
    await look(page, 'demo-zh');
    await page.getByRole('button', { name: 'English' }).click();
    await says(page, 'This username is taken.');
    await page.reload();
    await page.getByRole('button', { name: '中文' }).waitFor();
  });

  test('long suggestions fit a phone, and do not move the button', async () => {
    const { page, input } = await openDemo();
    await page.setViewportSize({ width: 320, height: 600 });
    const place = () => page.getByRole('button', { name: 'Continue' }).boundingBox();
    const before = await place();
    await input.fill('W'.repeat(31));
    await page.getByText('Available instead').waitFor();
    expect([await place(), await page.evaluate('document.documentElement.scrollWidth')]).toEqual([
      before,
      320,
    ]);
  });

  test('a late answer is ignored, and a failed check does not block the form', async () => {
    const { page, input } = await openDemo();
    const held = new Promise<any>((resolve) => page.route(/username=maple/, resolve));
    await input.fill('maple');
    const late = await held;
    await input.fill('birch');
    await says(page, 'available');
    await late.continue();
    await page.waitForTimeout(300);
    expect(await page.locator('dibs-username').getAttribute('state')).toBe('available');

    await page.route(/username=oak/, (route) => route.abort());
    await input.fill('oak');
    await says(page, 'You can still go on');
    expect(await page.evaluate('document.forms[0].checkValidity()')).toBe(true);
  });

  test("the field works in another origin's form, and solves a challenge by itself", async () => {
    const other = createServer((_, response) =>
      response.setHeader('content-type', 'text/html')
        .end(`<script type="module" src="${strict.url}/assets/field.js"></script>
        <form lang="en"><dibs-username endpoint="${strict.url}"><input name="username"></dibs-username></form>`),
    ).listen(0, '127.0.0.1');
    await once(other, 'listening');
    const origin = `http://127.0.0.1:${(other.address() as any).port}`;
    const strict = await embedded({ DIBS_CHALLENGE_AFTER: '0', DIBS_CORS_ORIGINS: origin });
    try {
      const { page, asked, input } = await openDemo('en', origin);
      await input.fill('birch');
      await says(page, 'This username is available.');
      expect(asked).toEqual(['birch', 'birch']);
    } finally {
      other.close().closeAllConnections();
      await strict.stop();
    }
  });
});
