// The two builds of the plugin in this package, and which of them a client gets.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { CofferdamError } from '../../../base/errors.js';
import { distPath } from '../../../base/package.js';
import { type Client, clientVersion } from '../../client/find.js';
import type { Env } from '../../policy/provider.js';
import { objectAt, readJsonObject } from '../client-files/json-file.js';
import { dialectOf } from '../doctor/diagnosis.js';

/**
 * `plugin` has both layers, and works on any client. `plugin-in-process` starts no shell for a tool call, and blocks
 * every prompt on a client that does not load its module.
 */
export type PluginBuild = 'plugin' | 'plugin-in-process';

const VERSION_LIMIT_MS = 2000;

export function folderOfBuild(build: PluginBuild): string {
  const folder = distPath(build);
  // The client would pass over a plugin that is not there.
  if (existsSync(join(folder, 'hooks', 'hooks.json'))) return folder;
  throw new CofferdamError(`The guard is missing from ${folder}.`, 'Install Cofferdam again, or run `npm run build`.');
}

/** Anthropic can turn in-process hooks off from afar. The client saves that in its `.claude.json`, and then obeys it. */
function hasModulesOff(stateFile: string): boolean {
  try {
    return objectAt(readJsonObject(stateFile), 'cachedGrowthBookFeatures').tengu_plugin_hooks_modules === false;
  } catch {
    // The client cannot take the switch from that file either.
    return false;
  }
}

/** `stateFiles` are the `.claude.json` of each config folder that the build may be loaded with. */
export function buildFor(version: string, env: Env, ...stateFiles: string[]): PluginBuild {
  // Behind a shell prefix, a hook cannot tell that its parent is the client that has the module.
  const needsCommandHooks =
    dialectOf(version) === 'early' || env.CLAUDE_CODE_SHELL_PREFIX || stateFiles.some(hasModulesOff);
  return needsCommandHooks || env.COFFERDAM_HOOKS === 'all' ? 'plugin' : 'plugin-in-process';
}

/** For a launch, which must not wait: a client that is slow to give its version gets the build that suits all. */
export async function askBuildFor(client: Client, env: Env, ...stateFiles: string[]): Promise<PluginBuild> {
  // A cli.js takes long to start, and is older than in-process hooks.
  if (client.command.length > 1) return 'plugin';
  const version = await clientVersion(client, env, AbortSignal.timeout(VERSION_LIMIT_MS)).catch(() => undefined);
  return version ? buildFor(version, env, ...stateFiles) : 'plugin';
}
