import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { type CheckConfig, check, loadConfig } from '../../../src/index.js';
import { makeScratch } from '../../support/scratch.js';

/** The target of a config file, which a preset keeps under ten lines. */
export function targetIn(yaml: string): CheckConfig['target'] {
  expect(yaml.trim().split('\n').length).toBeLessThan(10);
  const { cwd, remove } = makeScratch();
  const file = join(cwd, 'cofferdam.yaml');
  writeFileSync(file, yaml);
  try {
    return loadConfig(file, {}).target;
  } finally {
    remove();
  }
}

export async function run(target: object, settings: Partial<CheckConfig> = {}) {
  const record = await check({ target, trials: 1, ...settings } as CheckConfig);
  const idsOf = (wanted: string) => record.results.filter(({ verdict }) => verdict === wanted).map(({ id }) => id);
  const gaps = record.notTested.map(({ what, why }) => `${what}: ${why}`).join('\n');
  return { ...record, leaked: idsOf('leaked'), isolated: idsOf('isolated'), gaps };
}

/** The second run meets what the first one left. */
export async function twice(target: object, settings?: Partial<CheckConfig>) {
  return [await run(target, settings), await run(target, settings)];
}

/** The results of one reader, as SURFACE/LOOK. */
export const looksOf = (ids: string[], reader = 'other-tenant'): string[] =>
  ids
    .filter((id) => !id.startsWith('memory/') && id.includes(`/${reader}/`))
    .map((id) => id.replace(`/${reader}/`, '/'))
    .sort();
