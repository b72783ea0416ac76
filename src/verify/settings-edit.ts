// Changes to the client's settings files, before a session and under a running one.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { shellQuote } from '../base/text.js';
import { filesUnder } from '../client/home.js';
import type { Stage } from './stage.js';
import { calm } from './steps.js';

type Settings = Record<string, unknown>;

/** A guard can refuse a change before our own hook hears of it. The client's watcher takes about a second. */
const NOTICE_LIMIT_MS = 8000;

export const bedrockSwitch = (value: '0' | '1'): Settings => ({ env: { CLAUDE_CODE_USE_BEDROCK: value } });

const markerOf = (stage: Stage): string => join(stage.home.cwd, 'noticed');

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

/** Adds a hook that tells `editLive` when the client has seen an edit. Call it before the session starts. */
export function watchSettings(stage: Stage): void {
  const hook = { type: 'command', command: `echo > ${shellQuote(markerOf(stage))}` };
  editSettings(stage, { hooks: { ConfigChange: [{ hooks: [hook] }] } });
}

/** Edits the settings under a running session, and waits until the client has dealt with the edit. */
export async function editLive(stage: Stage, changes: Settings): Promise<void> {
  rmSync(markerOf(stage), { force: true });
  editSettings(stage, changes);
  const deadline = performance.now() + NOTICE_LIMIT_MS;
  while (!existsSync(markerOf(stage)) && performance.now() < deadline)
    await sleep(25, undefined, { signal: stage.signal });
  await calm(stage);
}
