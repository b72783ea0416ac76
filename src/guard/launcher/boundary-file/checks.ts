// What may be wrong with a new boundary that boundaries.json would accept.
import { isCredential } from '../../../base/credentials.js';
import { CofferdamError } from '../../../base/errors.js';
import { type Boundary, type GuardConfig, identityOf } from '../../policy/config.js';
import { boundaryFor } from '../../policy/label.js';
import { below } from '../../policy/path.js';
import { ownersOf } from '../../policy/place.js';
import { PROVIDERS } from '../../policy/provider.js';
import { readAwsProfiles } from '../../state/aws-profiles.js';
import { spellingsOf } from '../../state/repository.js';
import { type ClientFolders, listBoundaryFolders } from '../client-files/folders.js';
import { isToolShell } from '../tool-shell.js';

export interface Finding {
  /** A `doubt` stops `add` until a person or `--force` overrules it. A `note` is only said. */
  level: 'doubt' | 'note';
  text: string;
}

const doubt = (text: string): Finding => ({ level: 'doubt', text });
const note = (text: string): Finding => ({ level: 'note', text });

export const profilesOf = ({ env, profiles = [] }: Boundary): string[] => [
  ...new Set([...(env.AWS_PROFILE ? [env.AWS_PROFILE] : []), ...profiles]),
];

/** Whether every session of `inner` with some one profile or key would match `outer` too. */
function covers(outer: Boundary, inner: Boundary): boolean {
  const values = new Map(identityOf(inner));
  const matches = ([name, value]: [string, string]): boolean =>
    name === 'AWS_PROFILE'
      ? profilesOf(outer).some((profile) => profilesOf(inner).includes(profile))
      : values.get(name) === value;
  const sharesKey = outer.apiKeyHashes?.some((hash) => inner.apiKeyHashes?.includes(hash)) ?? true;
  return sharesKey && identityOf(outer).every(matches);
}

/** The guard blocks a session that matches two boundaries, so no flag overrules this. */
export function refuseOverlap(added: Boundary, { boundaries }: GuardConfig): void {
  const rival = boundaries
    .filter(({ provider, fingerprint }) => provider === added.provider && fingerprint && added.fingerprint)
    .find((other) => covers(other, added) || covers(added, other));
  if (!rival) return;
  throw new CofferdamError(
    `A session could not tell "${added.name}" from "${rival.name}".`,
    `Give each its own value of one of ${PROVIDERS[added.provider].identity.join(', ')}.`,
  );
}

async function checkPath(
  path: string,
  { state, env, config: clientFolder }: ClientFolders,
  config: GuardConfig,
): Promise<Finding[]> {
  const facts = await state.files.stat(path);
  if (!facts) return [doubt(`The folder ${path} does not exist. If another was meant, that one stays open.`)];
  if (facts.kind !== 'dir') return [doubt(`${path} is not a folder.`)];
  const held = [state.home, state.root, clientFolder].find((folder) => below(facts.realPath, folder) !== undefined);
  if (held) return [doubt(`${path} takes in ${held}, which sessions outside the boundary need.`)];

  // Nested folders are fine, but a session must not help itself to a part of another boundary.
  const nested = isToolShell(env) ? doubt : note;
  const spellings = await spellingsOf(state, path);
  return ownersOf(spellings, config).map(({ name, paths }) =>
    paths.some((other) => spellings.includes(other))
      ? doubt(`${path} belongs to "${name}" already, and both could then work there.`)
      : nested(`${path} lies in a folder of "${name}", and is taken from it.`),
  );
}

async function checkProfiles(added: Boundary, { state, env }: ClientFolders): Promise<Finding[]> {
  const known = [...(await readAwsProfiles(state, { ...env, ...added.env })).keys()];
  // Keys in the environment or a machine's role need no entry for the default one.
  const missing = profilesOf(added).filter((profile) => profile !== 'default' && !known.includes(profile));
  return missing.map((profile) =>
    known.length > 0
      ? doubt(`There is no AWS profile "${profile}". Yours are ${known.join(', ')}.`)
      : note(`No AWS profile is set up here yet. Create "${profile}" before you start a session.`),
  );
}

/** Labels find their boundary by name too, so a name that is used again brings its conversations along. */
async function checkName(added: Boundary, folders: ClientFolders, config: GuardConfig): Promise<Finding[]> {
  const alone = { ...config, boundaries: [added] };
  const earlier = (await listBoundaryFolders(folders, config)).find(
    ({ label }) => label && boundaryFor(label, alone) && !added.endpoints?.includes(label.fingerprint ?? ''),
  );
  if (!earlier) return [];
  const past = `An earlier "${added.name}" had another account, region or URL (its folder is ${earlier.path}).`;
  return [doubt(`${past} Its conversations would go on in this one.`)];
}

function checkEnv({ name, provider, env, fingerprint, apiKeyHashes }: Boundary): Finding[] {
  const secrets = Object.keys(env).filter((variable) => isCredential(variable, env[variable] ?? ''));
  const takesAll = fingerprint && !apiKeyHashes && identityOf({ provider, env }).length === 0;
  return [
    ...secrets.map((variable) => doubt(`${variable} looks like a credential, and the file is plain text.`)),
    ...(takesAll ? [note(`"${name}" names no account, so it takes all use of ${PROVIDERS[provider].title}.`)] : []),
  ];
}

/** `config` is as it stands without the new boundary. */
export async function checkBoundary(added: Boundary, folders: ClientFolders, config: GuardConfig): Promise<Finding[]> {
  const found = await Promise.all([
    ...added.paths.map((path) => checkPath(path, folders, config)),
    checkProfiles(added, folders),
    checkName(added, folders, config),
  ]);
  return [...found.flat(), ...checkEnv(added)];
}
