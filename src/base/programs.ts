import { accessSync, constants } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';

export function canAccess(path: string, mode: number): boolean {
  try {
    accessSync(path, mode);
    return true;
  } catch {
    return false;
  }
}

export function findProgram(name: string, folders: readonly string[]): string | undefined {
  return folders.map((folder) => join(folder, name)).find((path) => canAccess(path, constants.X_OK));
}

/** Relative entries of PATH are skipped, so that the working folder cannot supply a sandbox's own programs. */
export const absoluteFoldersOf = (path = ''): string[] => path.split(delimiter).filter(isAbsolute);
