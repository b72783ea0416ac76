// What `boundary add` asks at a terminal, for all that the flags left open.
import { identityOf } from '../../policy/config.js';
import { isProvider, PROVIDERS, type Provider } from '../../policy/provider.js';
import { readAwsProfiles } from '../../state/aws-profiles.js';
import type { ClientFolders } from '../client-files/folders.js';
import type { NewBoundary } from './add.js';

/** Resolves to the trimmed answer. `choices` are shown above the question, with numbers from 1. */
export type Ask = (question: string, choices?: readonly string[]) => Promise<string>;

/** A person may answer with an item or with its number. */
const pick = (answer: string, items: readonly string[]): string =>
  items.includes(answer) ? answer : (items[Number(answer) - 1] ?? answer);

async function askProvider(ask: Ask): Promise<Provider> {
  const names = Object.keys(PROVIDERS).filter(isProvider);
  const choices = names.map((name) => `${name}: ${PROVIDERS[name].title}`);
  for (;;) {
    const answer = pick(await ask('Provider [bedrock]:', choices), names) || 'bedrock';
    if (isProvider(answer)) return answer;
  }
}

async function askProfile(name: string, { state, env }: ClientFolders, ask: Ask): Promise<Record<string, string>> {
  const profiles = await readAwsProfiles(state, env);
  const names = [...profiles.keys()];
  const choices = [...profiles].map(([profile, { region }]) => (region ? `${profile} (${region})` : profile));
  const usual = profiles.has(name) ? name : '';
  const profile = pick(await ask(`AWS profile${usual && ` [${usual}]`}:`, choices), names) || usual;
  // Early clients do not read a profile's region, so it is written out.
  const usualRegion = profiles.get(profile)?.region;
  const region = (await ask(`AWS region [${usualRegion ?? 'any'}]:`)) || usualRegion;
  return { ...(profile && { AWS_PROFILE: profile }), ...(region && region !== 'any' && { AWS_REGION: region }) };
}

async function askVariables(provider: Provider, ask: Ask): Promise<Record<string, string>> {
  const env: Record<string, string> = {};
  for (const name of PROVIDERS[provider].identity) {
    const value = await ask(`${name} (Enter to leave it out):`);
    if (value) env[name] = value;
  }
  return env;
}

async function askPaths(ask: Ask): Promise<string[]> {
  const paths: string[] = [];
  for (;;) {
    const path = await ask(`${paths.length > 0 ? 'Another' : 'A'} folder that only it may work in (Enter for none):`);
    if (!path) return paths;
    // A folder that is dragged into a terminal comes in quotes.
    paths.push(path.replace(/^(["'])(.*)\1$/, '$2'));
  }
}

export async function askForBoundary(
  given: Omit<NewBoundary, 'name' | 'provider'>,
  givenName: string | undefined,
  givenProvider: Provider | undefined,
  folders: ClientFolders,
  ask: Ask,
): Promise<NewBoundary> {
  let name = givenName;
  while (!name) name = await ask("The boundary's name, such as the client's:");
  const provider = givenProvider ?? (await askProvider(ask));
  const namesAccount = identityOf({ provider, env: given.env }).length > 0 || given.profiles || given.apiKeyHashes;
  let account: Record<string, string> = {};
  if (!namesAccount && name !== provider) {
    account = await (provider === 'bedrock' ? askProfile(name, folders, ask) : askVariables(provider, ask));
  }
  const paths = given.paths.length > 0 ? given.paths : await askPaths(ask);
  return { ...given, name, provider, env: { ...account, ...given.env }, paths };
}
