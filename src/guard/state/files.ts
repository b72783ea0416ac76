import { CofferdamError } from '../../base/errors.js';

export interface FolderEntry {
  name: string;
  kind: 'file' | 'dir' | 'other';
}

export interface FileFacts {
  kind: FolderEntry['kind'];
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
  /** At most `length` bytes. The default is `MAX_READ_BYTES`, which is also all that in-process hooks get at once. */
  read(path: string, offset?: number, length?: number): Promise<Uint8Array | undefined>;
  list(folder: string): Promise<FolderEntry[]>;
  stat(path: string): Promise<FileFacts | undefined>;
  /** Whole or not at all, for the owner only, with the folders that it needs. */
  write(path: string, text: string): Promise<void>;
  remove(path: string): Promise<void>;
}

export const MAX_READ_BYTES = 4 * 1024 * 1024;

/** For a file of the client's that may outgrow one read. Empty if there is none. */
export async function readWhole(files: Files, path: string): Promise<Uint8Array> {
  let whole = new Uint8Array();
  for (;;) {
    const part = (await files.read(path, whole.length, MAX_READ_BYTES)) ?? new Uint8Array();
    const longer = new Uint8Array(whole.length + part.length);
    longer.set(whole);
    longer.set(part, whole.length);
    whole = longer;
    if (part.length < MAX_READ_BYTES) return whole;
  }
}

export function fileError(action: 'read' | 'write', path: string, code: string): CofferdamError {
  const hint = { ENOSPC: 'Free some disk space', EROFS: 'Set COFFERDAM_HOME to a folder that can be written' }[code];
  const error = new CofferdamError(
    `Cannot ${action} ${path} (${code}).`,
    `${hint ?? 'Check that path and its permissions'}, and try again.`,
  );
  return Object.assign(error, { code });
}

/** Where a file or folder is built before it is moved into place. Readers pass over names that do not end in `.json`. */
export function draftPath(path: string): string {
  return `${path}.${crypto.randomUUID()}.tmp`;
}
