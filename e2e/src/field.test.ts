import { once } from 'node:events';
import { createServer } from 'node:http';
import type { Browser } from 'playwright-core';
import { chromiumPath, openBrowser } from './browser';
import { embedded, type Site } from './site';

const path = await chromiumPath();
let [browser, site, origin, html] = [] as unknown as [Browser, Site, string, string];
const server = createServer((request, response) =>
  response.setHeader('content-type', 'text/html; charset=utf-8').end(request.url === '/' ? html : 'sent'),
);

/** A form of another origin, whose own handler notes what it is sent. */
async function openForm(attributes = '', inner = '<input name="username">', prevent = true) {
  html = `<script type="module" src="${site.url}/assets/field.js"></script><script>var sent = [];</script>
    <form lang="en" action="/sent" onsubmit="sent.push(this.username.value); return ${!prevent}">
    <dibs-username endpoint="${site.url}" ${attributes}>${inner}</dibs-username><button id="go">Save</button></form>`;
  const page = await browser.newPage();
  await page.goto(origin);
  return {
    page,
    input: page.locator('input'),
    is: (state: string) => page.locator(`dibs-username[state=${state}]`).waitFor({ state: 'attached' }),
    sent: () => page.evaluate('sent'),
    untilSent: () => page.waitForFunction('sent.length > 0'),
    inInput: (code: string) => page.evaluate(`document.querySelector('input').${code}`),
  };
}

(path ? describe : describe.skip)('the field, in Chromium', () => {
  beforeAll(async () => {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    origin = `http://127.0.0.1:${(server.address() as any).port}`;
    [browser, site] = await Promise.all([openBrowser(path), embedded({ DIBS_CORS_ORIGINS: origin })]);
    await site.register('maple');
  });
  afterAll(() => Promise.all([browser.close(), site.stop(), server.close().closeAllConnections()]));

  test("the person's own name can be saved, in any capitals, and comes back on Reset", async () => {
    const { page, input, is, sent } = await openForm(
      'current="maple"',
      '<input name="username" value="Maple">',
    );
    await is('current');
    await input.fill('admin');
    await is('unavailable');
    await page.evaluate('document.forms[0].reset()');
    await is('current');
    await page.click('#go');
    expect(await sent()).toEqual(['Maple']);
  });

  test.each(['maple', '   '])(
    'Enter before the answer does not send %j, and then sends a free name once',
    async (name) => {
      const { input, is, sent, untilSent } = await openForm();
      await input.fill(name);
      await input.press('Enter');
      await is('unavailable');
      await input.fill('birch');
      await input.press('Enter');
      await input.press('Enter');
      await untilSent();
      expect(new Set((await sent()) as string[])).toEqual(new Set(['birch']));
    },
  );

  test('a value from a script or an unfinished input method is checked before it is sent', async () => {
    const { page, input, is, sent, untilSent, inInput } = await openForm();
    await input.focus();
    const keyboard = await page.context().newCDPSession(page);
    await keyboard.send('Input.imeSetComposition', { text: 'maple', selectionStart: 5, selectionEnd: 5 });
    await inInput('form.requestSubmit()');
    await is('unavailable');
    await inInput('value = "birch"');
    await page.click('#go');
    await untilSent();
    await inInput('value = "admin"');
    await page.click('#go');
    await is('unavailable');
    expect(await sent()).toEqual(['birch']);
  });

  test('after Back, a name that has been taken meanwhile is not sent again', async () => {
    const { page, input, is } = await openForm('', undefined, false);
    await input.fill('cedar');
    await input.press('Enter');
    await page.getByText('sent').waitFor();
    await site.register('cedar');
    await page.goBack();
    await is('unavailable');
  });

  test('a silent server holds the form back only briefly, and is asked again', async () => {
    const { page, input, is, untilSent } = await openForm();
    const silent = new Promise<any>((resolve) => page.route(/username=maple/, resolve));
    await input.fill('maple');
    await input.press('Enter');
    await silent;
    await untilSent();
    await is('unknown');
    await page.unrouteAll({ behavior: 'ignoreErrors' });
    await is('unavailable');
  });

  test("the page's own validity message stays", async () => {
    const { input, is, inInput } = await openForm();
    await inInput('setCustomValidity("ours")');
    for (const [name, state] of [
      ['maple', 'unavailable'],
      ['birch', 'available'],
    ] as const) {
      await input.fill(name);
      await is(state);
      expect(await inInput('validationMessage')).toBe('ours');
    }
  });

  test('its input may come later, and its HTML may be restored', async () => {
    const { page, input, is } = await openForm('suggest="11"', '');
    await page.evaluate(
      `document.querySelector('dibs-username').innerHTML = '<input name="username" value="maple">'`,
    );
    await is('unavailable');
    await page.evaluate('document.body.innerHTML += ""');
    await page.getByRole('group').getByRole('button').nth(9).waitFor();
    expect([await page.getByRole('status').count(), await page.getByRole('group').count()]).toEqual([1, 1]);
    expect(await input.getAttribute('aria-describedby')).toBe(
      await page.getByRole('status').getAttribute('id'),
    );
  });

  test('a suggestion fires change, and a read-only input gets none', async () => {
    const { page, is, sent, inInput } = await openForm(
      '',
      `<input name="username" value="maple" onchange="sent.push('change')">`,
    );
    await page.getByRole('group').getByRole('button').first().click();
    await is('available');
    expect(await sent()).toEqual(['change']);
    await inInput('readOnly = true');
    await inInput('form.reset()');
    await is('unavailable');
    expect(await page.getByRole('group').count()).toBe(0);
  });
});
