// The environment that a launched program gets.
import { isatty } from 'node:tty';
import { OPEN_PARENT } from '../../policy/label.js';
import type { Env } from '../../policy/provider.js';
import { effectiveEnv } from '../../state/settings-files.js';
import { OUTER_CONFIG_VARIABLE } from '../client-files/folders.js';
import type { Destination } from './destination.js';
import { foreignVariables } from './left-behind.js';

export function forcedEnvOfSession({ name, place, folder, folders, forcedEnv }: Destination): Record<string, string> {
  // Early clients let a project's settings move the config folder.
  const config = place.boundary ? folder : folders.env.CLAUDE_CONFIG_DIR;
  return {
    ...forcedEnv,
    ...(config && { CLAUDE_CONFIG_DIR: config }),
    ...(place.boundary && { [OUTER_CONFIG_VARIABLE]: folders.env.CLAUDE_CONFIG_DIR ?? '' }),
    COFFERDAM_RUN: name,
  };
}

export function environmentOf(to: Destination, credentials: Env, forcedEnv: Record<string, string>): Env {
  const foreign = foreignVariables(to).map((name) => [name, undefined]);
  // Settings clear a variable with an empty value, and the environment by leaving it out.
  const forced = Object.entries(forcedEnv).map(([name, value]) => [name, value || undefined]);
  const shell: Record<string, string | undefined> = { ...to.folders.env, ...Object.fromEntries(foreign) };
  // A person reads a terminal, also in a tmux that an open session started.
  if (shell.COFFERDAM_PARENT === OPEN_PARENT && isatty(1)) shell.COFFERDAM_PARENT = undefined;
  // They come from settings, and get no further than the client would let them there.
  return { ...effectiveEnv(shell, [{ settings: { env: credentials } }]), ...Object.fromEntries(forced) };
}
