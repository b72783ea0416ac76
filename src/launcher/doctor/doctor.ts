// `cofferdam doctor`: where plain `claude` would go from here, and whether the guard would hold it.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { CofferdamError } from '../../base/errors.js';
import { stringIn } from '../../base/json.js';
import { distPath } from '../../base/package.js';
import { identityOf } from '../../boundary/config.js';
import { decide } from '../../boundary/decide.js';
import { explain } from '../../boundary/explain.js';
import { locate } from '../../boundary/place.js';
import { type Dialect, detectProvider, type Env, PROVIDERS } from '../../boundary/provider.js';
import { type Client, clientVersion, findClient } from '../../client/find.js';
import { checkFormat, loadConfig } from '../../state/state.js';
import { workingFolders } from '../destination.js';
import { type Folders, foldersOf } from '../folders.js';
import { confirmEnabled, pluginHash, pluginIn, readInstalled } from '../install.js';
import { objectAt } from '../json-file.js';
import { effectiveEnv, isManagedInstall, type Layer, readLayers, sound, sourceOfVariable } from '../settings.js';
import { dialectOf, type Finding, fine, type Problem } from './finding.js';
import { type Contain, prove } from './prove.js';
import { weaknesses } from './weaknesses.js';

export interface DoctorOptions {
  claude: string | undefined;
  env: Env;
  cwd: string;
  contain: Contain;
  signal: AbortSignal;
}

const REINSTALL = 'Run `cofferdam install`.';

function failure(topic: string, error: unknown): Problem {
  if (!(error instanceof CofferdamError)) throw error;
  return { level: 'fail', topic, text: error.message, fix: error.hint };
}

function providerFinding(env: Env, layers: readonly Layer[], dialect: Dialect): Finding {
  const { provider, switch: name } = detectProvider(env, dialect);
  const origin = name ? `from ${name} in ${sourceOfVariable(name, layers)}` : 'since no CLAUDE_CODE_USE_* switch is on';
  const moved = provider === 'anthropic' && env.ANTHROPIC_BASE_URL;
  const endpoint = moved ? `, at the ANTHROPIC_BASE_URL in ${sourceOfVariable('ANTHROPIC_BASE_URL', layers)}` : '';
  return fine('provider', `${provider} (${PROVIDERS[provider].title}), ${origin}${endpoint}.`);
}

async function boundaryFindings(
  { state }: Folders,
  env: Env,
  layers: readonly Layer[],
  dialect: Dialect,
  cwd: string,
): Promise<Finding[]> {
  const [config] = await Promise.all([loadConfig(state), checkFormat(state)]);
  const place = locate(env, config, dialect);
  const { boundary } = place;
  const origin = (name: string): string =>
    env[name] ? `${name} in ${sourceOfVariable(name, layers)}` : `the default ${name}`;
  const matched = boundary?.fingerprint
    ? `defined in ${boundary.source}, and matched by ${identityOf(boundary)
        .map(([name]) => origin(name))
        .join(' and ')}`
    : "the provider's own, since no named boundary matches";
  const findings = [
    fine('boundary', boundary ? `${boundary.name}, ${matched}.` : 'open: this session is in no boundary.'),
  ];
  const objection = decide({ labels: [], unknownOrigin: false }, place, workingFolders(cwd, env), config);
  if (objection) {
    const { why, next } = explain(objection, place, '', config);
    findings.push({ level: 'warn', topic: 'folder', text: why, fix: next.replace('exit and run', 'run') });
  }
  if (config.mode === 'warn') {
    const fix = 'Take "mode": "warn" out of boundaries.json.';
    findings.push({ level: 'warn', topic: 'mode', text: 'The guard only warns, and lets a crossing through.', fix });
  }
  return findings;
}

function managedCopy(layers: readonly Layer[]): string | undefined {
  const paths = layers.flatMap(({ scope, settings }) => {
    const path = stringIn(objectAt(objectAt(settings, 'extraKnownMarketplaces'), 'cofferdam').source, 'path');
    return scope === 'managed' && path ? [path] : [];
  });
  return paths.at(-1);
}

/** The copy that this client loads, when it loads one. */
async function pluginFindings(
  folders: Folders,
  layers: readonly Layer[],
  dialect: Dialect,
  confirm: () => Promise<void>,
): Promise<[Finding[], string?]> {
  const topic = 'plugin';
  const fail = (text: string, fix = REINSTALL): [Finding[]] => [[{ level: 'fail', topic, text, fix }]];
  const [installed, managed] = [await readInstalled(folders), isManagedInstall(layers)];
  const marketplace = (managed && managedCopy(layers)) || installed.marketplace;
  const fix = managed ? 'Ask whoever manages this machine to deploy this release there.' : REINSTALL;
  if (!marketplace || !(managed || installed.cached))
    return fail(`The guard is not installed in ${folders.config}.`, fix);
  if (!managed && !installed.enabled) return fail(`The guard is installed in ${folders.config}, but disabled.`);
  const plugin = (dialect === 'early' && installed.cached) || pluginIn(marketplace);
  const missing = [join(marketplace, '.claude-plugin', 'marketplace.json'), plugin].find((path) => !existsSync(path));
  if (missing) return fail(`${missing} is gone, so the client does not load the guard.`, fix);
  // The client lists only what a user installed.
  if (!managed) await confirm();
  const findings = [
    fine(topic, `Installed ${managed ? 'by managed settings' : 'for this user'}, and loaded from ${plugin}.`),
  ];
  if (pluginHash(plugin) !== pluginHash(distPath('plugin'))) {
    findings.push({ level: 'warn', topic, text: "The installed copy is not the same as this release's.", fix });
  }
  return [findings, plugin];
}

async function workingClient(claude: string | undefined, env: Env): Promise<{ client: Client; version: string }> {
  const client = findClient(claude, env);
  return { client, version: await clientVersion(client, env) };
}

export async function doctor({ claude, env, cwd, contain, signal }: DoctorOptions): Promise<Finding[]> {
  const folders = foldersOf(env);
  const found = await workingClient(claude, folders.env).catch((error) => failure('client', error));
  const known = 'client' in found ? found : undefined;
  const dialect = dialectOf(known?.version);
  const layers = sound(await readLayers(folders, cwd, dialect));
  const effective = effectiveEnv(folders.env, layers);
  const confirm = async (): Promise<void> => known && confirmEnabled(known.client, folders, cwd);
  const [installation, plugin] = await pluginFindings(folders, layers, dialect, confirm).catch(
    (error): [Finding[], string?] => [[failure('plugin', error)]],
  );
  return [
    'client' in found ? fine('client', `Claude Code ${found.version}, at ${found.client.path}.`) : found,
    providerFinding(effective, layers, dialect),
    ...(await boundaryFindings(folders, effective, layers, dialect, cwd).catch((error) => [
      failure('boundary', error),
    ])),
    ...installation,
    ...(await weaknesses(folders, known?.version, cwd)),
    ...(known && plugin ? await prove({ ...known, plugin, env, contain, signal }) : []),
  ];
}
