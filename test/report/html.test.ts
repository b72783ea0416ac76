import type { Browser, BrowserContextOptions } from 'playwright-core';
import { afterAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import type { RunRecord } from '../../src/evidence/record.js';
import { renderHtml } from '../../src/report/html/page.js';
import { needs } from '../support/host.js';
import { CHROMIUM, launch } from './browser.js';
import { CANARY, checkRecord, checkResult, HOSTILE, RECORDS, saying, wideRecord } from './records.js';

let browser: Browser | undefined;
beforeEach((context) => needs(context, CHROMIUM !== undefined, 'Chromium on PATH'));
afterAll(() => browser?.close());

async function open(record: RunRecord, options: BrowserContextOptions = {}) {
  browser ??= await launch();
  const page = await browser.newPage(options);
  onTestFinished(() => page.close());
  const requests: string[] = [];
  await page.route('**', (route) => {
    requests.push(route.request().url());
    return route.fulfill({ contentType: 'text/html', body: renderHtml(record) });
  });
  await page.goto('http://127.0.0.1/report.html');
  return { page, requests };
}

test('the verdict comes first, then the picture, and a cell opens by keyboard to A and B side by side', async () => {
  const { page, requests } = await open(checkRecord());
  const headings = await page.locator('h1, h2').allTextContents();
  expect(headings.slice(0, 3)).toEqual(['✕ leaked', 'Where data crossed', 'What to fix']);
  const result = page.locator('details.result', { hasText: 'filesystem /tmp while A is open' });
  expect(await result.locator('mark').first().isVisible()).toBe(false);
  for (const key of ['Tab', 'Tab', 'Enter', 'Tab', 'Tab', 'Enter']) await page.keyboard.press(key);
  await result.locator('mark').first().waitFor();
  expect(await result.locator('mark').allInnerTexts()).toEqual([CANARY, CANARY]);
  expect(await result.locator('.fix').innerText()).toContain('cofferdam worker');
  const [a, b] = await Promise.all((await result.locator('.sides > div').all()).map((side) => side.boundingBox()));
  expect(b.y).toBe(a.y);
  expect(b.x).toBeGreaterThan(a.x + a.width);
  expect(requests).toHaveLength(1);
});

test("an agent's words stay text, and on a phone they do not widen the page", async () => {
  const { page } = await open(checkRecord(), { viewport: { width: 360, height: 700 } });
  const shape = async (record: RunRecord) => {
    await page.setContent(renderHtml(record).replaceAll('<details', '<details open'));
    const all = await page.$$eval('*:not(code)', (found) =>
      found.map((each) => [each.tagName, ...each.getAttributeNames()]),
    );
    return { all, width: await page.evaluate('document.documentElement.scrollWidth') };
  };
  for (const make of Object.values(RECORDS)) {
    const words = HOSTILE + 'W'.repeat(200);
    const { all } = await shape(saying(make(), words.replace(/\S/g, 'x')));
    expect(await shape(saying(make(), words))).toEqual({ all, width: 360 });
    expect(await page.innerText('.reason')).toContain('<script>document.title="run"</script>');
  }
});

test.for(['light', 'dark'] as const)('all text has a contrast of 4.5 or more: %s', async (colorScheme) => {
  const { page } = await open(checkRecord(), { colorScheme });
  const { lowest, pageLight } = await page.evaluate(() => {
    const light = (color: string) => {
      const [r, g, b] = color.match(/[\d.]+/g).map((part) => ((Number(part) / 255 + 0.055) / 1.055) ** 2.4);
      return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const behind = (element: Element): string => {
      const { backgroundColor } = getComputedStyle(element);
      return backgroundColor === 'rgba(0, 0, 0, 0)' ? behind(element.parentElement) : backgroundColor;
    };
    const ratios = [...document.querySelectorAll('main *')].map((element) => {
      const ratio = light(getComputedStyle(element).color) / light(behind(element));
      return Math.max(ratio, 1 / ratio);
    });
    return { lowest: Math.min(...ratios), pageLight: light(behind(document.body)) };
  });
  expect(lowest).toBeGreaterThanOrEqual(4.5);
  expect(pageLight > 0.5).toBe(colorScheme === 'light');
});

test('print unfolds each finding, on white', async () => {
  const { page } = await open(checkRecord(), { colorScheme: 'dark' });
  await page.emulateMedia({ media: 'print' });
  expect(await page.$$eval('mark', (marks) => marks.filter((mark) => mark.checkVisibility()).length)).toBe(5);
  expect(await page.evaluate('getComputedStyle(document.body).backgroundColor')).toBe('rgb(255, 255, 255)');
});

test('of 10,000 results, the one leak is in the picture and the rest cost one element each', async () => {
  const results = Array.from({ length: 9999 }, (_, at) => checkResult(`/p${at}`, 'later', 'isolated'));
  const { page } = await open({ ...checkRecord(), results: [...results, checkResult('/tmp', 'later', 'leaked')] });
  expect(await page.locator('#picture > .scroll .cell.bad').count()).toBe(1);
  expect(await page.evaluate('document.querySelectorAll("*").length')).toBeLessThan(25_000);
  expect(await page.textContent('#evidence')).toContain('/p9998');
});

test('of 500 results, the picture is one screen of surfaces by readers, and each cell opens its worst', async () => {
  const record = wideRecord(/uploads\/tenant-id-case\/(ask|list)/);
  const { page } = await open(record, { viewport: { width: 1200, height: 700 } });
  const picture = page.locator('#picture > .scroll');
  expect(await picture.locator('a.cell').count()).toBe(10 * 7);
  expect((await picture.boundingBox()).height).toBeLessThan(700);
  expect(await picture.evaluate((box) => box.scrollWidth <= box.clientWidth)).toBe(true);
  expect(await picture.locator('.cell.bad').innerText()).toMatch(/leaked\s+list, ask/);
  expect(await page.locator('.cell.empty').count()).toBe(0);
  await picture.locator('.cell.bad').click();
  expect(await page.locator('.result:has(:target) > summary').innerText()).toContain('uploads/tenant-id-case/list');
});

test('sharing that is declared, and did cross, is not counted as clean trials', async () => {
  const results = [{ ...checkResult('same-tenant', 'closed', 'isolated'), expected: true }];
  const { page } = await open({ ...checkRecord(), results });
  const cells = await page.locator('.cell').allTextContents();
  expect(cells).toEqual(Array(2).fill('– expected crossed, as declared'));
});
