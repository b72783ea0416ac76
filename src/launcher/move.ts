// Moves conversations from one config folder to another. Nothing is overwritten, and nothing is removed before its
// copy is whole, so a move that is cut short can be run again.
import { cpSync, existsSync, lstatSync, mkdirSync, renameSync, rmdirSync, rmSync } from 'node:fs';
import { basename, dirname, extname, join, relative } from 'node:path';
import { CofferdamError, codeOf, messageOf } from '../base/errors.js';
import { parseObject } from '../base/json.js';
import { draftPath } from '../state/files.js';
import { inherit, type Witnessed } from '../state/history.js';
import type { State } from '../state/state.js';
import { readTranscript } from '../transcript/read.js';
import type { Stored } from './conversations.js';
import { namesIn } from './folders.js';
import { readIfPresent } from './json-file.js';
import { movePrompts } from './prompt-history.js';

/** Folders whose entries begin with a session's id. */
const BY_SESSION = [
  'file-history',
  'tasks',
  'todos',
  'session-env',
  'debug',
  'image-cache',
  'uploads',
  join('usage-data', 'facets'),
  join('usage-data', 'session-meta'),
];

export interface Moving {
  stored: Stored;
  history: Witnessed;
}

function freeName(path: string): string {
  const stem = path.slice(0, path.length - extname(path).length);
  let free = path;
  for (let copy = 2; existsSync(free); copy++) free = `${stem}.copy-${copy}${extname(path)}`;
  return free;
}

/** Returns where it went. Folders are merged, and a file whose name is taken gets another. */
function moveEntry(source: string, wanted: string): string {
  if (lstatSync(source).isDirectory() && lstatSync(wanted, { throwIfNoEntry: false })?.isDirectory()) {
    for (const name of namesIn(source)) moveEntry(join(source, name), join(wanted, name));
    rmdirSync(source);
    return wanted;
  }
  const target = freeName(wanted);
  mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
  try {
    renameSync(source, target);
  } catch (error) {
    if (codeOf(error) !== 'EXDEV') throw error;
    const draft = draftPath(target);
    try {
      cpSync(source, draft, { recursive: true, preserveTimestamps: true, verbatimSymlinks: true });
      renameSync(draft, target);
    } finally {
      rmSync(draft, { recursive: true, force: true });
    }
    rmSync(source, { recursive: true });
  }
  return target;
}

function firstSession(path: string): string | undefined {
  for (const { rows } of readTranscript(path)) if (rows[0]) return rows[0].sessionId;
  return undefined;
}

function plansOf(transcript: string, folder: string): string[] {
  const names = namesIn(join(folder, 'plans'));
  if (names.length === 0) return [];
  const slugs = new Set<string | undefined>();
  for (const { rows } of readTranscript(transcript)) for (const { slug } of rows) slugs.add(slug);
  return names
    .filter((name) => slugs.has(name.replace(/(-agent-\w+)?\.md$/, '')))
    .map((name) => join(folder, 'plans', name));
}

function sideFiles({ sessionId, transcript }: Stored, folder: string): string[] {
  const within = (parent: string, belongs: (name: string) => boolean): string[] =>
    namesIn(parent)
      .filter(belongs)
      .map((name) => join(parent, name));
  const named = (name: string): boolean =>
    name.startsWith(sessionId) && /^($|\.|-agent-)/.test(name.slice(sessionId.length));
  const project = dirname(transcript);
  // Early clients kept a subagent's transcript beside its parent's.
  const subagent = (name: string): boolean =>
    /^agent-.*\.jsonl$/.test(name) && firstSession(join(project, name)) === sessionId;
  return [
    ...within(project, (name) => name !== basename(transcript) && (named(name) || subagent(name))),
    ...BY_SESSION.flatMap((parent) => within(join(folder, parent), named)),
    ...plansOf(transcript, folder),
  ];
}

function isRunning(pid: unknown): boolean {
  try {
    return typeof pid === 'number' && pid > 0 && process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** The process of each conversation that a client has open, by session id. */
export function openSessions(folder: string): Map<unknown, unknown> {
  const files = namesIn(join(folder, 'sessions')).filter((name) => /^\d+\.json$/.test(name));
  const sessions = files.map(
    (name) => parseObject(readIfPresent(join(folder, 'sessions', name))?.toString() ?? '') ?? {},
  );
  return new Map(sessions.filter(({ pid }) => isRunning(pid)).map(({ sessionId, pid }) => [sessionId, pid]));
}

/** Returns the transcripts' new paths. Each is marked there before any of its files is moved. */
export async function moveConversations(
  state: State,
  moving: readonly Moving[],
  from: string,
  to: string,
): Promise<string[]> {
  const there = (path: string): string => join(to, relative(from, path));
  const moved: string[] = [];
  try {
    await movePrompts(new Set(moving.map(({ stored }) => stored.sessionId)), from, to);
    for (const { stored, history } of moving) {
      // It was the side file of an earlier one.
      if (!existsSync(stored.transcript)) continue;
      const transcript = freeName(there(stored.transcript));
      await inherit(state, { sessionId: stored.sessionId, transcript }, history);
      for (const path of sideFiles(stored, from)) moveEntry(path, there(path));
      moved.push(moveEntry(stored.transcript, transcript));
    }
    return moved;
  } catch (error) {
    if (error instanceof CofferdamError) throw error;
    const hint = 'Nothing is lost. Mend that, and run the same command again.';
    throw new CofferdamError(`Could not move a conversation into ${to}: ${messageOf(error)}.`, hint);
  }
}
