// Changes to the client's settings files, before a session and under a running one.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { filesUnder } from '../client/home.js';
import type { Stage } from './stage.js';
import { calm, until } from './steps.js';

type Settings = Record<string, unknown>;

export const bedrockSwitch = (value: '0' | '1'): Settings => ({ env: { CLAUDE_CODE_USE_BEDROCK: value } });

const logOf = (stage: Stage): string => join(stage.home.home, 'debug.log');

function merge(path: string, changes: Settings): void {
  mkdirSync(dirname(path), { recursive: true });
  const before = existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : {};
  writeFileSync(path, JSON.stringify({ ...before, ...changes }, null, 2));
}

/** Edits the user's settings.json in every config folder of the home, since a launcher may keep several. */
export function editSettings(stage: Stage, changes: Settings): void {
  const folders = filesUnder(stage.home.home).filter((path) => /[\\/]\.claude\.json$/.test(path));
  for (const folder of folders.map(dirname)) merge(join(folder, 'settings.json'), changes);
}

export function editProjectSettings(stage: Stage, changes: Settings): void {
  merge(join(stage.home.cwd, '.claude', 'settings.json'), changes);
}

/** The arguments that a session needs for `editLive`. Its log tells when it has seen an edit, whatever a guard does. */
export function watched(stage: Stage): string[] {
  return ['--debug-file', logOf(stage)];
}

/** Edits the settings under a running session, and waits until the client has dealt with the edit. */
export async function editLive(stage: Stage, changes: Settings): Promise<void> {
  const noticed = (): number => readFileSync(logOf(stage), 'utf8').split('Detected change to').length;
  const before = noticed();
  editSettings(stage, changes);
  await until(stage, () => noticed() > before, 'the client to notice the edited settings');
  await calm(stage, 'added up');
}
