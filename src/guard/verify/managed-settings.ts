// Managed settings outrank everything that we give the client, a scratch home included.

import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { type ParseError, parse } from 'jsonc-parser';
import { CofferdamError, codeOf, messageOf } from '../../base/errors.js';
import { decodeText } from '../../base/text.js';
import { managedSettingsFolder } from '../state/settings-files.js';
import { type Containment, findContainment, UNCONTAINED } from './containment.js';

/** Variables that choose a host, a provider, a proxy, credentials or a folder outside the scratch home. */
const STEERING_VARIABLE =
  /URL|PROXY|ENDPOINT|HOST|SOCKET|CERT|HOME$|_DIR$|^(CLAUDE_CODE_(USE|SKIP)|ANTHROPIC|AWS|GOOGLE|AZURE|OTEL|NODE)_/i;
/** Settings that run a program, load a plugin or a server, or sign in. They would also apply to the control. */
const STEERING_SETTING =
  /Helpers?$|Refresh$|Export$|Url$|^forceLogin|^(hooks|statusLine|enabledPlugins|extraKnownMarketplaces|wslInheritsWindowsSettings)$|^(managedM|m)cpServers$/;

function refuse(source: string, cause: string): never {
  throw new CofferdamError(
    `The managed settings in ${source} ${cause}, so the client could be sent to a real host.`,
    'Run verify where it can hide them (Linux, with user namespaces or bubblewrap), or in a container without them.',
  );
}

function readOrRefuse<T>(path: string, read: (path: string) => T): T | undefined {
  try {
    return read(path);
  } catch (error) {
    return codeOf(error) === 'ENOENT'
      ? undefined
      : refuse(path, `cannot be read (${codeOf(error) ?? messageOf(error)})`);
  }
}

function steeringIn(text: string, path: string): string[] {
  const errors: ParseError[] = [];
  const settings = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
  if (errors.length > 0 || typeof settings !== 'object') refuse(path, 'are not valid JSON');
  const variables = Object.keys(settings.env ?? {}).filter((name) => STEERING_VARIABLE.test(name));
  const keys = Object.keys({ ...settings }).filter((name) => STEERING_SETTING.test(name));
  return [...variables.map((name) => `env.${name}`), ...keys];
}

/** Policies that device management delivers outside any file that we can parse. */
function devicePolicies(): string[] {
  if (process.platform === 'win32') {
    const keys = ['HKLM', 'HKCU'].map((hive) => `${hive}\\SOFTWARE\\Policies\\ClaudeCode`);
    return keys.filter((key) => spawnSync('reg', ['query', key], { stdio: 'ignore' }).status === 0);
  }
  if (process.platform !== 'darwin') return [];
  const profiles = ['', userInfo().username].map((user) =>
    join('/Library/Managed Preferences', user, 'com.anthropic.claudecode.plist'),
  );
  return profiles.filter((path) => existsSync(path));
}

/** Refuses managed settings that could steer the client. Returns the paths of the harmless ones, which still apply. */
export function checkManagedSettings(folder = managedSettingsFolder(process.platform)): string[] {
  for (const policy of devicePolicies()) refuse(policy, 'cannot be inspected');
  const dropIns = join(folder, 'managed-settings.d');
  const names = readOrRefuse(dropIns, (path) => readdirSync(path))?.filter((name) => name.endsWith('.json')) ?? [];
  const paths = [
    join(folder, 'managed-settings.json'),
    join(folder, 'managed-mcp.json'),
    ...names.map((name) => join(dropIns, name)),
  ];
  return paths.filter((path) => {
    const text = readOrRefuse(path, (file) => decodeText(readFileSync(file)));
    const steering = text === undefined ? [] : steeringIn(text, path);
    if (steering.length > 0) refuse(path, `set ${steering.join(', ')}`);
    return text !== undefined;
  });
}

/**
 * A containment in which no managed setting steers the client, and what the record must say of them. Harmless ones
 * stay, as the user's real sessions have them. Others are hidden inside the run's own namespace, or refused.
 */
export function containPastManagedSettings(env: NodeJS.ProcessEnv): { containment: Containment; notes: string[] } {
  const folder = managedSettingsFolder(process.platform);
  try {
    const notes = checkManagedSettings(folder).map(
      (path) => `The managed settings in ${path} applied to every run, the controls too.`,
    );
    return { containment: findContainment(env), notes };
  } catch (refusal) {
    const containment = existsSync(folder) ? findContainment(env, realpathSync(folder)) : UNCONTAINED;
    if (containment === UNCONTAINED) throw refusal;
    const note =
      `The managed settings in ${folder} could have sent the client to a real host, so they were hidden from it in ` +
      'this run. What they do to the guard was not tested: `cofferdam doctor` checks that.';
    return { containment: { ...containment, name: `${containment.name}, managed settings hidden` }, notes: [note] };
  }
}
