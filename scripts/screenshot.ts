// Draws docs/report.png from a fresh run of the demo:
//   npm run build && npm run contained -- tsx scripts/screenshot.ts
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { launch } from '../test/report/browser.js';
import { cofferdam, makeScratch, ROOT } from '../test/support/scratch.js';

const WIDTH = 1200;

const [scratch, browser] = [makeScratch(), await launch()];
try {
  const { status, stderr } = await cofferdam(scratch, ['demo', '--out', '.']);
  if (status !== 0) throw new Error(stderr);
  const page = await browser.newPage({ viewport: { width: WIDTH, height: 900 } });
  await page.goto(pathToFileURL(join(scratch.cwd, 'leaked', 'report.html')).href);
  const { y = 0, height = 0 } = (await page.locator('#findings').boundingBox()) ?? {};
  const clip = { x: 0, y: 0, width: WIDTH, height: y + height + 12 };
  await page.screenshot({ path: join(ROOT, 'docs', 'report.png'), fullPage: true, clip });
} finally {
  await browser.close();
  scratch.remove();
}
