import { expect, test } from 'vitest';
import { showProgress } from './progress.js';

function watch(isTTY: boolean) {
  const written: string[] = [];
  return { written, progress: showProgress({ isTTY, columns: 40, write: (text) => written.push(text) }, {}, () => 0) };
}

test('piped, a thousand steps are a few plain lines', () => {
  const { written, progress } = watch(false);
  progress.update({ label: 'Starting \x1b[2J' });
  for (let done = 1; done <= 1000; done++) progress.update({ label: `trial ${done}`, done, total: 1000 });
  progress.end();
  expect(written).toHaveLength(12);
  expect(written[0]).toBe('Starting \\u001b[2J\n');
  expect(written.at(-1)).toBe('100% trial 1000\n');
});

test('a terminal gets one line with a bar, which fits and is taken away at the end', () => {
  const { written, progress } = watch(true);
  progress.update({ label: 'a label that is too long for the screen', done: 1, total: 2 });
  progress.end();
  expect(written).toEqual(['\r██████████░░░░░░░░░░  50% 0s  a label t\x1b[K', '\r\x1b[K']);
});
