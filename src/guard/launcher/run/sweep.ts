// The state, for one pass over thousands of conversations. Most of what each one looks for is not there.
import { statSync } from 'node:fs';
import type { Files } from '../../state/files.js';
import type { State } from '../../state/state.js';

/** Costs a small part of a failed asynchronous call. Any other failure is left for that call to report. */
function isAbsent(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false }) === undefined;
  } catch {
    return false;
  }
}

export function stateForSweep(state: State): State {
  const { files, root } = state;
  let format: Uint8Array | undefined;
  const sweeping: Files = {
    async read(path, ...range) {
      if (path !== `${root}/format.json`) return isAbsent(path) ? undefined : files.read(path, ...range);
      format ??= await files.read(path);
      return format;
    },
    list: async (folder) => (isAbsent(folder) ? [] : files.list(folder)),
    stat: async (path) => (isAbsent(path) ? undefined : files.stat(path)),
    // A bookmark saves time at the next read of the same path, and a sweep has none.
    write: async (path, text) => (path.startsWith(`${root}/read/`) ? undefined : files.write(path, text)),
    remove: files.remove,
  };
  return { ...state, files: sweeping };
}
