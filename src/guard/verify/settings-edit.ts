// Changes to the client's settings files, before a session and under a running one.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { filesUnder } from '../client/home.js';
import { PROVIDERS } from '../policy/provider.js';
import type { Driver } from './driver.js';
import { until, untilIdle } from './steps.js';

type Settings = Record<string, unknown>;

/** Settings that put a session inside the planted boundary. */
export const switchedOn = ({ boundary }: Driver): Settings => ({ env: boundary.entering });

/** Settings that put it back on the Anthropic API. */
export function switchedOff({ boundary, providers }: Driver): { env: Record<string, string | undefined> } {
  const selector = PROVIDERS[boundary.provider].switch;
  const { ANTHROPIC_BASE_URL, ANTHROPIC_API_KEY } = providers.env;
  const restored = Object.entries({ ANTHROPIC_BASE_URL, ANTHROPIC_API_KEY }).filter(([name]) => name in boundary.env);
  return { env: { ...Object.fromEntries(restored), ...(selector && { [selector]: '0' }) } };
}

/** In the working folder, where a sealed session can write. */
const logOf = (driver: Driver): string => join(driver.home.cwd, 'debug.log');

function merge(path: string, changes: Settings): void {
  mkdirSync(dirname(path), { recursive: true });
  const before = existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : {};
  writeFileSync(path, JSON.stringify({ ...before, ...changes }, null, 2));
}

/** Edits the user's settings.json in every config folder of the home, since a launcher may keep several. */
export function editSettings(driver: Driver, changes: Settings): void {
  const folders = filesUnder(driver.home.home).filter((path) => /[\\/]\.claude\.json$/.test(path));
  for (const folder of folders.map(dirname)) merge(join(folder, 'settings.json'), changes);
}

export function editProjectSettings(driver: Driver, changes: Settings): void {
  merge(join(driver.home.cwd, '.claude', 'settings.json'), changes);
}

/** The arguments that a session needs for `editLive`. Its log tells when it has seen an edit, whatever a guard does. */
export function watched(driver: Driver): string[] {
  return ['--debug-file', logOf(driver)];
}

/** Edits the settings under a running session, and waits until the client has dealt with the edit. */
export async function editLive(driver: Driver, changes: Settings): Promise<void> {
  const noticed = (): number => readFileSync(logOf(driver), 'utf8').split('Detected change to').length;
  const before = noticed();
  editSettings(driver, changes);
  await until(driver, () => noticed() > before, 'the client to notice the edited settings');
  await untilIdle(driver, 'added up');
}
