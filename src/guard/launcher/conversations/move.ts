// Moves conversations from one config folder to another. Nothing is overwritten, and nothing is removed before its
// copy is whole, so a move that is cut short can be run again.

import {
  cpSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { dirname, extname, join, relative, resolve } from 'node:path';
import { CofferdamError, codeOf, messageOf } from '../../../base/errors.js';
import type { OnProgress } from '../../../base/progress.js';
import { draftPath } from '../../state/files.js';
import { inheritHistory } from '../../state/history.js';
import type { State } from '../../state/state.js';
import { namesIn } from '../client-files/folders.js';
import { checkRetention } from '../client-files/retention.js';
import { batchesOf } from './batches.js';
import type { ConversationWithHistory } from './find.js';
import { movePrompts } from './prompt-history.js';
import { SideFiles } from './side-files.js';

const isPresent = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false }) !== undefined;

function freeName(path: string): string {
  const stem = path.slice(0, path.length - extname(path).length);
  let free = path;
  for (let copy = 2; isPresent(free); copy++) free = `${stem}.copy-${copy}${extname(path)}`;
  return free;
}

/** Returns where it went. Folders are merged, and a file whose name is taken gets another. */
export function moveEntry(source: string, wanted: string): string {
  const facts = lstatSync(source);
  if (facts.isDirectory() && lstatSync(wanted, { throwIfNoEntry: false })?.isDirectory()) {
    for (const name of namesIn(source)) moveEntry(join(source, name), join(wanted, name));
    rmdirSync(source);
    return wanted;
  }
  const target = freeName(wanted);
  mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
  if (facts.isSymbolicLink()) {
    // A relative link would lead nowhere from its new place.
    symlinkSync(resolve(realpathSync(dirname(source)), readlinkSync(source)), target);
    rmSync(source);
    return target;
  }
  try {
    renameSync(source, target);
  } catch (error) {
    if (codeOf(error) !== 'EXDEV') throw error;
    // The folders are on two disks, so it must be copied.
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

/** Returns the transcripts' new paths. Each is marked there before any of its files is moved. */
export async function moveConversations(
  state: State,
  moving: readonly ConversationWithHistory[],
  from: string,
  to: string,
  progress?: OnProgress,
): Promise<string[]> {
  checkRetention(from, to);
  const sideFiles = new SideFiles(from);
  const there = (path: string): string => join(to, relative(from, path));
  const moved: string[] = [];
  try {
    await movePrompts(new Set(moving.map(({ stored }) => stored.sessionId)), from, to);
    for (const { batch, done } of batchesOf(moving)) {
      progress?.({ label: 'Moving conversations', done, total: moving.length });
      const marked = batch.map(async ({ stored, history }) => {
        const transcript = freeName(there(stored.transcript));
        await inheritHistory(state, { sessionId: stored.sessionId, transcript }, history);
        return { stored, transcript };
      });
      for (const { stored, transcript } of await Promise.all(marked)) {
        // It was the side file of an earlier one.
        if (!isPresent(stored.transcript)) continue;
        for (const path of sideFiles.of(stored).filter(isPresent)) moveEntry(path, there(path));
        moved.push(moveEntry(stored.transcript, transcript));
      }
    }
    return moved;
  } catch (error) {
    if (error instanceof CofferdamError) throw error;
    const hint = 'Nothing is lost. Mend that, and run the same command again.';
    throw new CofferdamError(`Could not move a conversation into ${to}: ${messageOf(error)}.`, hint);
  }
}
