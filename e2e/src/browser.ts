import { execa } from 'execa';
import { type Browser, chromium, type Page } from 'playwright-core';

/** The machine's own Chromium, if it has one. */
export async function chromiumPath(): Promise<string | undefined> {
  const { stdout } = await execa('which', ['chromium', 'chromium-browser', 'google-chrome'], {
    reject: false,
    lines: true,
  });
  if (!stdout[0] && process.env.CI) throw new Error('install Chromium');
  return stdout[0];
}

export function openBrowser(executablePath: string | undefined): Promise<Browser> {
  // It resolves no name, so it reaches only loopback.
  return chromium.launch({
    executablePath,
    args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
}

const PHONE = { width: 375, height: 667 };

/** Checks that the page fits a phone, and keeps pictures of it if DIBS_SCREENSHOTS names a folder. */
export async function look(page: Page, name: string) {
  for (const [size, viewport] of Object.entries({ phone: PHONE, desktop: { width: 1200, height: 560 } })) {
    await page.setViewportSize(viewport);
    // A chart takes its new width in the next frame.
    await page.evaluate('new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))');
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(viewport.width);
    if (process.env.DIBS_SCREENSHOTS)
      await page.screenshot({ path: `${process.env.DIBS_SCREENSHOTS}/${name}-${size}.png`, fullPage: true });
  }
}

export async function signIn(page: Page, key: string) {
  await page.locator('[name=key]').fill(key);
  await page.keyboard.press('Enter');
}

export async function openConsole(browser: Browser, url: string, key: string, hash = '') {
  const page = await browser.newPage({ timezoneId: 'Asia/Shanghai' });
  await page.goto(`${url}/console${hash}`);
  await signIn(page, key);
  return page;
}

/** Waits until this part of the page has the text. */
export function shows(page: Page, region: string, text: string | RegExp) {
  return page.locator(`[aria-label="${region}"]`, { hasText: text }).waitFor();
}

/** Presses a button, fills its dialog, and confirms. */
export async function act(page: Page, button: string, fields: Record<string, string> = {}) {
  await page.getByRole('button', { name: button, exact: true }).click();
  for (const [name, value] of Object.entries(fields)) await page.locator(`dialog [name=${name}]`).fill(value);
  await page.getByRole('button', { name: 'Confirm' }).click();
}
