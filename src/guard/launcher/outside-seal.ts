import { CofferdamError } from '../../base/errors.js';
import type { Env } from '../policy/provider.js';
import { enclosingSeal } from '../state/seal-record.js';
import { foldersOf } from './client-files/folders.js';

/** For a command that vouches for the whole machine. It would take what a seal hides for not being there. */
export async function refuseInsideSeal(command: string, env: Env): Promise<void> {
  if (!(await enclosingSeal(foldersOf(env).state))) return;
  throw new CofferdamError(
    `\`cofferdam ${command}\` does not run inside a seal, which hides what it must read.`,
    'Run it in a terminal of its own.',
  );
}
