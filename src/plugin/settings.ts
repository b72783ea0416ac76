// The client's settings files, whose `env` beats the shell and can change while a session runs.
import { CofferdamError } from '../base/errors.js';
import { isObject, parseObject } from '../base/json.js';
import { decodeText } from '../base/text.js';
import { canonicalPath } from '../boundary/path.js';
import type { Env } from '../boundary/provider.js';
import type { State } from '../state/state.js';

export function envIn(settings: unknown): Env {
  const env = isObject(settings) && isObject(settings.env) ? settings.env : {};
  return Object.fromEntries(Object.entries(env).map(([name, value]) => [name, String(value)]));
}

/** The client passes over a settings file that it cannot read, and so does this. */
async function envInFile({ files }: State, path: string): Promise<Env> {
  const bytes = await files.read(path).catch(() => undefined);
  return envIn(bytes && parseObject(decodeText(bytes)));
}

function projectFiles(state: State, project: string): string[] {
  // In the home folder, `.claude/settings.json` is the user's own file.
  const own = canonicalPath(`${state.clientFolder}/settings.json`);
  return ['settings.json', 'settings.local.json']
    .map((name) => `${project}/.claude/${name}`)
    .filter((path) => canonicalPath(path) !== own);
}

/** A project could otherwise point us at a state folder of its own, with no marks and a looser config. */
export async function refuseProjectOverrides(state: State, env: Env, project: string): Promise<void> {
  const moves = (name: string): boolean =>
    name.startsWith('COFFERDAM_') || (/^(HOME|USERPROFILE)$/.test(name) && !env.COFFERDAM_HOME);
  for (const path of projectFiles(state, project)) {
    const name = Object.keys(await envInFile(state, path)).find(moves);
    if (name)
      throw new CofferdamError(
        `${path} sets ${name}, which a project may not change.`,
        'Remove it there, and restart Claude Code.',
      );
  }
}

/** The environment once the client has loaded its settings files again. `pinned` is what outranks them. */
export async function envAfterReload(state: State, env: Env, project: string, pinned: Env): Promise<Env> {
  const paths = [`${state.clientFolder}/settings.json`, ...projectFiles(state, project)];
  return Object.assign({}, env, ...(await Promise.all(paths.map((path) => envInFile(state, path)))), pinned);
}
