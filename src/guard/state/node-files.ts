import { constants } from 'node:fs';
import { mkdir, open, readdir, realpath, rm, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname } from 'node:path';
import { codeOf, messageOf } from '../../base/errors.js';
import { writeAtomically } from '../../base/write-file.js';
import type { Env } from '../policy/provider.js';
import { type Files, type FolderEntry, fileError, MAX_READ_BYTES } from './files.js';
import { openState, type State } from './state.js';

export function kindOf(entry: { isFile(): boolean; isDirectory(): boolean }): FolderEntry['kind'] {
  if (entry.isFile()) return 'file';
  return entry.isDirectory() ? 'dir' : 'other';
}

async function ifPresent<Value>(path: string, work: () => Promise<Value>): Promise<Value | undefined> {
  try {
    return await work();
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw fileError('read', path, codeOf(error) ?? messageOf(error));
  }
}

async function readRange(path: string, offset: number, length: number): Promise<Uint8Array> {
  // Without O_NONBLOCK, opening a named pipe would wait for ever.
  const file = await open(path, constants.O_RDONLY | (constants.O_NONBLOCK ?? 0));
  try {
    const facts = await file.stat();
    if (!facts.isFile()) throw new Error('not a regular file');
    // Files under /proc have content and a size of 0.
    const wanted = Math.max(0, Math.min(length, facts.size === 0 ? 65_536 : facts.size - offset));
    const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(wanted), 0, wanted, offset);
    return buffer.subarray(0, bytesRead);
  } finally {
    await file.close();
  }
}

/** Node's recursive `mkdir` never returns under /proc, where a missing folder stays missing. */
async function makeFolder(folder: string): Promise<void> {
  const make = async (): Promise<void> => {
    try {
      await mkdir(folder, { mode: 0o700 });
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
    }
  };
  try {
    await make();
  } catch (error) {
    if (codeOf(error) !== 'ENOENT' || dirname(folder) === folder) throw error;
    await makeFolder(dirname(folder));
    await make();
  }
}

export const nodeFiles: Files = {
  read: (path, offset = 0, length = MAX_READ_BYTES) => ifPresent(path, () => readRange(path, offset, length)),

  async list(folder) {
    const entries = await ifPresent(folder, () => readdir(folder, { withFileTypes: true }));
    return (entries ?? []).map((entry) => ({ name: entry.name, kind: kindOf(entry) }));
  },

  stat: (path) =>
    ifPresent(path, async () => {
      const [facts, realPath] = await Promise.all([stat(path), realpath(path)]);
      return { kind: kindOf(facts), size: facts.size, mtimeMs: facts.mtimeMs, realPath };
    }),

  async write(path, text) {
    try {
      await makeFolder(dirname(path));
      writeAtomically(path, text);
    } catch (error) {
      throw fileError('write', path, codeOf(error) ?? messageOf(error));
    }
  },

  async remove(path) {
    try {
      await rm(path, { force: true });
    } catch (error) {
      throw fileError('write', path, codeOf(error) ?? messageOf(error));
    }
  },
};

export function openNodeState(env: Env = process.env): State {
  return openState(nodeFiles, { ...env, HOME: env.HOME || homedir() }, process.platform);
}
