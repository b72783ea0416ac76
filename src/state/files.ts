import { CofferdamError } from '../base/errors.js';

export interface Entry {
  name: string;
  kind: 'file' | 'dir' | 'other';
}

export interface FileFacts {
  kind: Entry['kind'];
  size: number;
  mtimeMs: number;
  /** With every link followed. */
  realPath: string;
}

/**
 * The file system, as Node and the client's in-process hooks can both offer it. What does not exist is undefined or
 * empty. Every other failure rejects with a `code`, so that "cannot read" is never taken for "not there".
 */
export interface Files {
  /** At most `length` bytes, and never more than `MAX_READ_BYTES`. */
  read(path: string, offset?: number, length?: number): Promise<Uint8Array | undefined>;
  list(folder: string): Promise<Entry[]>;
  stat(path: string): Promise<FileFacts | undefined>;
  /** Whole or not at all, for the owner only, with the folders that it needs. */
  write(path: string, text: string): Promise<void>;
  remove(path: string): Promise<void>;
}

export const MAX_READ_BYTES = 4 * 1024 * 1024;

export function fileError(action: 'read' | 'write', path: string, code: string): CofferdamError {
  const hint = { ENOSPC: 'Free some disk space', EROFS: 'Set COFFERDAM_HOME to a folder that can be written' }[code];
  const error = new CofferdamError(
    `Cannot ${action} ${path} (${code}).`,
    `${hint ?? 'Check that path and its permissions'}, and try again.`,
  );
  return Object.assign(error, { code });
}

/** Where `write` builds a file before it moves it into place. Readers pass over names that do not end in `.json`. */
export function draftPath(path: string): string {
  return `${path}.${crypto.randomUUID()}.tmp`;
}
