import { codeOf, messageOf } from '../../../base/errors.js';
import { draftPath, type Files, fileError, MAX_READ_BYTES } from '../../state/files.js';
import type { ClientApi } from './client-api.js';

/** The client's errors end in the system's code, and have no `code` of their own. */
function codeIn(error: unknown): string {
  return /failed: (E[A-Z]+)\b/.exec(messageOf(error))?.[1] ?? messageOf(error);
}

function absent(path: string): (error: unknown) => undefined {
  return (error) => {
    if (codeIn(error) !== 'ENOENT') throw fileError('read', path, codeIn(error));
    return undefined;
  };
}

function decoded({ base64 }: { base64: string }): Uint8Array {
  return (Uint8Array as unknown as { fromBase64(text: string): Uint8Array }).fromBase64(base64);
}

export function bridgedFiles($: ClientApi): Files {
  return {
    read: (path, offset = 0, length = MAX_READ_BYTES) =>
      $.fs.read(path, { as: 'bytes', offset, length }).then(decoded, absent(path)),
    list: async (folder) => (await $.fs.list(folder).catch(absent(folder))) ?? [],
    stat: (path) =>
      $.fs
        .stat(path, { resolve: true })
        .then((facts) => ({ ...facts, realPath: facts.realPath ?? path }), absent(path)),
    async write(path, text) {
      const draft = draftPath(path);
      try {
        await $.fs.write(draft, text);
        await $.fs.rename(draft, path);
      } catch (error) {
        await $.fs.remove(draft).catch(() => {});
        throw fileError('write', path, codeIn(error));
      }
    },
    remove: (path) => $.fs.remove(path).catch(absent(path)),
  };
}

/** Where a file stands in the state folder's way, nothing is stored. That is enough to know for a new conversation. */
export function forNewConversation(files: Files): Files {
  const none = (error: unknown): undefined => {
    if (codeOf(error) !== 'ENOTDIR') throw error;
    return undefined;
  };
  return {
    ...files,
    read: (...range) => files.read(...range).catch(none),
    list: async (folder) => (await files.list(folder).catch(none)) ?? [],
    stat: (path) => files.stat(path).catch(none),
  };
}
