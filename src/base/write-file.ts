import { existsSync, writeFileSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';

/**
 * Writes the whole file or leaves it as it was. A link is written through to its target. A file that exists keeps its
 * mode and owner, and a new one is for its owner only. The folder must exist.
 */
export function writeAtomically(path: string, content: string | Uint8Array): void {
  writeFileAtomic.sync(path, '', {
    ...(!existsSync(path) && { mode: 0o600 }),
    fsync: false,
    // The library makes one `write` call and ignores its count, so a disk that fills up would cut the file unnoticed.
    tmpfileCreated: (draft) => writeFileSync(draft, content),
  });
}
