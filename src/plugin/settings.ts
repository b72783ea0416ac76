// The client's settings files, whose `env` beats the shell and can change while a session runs.
import { CofferdamError } from '../base/errors.js';
import { isObject, parseObject } from '../base/json.js';
import { decodeText } from '../base/text.js';
import { canonicalPath, folderOf, resolvePath, tidyPath } from '../boundary/path.js';
import type { Dialect, Env } from '../boundary/provider.js';
import type { State } from '../state/state.js';
import type { Surroundings } from './guard.js';

export function envIn(settings: unknown): Env {
  const env = isObject(settings) && isObject(settings.env) ? settings.env : {};
  return Object.fromEntries(Object.entries(env).map(([name, value]) => [name, String(value)]));
}

/** The client passes over a settings file that it cannot read, and so does this. */
async function envInFile({ files }: State, path: string): Promise<Env> {
  const bytes = await files.read(path).catch(() => undefined);
  return envIn(bytes && parseObject(decodeText(bytes)));
}

/** The top of the git repository that holds a folder, and for a worktree that of its main checkout too. */
async function repositoryRoots({ files, home }: State, folder: string): Promise<string[]> {
  const chain = [tidyPath(folder)];
  for (let up = folderOf(folder); up !== '' && up !== chain.at(-1); up = folderOf(up)) chain.push(up);
  const found = await Promise.all(chain.map((each) => files.stat(`${each}/.git`).catch(() => undefined)));
  const at = found.findIndex(Boolean);
  const top = chain[at];
  if (top === undefined) return [];
  const pointer = found[at]?.kind === 'file' && (await files.read(`${top}/.git`).catch(() => undefined));
  const main = pointer && /^gitdir: (.*)[\\/]\.git[\\/]worktrees[\\/]/.exec(decodeText(pointer))?.[1];
  return main ? [top, resolvePath(main, top, home)] : [top];
}

/** Current clients also load the local settings of the repository's top, from any folder or worktree of it. */
async function projectFiles(state: State, project: string, dialect: Dialect): Promise<string[]> {
  const roots = dialect === 'current' ? await repositoryRoots(state, project) : [];
  const local = [...new Set([project, ...roots])].map((folder) => `${folder}/.claude/settings.local.json`);
  return [`${project}/.claude/settings.json`, ...local];
}

/**
 * A project could otherwise point us at a state folder of its own, with no marks and a looser config, or move the `~`
 * of a boundary's paths. Early clients obey a project's HOME, and current ones ignore it.
 */
export async function refuseProjectOverrides({ state, env, dialect, project }: Surroundings): Promise<void> {
  // In the home folder, `.claude/settings.json` is the user's own file.
  const own = [state.clientFolder, `${state.home}/.claude`].map((folder) => canonicalPath(`${folder}/settings.json`));
  const check = async (path: string): Promise<void> => {
    const set = Object.entries(await envInFile(state, path));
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
  await Promise.all((await projectFiles(state, project, dialect)).map(check));
}

/** The environment once the client has loaded its settings files again. `pinned` is what outranks them. */
export async function envAfterReload({ state, env, dialect, project }: Surroundings, pinned: Env): Promise<Env> {
  const paths = [`${state.clientFolder}/settings.json`, ...(await projectFiles(state, project, dialect))];
  return Object.assign({}, env, ...(await Promise.all(paths.map((path) => envInFile(state, path)))), pinned);
}
