// The prompts that the up arrow recalls: one file for a whole config folder, with long pastes kept beside it.
import { appendFileSync, existsSync, mkdirSync, realpathSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../../../base/errors.js';
import { parseObject, stringIn } from '../../../base/json.js';
import { readIfPresent, writeIfChanged } from '../client-files/json-file.js';

const HISTORY = 'history.jsonl';
/** The client takes a lock of this age for one that was left behind. */
const STALE_LOCK_MS = 10_000;

/** Holds the lock that the client takes before it appends: a folder beside the file. */
export async function locked(path: string, work: () => void): Promise<void> {
  const lock = `${path}.lock`;
  for (const deadline = Date.now() + STALE_LOCK_MS; ; await sleep(25)) {
    try {
      mkdirSync(lock);
      break;
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
      const age = Date.now() - (statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now());
      if (age > STALE_LOCK_MS || Date.now() > deadline) break;
    }
  }
  try {
    work();
  } finally {
    rmSync(lock, { recursive: true, force: true });
  }
}

export const pastesIn = (lines: string): string[] =>
  [...lines.matchAll(/"contentHash":"(\w+)"/g)].map((match) => match[1] ?? '');

export async function movePrompts(sessions: ReadonlySet<string>, from: string, to: string): Promise<void> {
  const target = join(to, HISTORY);
  if (!existsSync(join(from, HISTORY))) return;
  // Where it is a link, the prompts and the client's lock are at its other end.
  const source = realpathSync(join(from, HISTORY));
  if (existsSync(target) && realpathSync(target) === source) return;
  await locked(source, () => {
    const parts = { moving: '', staying: '' };
    for (const line of (readIfPresent(source)?.toString() ?? '').split(/(?<=\n)/)) {
      if (sessions.has(stringIn(parseObject(line), 'sessionId') ?? '')) parts.moving += `${line.trimEnd()}\n`;
      else parts.staying += line;
    }
    if (parts.moving === '') return;
    const paste = (folder: string, hash: string): string => join(folder, 'paste-cache', `${hash}.txt`);
    for (const hash of pastesIn(parts.moving)) {
      const content = readIfPresent(paste(from, hash));
      if (content) writeIfChanged(paste(to, hash), content);
    }
    appendFileSync(target, parts.moving, { mode: 0o600 });
    writeIfChanged(source, parts.staying);
    const shared = new Set(pastesIn(parts.staying));
    for (const hash of pastesIn(parts.moving)) if (!shared.has(hash)) rmSync(paste(from, hash), { force: true });
  });
}
