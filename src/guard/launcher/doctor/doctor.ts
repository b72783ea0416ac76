// `cofferdam doctor`: where plain `claude` would go from here, and whether the guard would hold it.

import { join } from 'node:path';
import { CofferdamError } from '../../../base/errors.js';
import { type Client, clientVersion, findClient } from '../../client/find.js';
import type { Env } from '../../policy/provider.js';
import { foldersOf } from '../client-files/folders.js';
import { loadedByClient, readSettingsFiles } from '../client-files/settings.js';
import { loadedCopy } from '../install/plugin-commands.js';
import { buildFor } from '../install/release.js';
import { diagnoseBoundaries } from './boundaries.js';
import { type Contain, diagnoseCanary } from './canary-diagnosis.js';
import { type Diagnosis, dialectOf, ok, type Problem } from './diagnosis.js';
import { diagnoseInstallation, type InstallationDiagnoses } from './installation.js';
import { askProvider, reconcileProvider } from './provider.js';
import { diagnoseSharing } from './sharing.js';
import { findWeaknesses } from './weaknesses.js';

export interface DoctorOptions {
  claude: string | undefined;
  env: Env;
  cwd: string;
  contain: Contain;
  signal: AbortSignal;
}

function failure(topic: string, error: unknown): Problem {
  if (!(error instanceof CofferdamError)) throw error;
  return { level: 'fail', topic, text: error.message, fix: error.hint };
}

async function workingClient(claude: string | undefined, env: Env): Promise<{ client: Client; version: string }> {
  const client = findClient(claude, env);
  return { client, version: await clientVersion(client, env) };
}

function containment(contain: Contain, env: Env): { prefix: readonly string[] } | Problem {
  try {
    return { prefix: contain(env) };
  } catch (error) {
    return { ...failure('canary', error), level: 'inconclusive' };
  }
}

export async function doctor({ claude, env, cwd, contain, signal }: DoctorOptions): Promise<Diagnosis[]> {
  const folders = foldersOf(env);
  const found = await workingClient(claude, folders.env).catch((error) => failure('client', error));
  const known = 'client' in found ? found : undefined;
  const dialect = dialectOf(known?.version);
  const contained = containment(contain, { PATH: env.PATH });
  const prefix = 'prefix' in contained ? contained.prefix : [];
  const settingsFiles = loadedByClient(await readSettingsFiles(folders, cwd, dialect));
  const reported = known && (await askProvider(known.client, prefix, folders.env, cwd));
  const inUse = reconcileProvider(reported, folders.env, settingsFiles, dialect);

  // One broken part must not hide what is wrong with the others.
  const { diagnoses: installation, plugin } = await diagnoseInstallation(
    folders,
    settingsFiles,
    known && buildFor(known.version, inUse.env, folders.stateFile),
    async () => known && loadedCopy(known.client, folders, cwd),
  ).catch((error): InstallationDiagnoses => ({ diagnoses: [failure('plugin', error)] }));
  const boundaries = await diagnoseBoundaries(folders.state, inUse, dialect, cwd).catch((error) => [
    failure('boundary', error),
  ]);
  const sharing = await diagnoseSharing(folders).catch((error): Diagnosis[] => {
    const { text, fix } = failure('shared', error);
    return [{ level: 'warn', topic: 'shared', text: `What boundaries share is not known: ${text}`, fix }];
  });
  const proof = async (): Promise<Diagnosis[]> => {
    if (!known || !plugin) return [];
    if ('level' in contained) return [contained];
    const boundariesFile = join(folders.state.root, 'boundaries.json');
    return diagnoseCanary({ ...known, plugin, boundariesFile, env: inUse.env, prefix, signal });
  };
  return [
    'client' in found ? ok('client', `Claude Code ${found.version}, at ${found.client.path}.`) : found,
    ...inUse.diagnoses,
    ...boundaries,
    ...sharing,
    ...installation,
    ...(await findWeaknesses(folders, known?.version, cwd)),
    ...(await proof()),
  ];
}
