// The boundary that a session would be in here, and every one that is defined.
import { type Boundary, type GuardConfig, identityOf } from '../../policy/config.js';
import { objectionToSession } from '../../policy/decide.js';
import { explainObjection } from '../../policy/explain.js';
import { type Dialect, type Env, PROVIDERS } from '../../policy/provider.js';
import { readAwsProfiles } from '../../state/aws-profiles.js';
import { findPlace } from '../../state/locate.js';
import { checkFormat, loadGuardConfig, type State } from '../../state/state.js';
import { profilesOf } from '../boundary-file/checks.js';
import { decidingFile, sourceOfVariable } from '../client-files/settings.js';
import { workingFolders } from '../run/destination.js';
import { type Diagnosis, ok, type Problem } from './diagnosis.js';
import type { ProviderInUse } from './provider.js';
import { diagnoseSeal } from './seal.js';

const HOST_CHECK: Problem = {
  level: 'warn',
  topic: 'webfetch',
  text: 'Under plain `claude`, WebFetch sends each host name to Anthropic, to check it against a list of unsafe hosts.',
  fix: 'Use `cofferdam run`, or set "skipWebFetchPreflight": true in settings.json. Either does without that list.',
};

async function diagnoseActive(
  state: State,
  config: GuardConfig,
  { env, settingsFiles }: ProviderInUse,
  dialect: Dialect,
  cwd: string,
): Promise<Diagnosis[]> {
  const place = await findPlace(state, env, config, dialect, cwd);
  const { boundary } = place;
  const origin = (name: string): string =>
    env[name] ? `${name} in ${sourceOfVariable(name, settingsFiles)}` : `the default ${name}`;
  const variables = boundary ? identityOf(boundary).map(([name]) => origin(name)) : [];
  const matched = boundary?.fingerprint
    ? `defined in ${boundary.source}, and matched by ${variables.join(' and ') || 'its API key'}`
    : "the provider's own, since no named boundary matches";
  const active = ok('boundary', boundary ? `${boundary.name}, ${matched}.` : 'open: this session is in no boundary.');

  const objection = objectionToSession({ labels: [], unknownOrigin: false }, place, workingFolders(cwd, env), config);
  const skipsCheck = decidingFile('skipWebFetchPreflight', settingsFiles)?.settings.skipWebFetchPreflight === true;
  if (!objection) return boundary && !skipsCheck ? [active, HOST_CHECK] : [active];
  const { why, next } = explainObjection(objection, place, '', config);
  const fix = next.replace('exit and run', 'run');
  // Another folder is a `cd` away. Any other objection stops every prompt from this shell.
  if (objection.kind === 'folder') return [active, { level: 'warn', topic: 'folder', text: why, fix }];
  return [{ level: config.mode === 'warn' ? 'warn' : 'fail', topic: 'boundary', text: why, fix }];
}

/** A slip in either leaves the real folder or account outside the boundary. */
async function findMissing(state: State, boundary: Boundary, env: Env, cwd: string): Promise<Problem[]> {
  const { name, paths, source } = boundary;
  const missing = (what: string, effect: string): Problem => ({
    level: 'warn',
    topic: 'defined',
    text: `${name}: ${what} does not exist. ${effect}`,
    fix: `Correct it in ${source}, or create it.`,
  });
  const isThere = await Promise.all(paths.map((path) => state.files.stat(path).then(Boolean, () => true)));
  const known = await readAwsProfiles(state, { ...env, ...boundary.env }, cwd);
  return [
    ...paths
      .filter((_, index) => !isThere[index])
      .map((path) => missing(`the folder ${path}`, 'If another was meant, that one is open.')),
    ...profilesOf(boundary)
      // Keys in the environment or a machine's role need no entry for the default one.
      .filter((profile) => profile !== 'default' && !known.has(profile))
      .map((profile) => missing(`the AWS profile "${profile}"`, 'A session on the one that was meant is not in it.')),
  ];
}

/** URLs are left out, since one may hold a password. */
function describeDefined(boundary: Boundary): Diagnosis {
  const identity = identityOf(boundary).map(([name, value]) => (name.endsWith('_URL') ? name : `${name}=${value}`));
  const parts = [
    [PROVIDERS[boundary.provider].title, ...identity].join(', '),
    ...(boundary.profiles?.length ? [`profiles ${profilesOf(boundary).join(', ')}`] : []),
    boundary.paths.length > 0 ? `paths ${boundary.paths.join(', ')}` : 'no paths',
  ];
  return ok('defined', `${boundary.name}: ${parts.join('; ')}.`);
}

/** Throws when the guard could not decide either, and would block every prompt. */
export async function diagnoseBoundaries(
  state: State,
  inUse: ProviderInUse,
  dialect: Dialect,
  cwd: string,
): Promise<Diagnosis[]> {
  const [config] = await Promise.all([loadGuardConfig(state), checkFormat(state)]);
  const diagnoses = await diagnoseActive(state, config, inUse, dialect, cwd);
  for (const boundary of config.boundaries) {
    diagnoses.push(describeDefined(boundary), ...(await findMissing(state, boundary, inUse.env, cwd)));
  }
  diagnoses.push(...diagnoseSeal(config, inUse.env));
  if (config.mode === 'warn') {
    const fix = 'Take "mode": "warn" out of boundaries.json.';
    diagnoses.push({ level: 'warn', topic: 'mode', text: 'The guard only warns, and lets a crossing through.', fix });
  }
  return diagnoses;
}
