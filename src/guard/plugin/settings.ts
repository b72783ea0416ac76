// The client's settings files, whose `env` beats the shell and can change while a session runs.

import { CofferdamError } from '../../base/errors.js';
import { isObject, parseObject } from '../../base/json.js';
import { decodeText } from '../../base/text.js';
import { canonicalPath } from '../policy/path.js';
import type { Env } from '../policy/provider.js';
import { effectiveEnv, settingsPaths, variablesOf } from '../state/settings-files.js';
import type { State } from '../state/state.js';
import type { HookContext } from './hook-context.js';

/** The client passes over a settings file that it cannot read, and so does this. */
async function readSettings({ files }: State, path: string): Promise<{ settings: unknown }> {
  const bytes = await files.read(path).catch(() => undefined);
  return { settings: bytes && parseObject(decodeText(bytes)) };
}

/**
 * A project could otherwise point us at a state folder of its own, with no marks and a looser config, or move the `~`
 * of a boundary's paths. Early clients obey a project's HOME, and current ones ignore it.
 */
export async function refuseProjectOverrides({ state, env, dialect, project }: HookContext): Promise<void> {
  // In the home folder, `.claude/settings.json` is the user's own file.
  const own = [state.clientFolder, `${state.home}/.claude`].map((folder) => canonicalPath(`${folder}/settings.json`));
  const check = async (path: string): Promise<void> => {
    const { settings } = await readSettings(state, path);
    const set = Object.entries(variablesOf(settings));
    const moved = (names: RegExp): string | undefined =>
      set.find(([name, value]) => names.test(name) && env[name.toUpperCase()] === value)?.[0];
    const isOwn = own.includes(canonicalPath(path)) && !moved(/^CLAUDE_CONFIG_DIR$/i);
    const ours = isOwn ? undefined : set.find(([name]) => /^COFFERDAM_/i.test(name))?.[0];
    const name = ours ?? moved(/^(HOME|USERPROFILE)$/i);
    if (!name) return;
    throw new CofferdamError(
      `${path} sets ${name}, which a project may not change.`,
      'Remove it there, and restart Claude Code.',
    );
  };
  const projectFiles = (await settingsPaths(state, project, dialect)).filter(({ scope }) => scope !== 'user');
  await Promise.all(projectFiles.map(({ path }) => check(path)));
}

/** A setting's value in the strongest of the user's and the project's files that has it. */
export async function readSetting({ state, dialect, project }: HookContext, key: string): Promise<unknown> {
  const paths = (await settingsPaths(state, project, dialect)).filter(({ certain }) => certain);
  const files = await Promise.all(paths.map(({ path }) => readSettings(state, path)));
  const values = files.map(({ settings }) => (isObject(settings) ? settings[key] : undefined));
  return values.filter((value) => value !== undefined).at(-1);
}

/** The environment once the client has loaded its settings files again. `pinned` is what outranks them. */
export async function envAfterReload({ state, env, dialect, project }: HookContext, pinned: Env): Promise<Env> {
  const paths = await settingsPaths(state, project, dialect);
  const files = await Promise.all(paths.map(({ path }) => readSettings(state, path)));
  return effectiveEnv(env, [...files, { settings: { env: pinned } }], dialect);
}
