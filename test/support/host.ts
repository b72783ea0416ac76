import { onTestFinished, type TestContext } from 'vitest';
import { makeScratch, type Scratch } from './scratch.js';

/** Skips a test that this host cannot run, and says why. In CI that is a failure. */
export function needs(context: TestContext, available: boolean, what: string): void {
  if (available) return;
  if (process.env.CI) throw new Error(`This test needs ${what}, and CI must run every test.`);
  context.skip(`needs ${what}`);
}

/** A scratch home that is removed when the running test ends. */
export function scratchForTest(homeName?: string): Scratch {
  const scratch = makeScratch(homeName);
  onTestFinished(scratch.remove);
  return scratch;
}
