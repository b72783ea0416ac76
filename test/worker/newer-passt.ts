// Debian 13's passt, which closes the descriptors that it inherits, with the C library that it needs.
import { cpSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/scratch.js';

/** Holds `pasta`, `libc.so.6` and `ld.so`. */
export const NEWER_PASST = join(realpathSync(join(ROOT, 'node_modules')), '.cache', 'cofferdam-passt');

/** Makes it the `pasta` of `folder`. It is a copy, so that another user can run it. */
export function copyNewerPasta(folder: string): void {
  const own = join(folder, 'debian-13');
  cpSync(NEWER_PASST, own, { recursive: true });
  const script = `#!/bin/sh\nexec "${own}/ld.so" --library-path "${own}" "${own}/pasta" "$@"\n`;
  writeFileSync(join(folder, 'pasta'), script, { mode: 0o755 });
}
