// Whether a launch is sealed, and what its seal holds.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { CofferdamError } from '../../../base/errors.js';
import { isSealed } from '../../policy/config.js';
import type { ProviderSettings } from '../../policy/hosts.js';
import { below } from '../../policy/path.js';
import { workingBubblewrap } from '../../seal/bubblewrap.js';
import type { SealPlan } from '../../seal/plan.js';
import { readAwsProfiles } from '../../state/aws-profiles.js';
import { repositoryOf } from '../../state/repository.js';
import { enclosingSeal } from '../../state/seal-record.js';
import { effectiveEnv } from '../../state/settings-files.js';
import { readIfPresent } from '../client-files/json-file.js';
import { loadedByClient } from '../client-files/settings.js';
import type { Person } from '../person.js';
import { claimedByOthers } from './denied-places.js';
import type { Destination } from './destination.js';
import { environmentOf } from './environment.js';
import { foreignToSession } from './left-behind.js';

/** A project's files and the boundary's own are left out: a sealed session could name any host in them. */
async function providerSettings(to: Destination): Promise<ProviderSettings> {
  const files = loadedByClient(to.settingsFiles);
  const users = files.filter(({ scope }) => scope === 'state' || scope === 'user');
  const leftBehind = users.flatMap(({ settings }) => foreignToSession(to, settings)).map(([, name]) => name);
  const taken = Object.entries(effectiveEnv({}, users)).filter(([name]) => !leftBehind.includes(name));
  const env = effectiveEnv(environmentOf(to, Object.fromEntries(taken), to.forcedEnv), [
    ...files.filter(({ scope }) => scope === 'flag'),
    { settings: { env: to.forcedEnv } },
    ...files.filter(({ scope }) => scope === 'managed'),
  ]);
  const profile = (await readAwsProfiles(to.folders.state, env, to.cwds[0])).get(env.AWS_PROFILE || 'default');
  const region = env.AWS_REGION || env.AWS_DEFAULT_REGION || profile?.region;
  return { env: { ...env, AWS_REGION: region }, ssoRegion: profile?.ssoRegion };
}

/** Where git writes for a working folder that is a subfolder or a worktree. */
async function gitFolders({ folders: { state }, cwds: [cwd] }: Destination): Promise<string[]> {
  const repository = await repositoryOf(state, cwd);
  // A repository of dotfiles holds every folder, and is no part of the project.
  if (!repository || below(repository.top, state.home) !== undefined) return [];
  const pointer = join(repository.top, '.git');
  if (repository.main === repository.top) return [pointer];
  // A session can write the pointer, so the repository must point back.
  const record = resolve(repository.top, readFileSync(pointer, 'utf8').replace('gitdir: ', '').trim());
  const back = readIfPresent(join(record, 'gitdir'))?.toString().trim();
  return back && resolve(record, back) === pointer ? [dirname(dirname(record))] : [];
}

async function writableOf(to: Destination): Promise<string[]> {
  const { boundary } = to.place;
  if (!boundary) return [];
  const logsInToAws = boundary.provider === 'bedrock' || boundary.provider === 'anthropic-aws';
  const logins = logsInToAws ? ['sso', 'cli'].map((name) => join(to.folders.state.home, '.aws', name, 'cache')) : [];
  return [...boundary.paths, ...(boundary.writable ?? []), ...(await gitFolders(to)), ...logins.filter(existsSync)];
}

/**
 * For `runInForeground`. Undefined when neither `asked` nor boundaries.json wants a seal, or we are inside that very
 * seal already. Throws when it is wanted and cannot be had, so call it before anything is changed.
 */
export async function planSeal(to: Destination, asked: boolean, person: Person): Promise<SealPlan | undefined> {
  const { folders, config, place, folder, cwds } = to;
  const around = await enclosingSeal(folders.state);
  if (around !== undefined && around !== to.name) {
    throw new CofferdamError(
      `This runs in the seal of "${around}", which has no way to "${to.name}".`,
      'Use another terminal.',
    );
  }
  if (around !== undefined || !(asked || isSealed(place.boundary, config))) return undefined;
  const bubblewrap = workingBubblewrap(folders.env);
  if (place.boundary && below(cwds[0], folders.state.home) !== undefined) {
    person.say('The working folder holds your home folder, so the seal lets this session write nearly everywhere.');
  }
  // Their parent is hidden anyway, but one may be a link to another disk.
  const othersFolders = to.boundaryFolders.map(({ path }) => path).filter((path) => path !== folder);
  return {
    bubblewrap,
    state: folders.state,
    config,
    place,
    cwd: cwds[0],
    folder,
    stateFile: folders.stateFile,
    foreign: [...(await claimedByOthers(to)).foreign, ...othersFolders],
    writable: await writableOf(to),
    provider: await providerSettings(to),
    say: person.say,
  };
}
