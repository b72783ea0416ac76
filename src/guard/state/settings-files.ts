// Where Claude Code's settings files are, which outranks which, and what they make of its environment. It needs no
// Node, so the hooks and the launcher agree.
import { isObject } from '../../base/json.js';
import { canonicalPath } from '../policy/path.js';
import { type Dialect, type Env, isOn, SWITCHES } from '../policy/provider.js';
import { repositoryOf } from './repository.js';
import type { State } from './state.js';

export interface SettingsPath {
  scope: 'user' | 'project' | 'local';
  path: string;
  /** False for a file that the client is not known to load. The hooks watch those too, to be safe. */
  certain: boolean;
}

/** Current clients also load the local settings of the main checkout, from any folder or worktree of it. */
async function localSettingsPaths(state: State, project: string, dialect: Dialect): Promise<SettingsPath[]> {
  const repository = dialect === 'current' ? await repositoryOf(state, project) : undefined;
  const folders = repository ? [project, repository.top, repository.main] : [project];
  const isSame = (one: string, other: string): boolean => canonicalPath(one) === canonicalPath(other);
  return folders
    .filter((folder, index) => folders.findIndex((earlier) => isSame(earlier, folder)) === index)
    .map((folder) => ({
      scope: 'local',
      path: `${folder}/.claude/settings.local.json`,
      certain: folder === project || (folder === repository?.main && !isSame(folder, state.home)),
    }));
}

/** The user's and the project's files, from the weakest to the strongest. `--settings` and managed ones beat all. */
export async function settingsPaths(state: State, project: string, dialect: Dialect): Promise<SettingsPath[]> {
  return [
    { scope: 'user', path: `${state.clientFolder}/settings.json`, certain: true },
    { scope: 'project', path: `${project}/.claude/settings.json`, certain: true },
    ...(await localSettingsPaths(state, project, dialect)),
  ];
}

/** `platform` is as Node names it. */
export function managedSettingsFolder(platform: string): string {
  if (platform === 'darwin') return '/Library/Application Support/ClaudeCode';
  return platform === 'win32' ? 'C:\\Program Files\\ClaudeCode' : '/etc/claude-code';
}

/** The `env` of one settings object. */
export function variablesOf(settings: unknown): Record<string, string> {
  const env = isObject(settings) && isObject(settings.env) ? settings.env : {};
  return Object.fromEntries(Object.entries(env).map(([name, value]) => [name, String(value)]));
}

/** What chooses a provider, an account or a model. */
const ROUTING = /^(ANTHROPIC_|AWS_|CLOUD_ML_REGION$)/;
const MANAGED_BY_HOST = 'CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST';

/**
 * `files` run from the weakest to the strongest, and every one of them beats the shell. The exception is a host program
 * that keeps the choice of provider to itself: current clients then take none of it from settings, not even `--settings`.
 */
export function effectiveEnv(shell: Env, files: readonly { settings: unknown }[], dialect: Dialect = 'current'): Env {
  const isIgnored = (name: string): boolean =>
    name === MANAGED_BY_HOST || (isOn(shell[MANAGED_BY_HOST]) && (ROUTING.test(name) || SWITCHES.includes(name)));
  const set = files.flatMap(({ settings }) => Object.entries(variablesOf(settings)));
  return { ...shell, ...Object.fromEntries(set.filter(([name]) => dialect === 'early' || !isIgnored(name))) };
}
