import { expect, test } from 'vitest';
import { scratchForTest } from '../support/host.js';
import { CLI, CLIENTS, start } from '../support/scratch.js';
import { needsSandbox } from '../worker/deployment.js';

/** Makes the command wrap its output as on a terminal of 80 columns. */
const NARROW = 'data:text/javascript,Object.assign(process.stdout,{isTTY:true,columns:80})';

test('the whole demo, with the guard blocking a resume, fits in 60 lines of 80 columns', async (context) => {
  needsSandbox(context);
  const command = [process.execPath, '--import', NARROW, CLI, 'demo', '--claude', CLIENTS['2.1.358']];
  const { status, stdout, stderr } = await start(scratchForTest(), command, { env: { NO_COLOR: '1' } }).finished;
  const lines = stdout.trimEnd().split('\n');
  expect([status, stderr]).toEqual([0, '']);
  expect(stdout).toMatch(/resume-headless +leaked +held.*Cofferdam blocked this/s);
  expect(lines.filter((line) => line.length > 80)).toEqual([]);
  expect(lines.length).toBeLessThanOrEqual(60);
});
