import { existsSync } from 'node:fs';
import { CofferdamError } from '../base/errors.js';
import { oneLine } from '../base/text.js';
import { addBoundary, type NewBoundary } from '../guard/launcher/boundary-file/add.js';
import { listBoundaries } from '../guard/launcher/boundary-file/list.js';
import { type Ask, askForBoundary } from '../guard/launcher/boundary-file/questions.js';
import { removeBoundary } from '../guard/launcher/boundary-file/remove.js';
import { offerTakeOver } from '../guard/launcher/boundary-file/take-over.js';
import { type ClientFolders, foldersOf } from '../guard/launcher/client-files/folders.js';
import { marketplaceFolder, skillsCopy } from '../guard/launcher/install/places.js';
import type { Takes } from '../guard/policy/config.js';
import type { Provider } from '../guard/policy/provider.js';
import { displayOf, table } from '../report/terminal/display.js';
import { refuseToolShell } from './confirm.js';
import { withDialogue } from './dialogue.js';
import { print } from './print.js';

export interface AddOptions extends Takes {
  provider?: Provider;
  env?: string[];
  path?: string[];
  profile?: string[];
  apiKeyHash?: string[];
  adopt?: boolean;
  force?: boolean;
}

const printLines = (...lines: string[]): void => print(lines.map((line) => `${oneLine(line)}\n`).join(''));

function variablesOf(assignments: readonly string[]): Record<string, string> {
  const variables = new Map<string, string>();
  for (const assignment of assignments) {
    const [, name, value = ''] = /^([^=]+)=(.*)$/s.exec(assignment) ?? [];
    // It may be a credential, so it is not quoted.
    if (!name) throw new CofferdamError('--env takes KEY=VALUE.', 'For example: --env AWS_PROFILE=acme');
    if (variables.has(name)) throw new CofferdamError(`--env sets ${name} twice.`, 'Give it once.');
    variables.set(name, value);
  }
  return Object.fromEntries(variables);
}

async function wantedBoundary(
  name: string | undefined,
  { provider, env = [], path = [], profile, apiKeyHash, mcpServers, hooks, skills }: AddOptions,
  folders: ClientFolders,
  ask: Ask | undefined,
): Promise<NewBoundary> {
  const takes = Object.fromEntries(Object.entries({ mcpServers, hooks, skills }).filter(([, list]) => list));
  const given = { env: variablesOf(env), paths: path, profiles: profile, apiKeyHashes: apiKeyHash, takes };
  if (name && provider) return { ...given, name, provider };
  if (ask) return askForBoundary(given, name, provider, folders, ask);
  throw new CofferdamError(
    'With no terminal to ask at, a boundary needs a name and --provider.',
    'For example: cofferdam boundary add acme --provider bedrock --env AWS_PROFILE=acme --path ~/clients/acme',
  );
}

export function add(given: string | undefined, options: AddOptions): Promise<void> {
  const { adopt, force = false, ...definition } = options;
  if (adopt) refuseToolShell('boundary add --adopt');
  if (force) refuseToolShell('boundary add --force');
  const folders = foldersOf(process.env);
  return withDialogue(async (person, ask) => {
    const isBare = Object.keys(definition).length === 0;
    if (given && isBare && (await listBoundaries(folders)).some(({ name }) => name === given)) {
      printLines(`"${given}" is defined already.`);
      return offerTakeOver(given, folders, adopt, person);
    }
    const wanted = await wantedBoundary(given, options, folders, ask);
    const { name } = wanted;
    const { path, isNew } = await addBoundary({ wanted, folders, cwd: process.cwd(), force, person });
    printLines(isNew ? `Added "${name}" to ${path}.` : `"${name}" is defined already.`);
    await offerTakeOver(name, folders, adopt, person);
    printLines(`To work in it: cofferdam run ${name}`);
    if (![skillsCopy(folders), marketplaceFolder(folders)].some(existsSync)) {
      printLines('To guard plain `claude` and IDEs too: cofferdam install');
    }
  });
}

export async function list(json: boolean | undefined): Promise<void> {
  const boundaries = await listBoundaries(foldersOf(process.env));
  if (json) return print(`${JSON.stringify(boundaries, null, 2)}\n`);
  if (boundaries.length === 0) {
    return printLines('None is named, so Bedrock, Vertex and Foundry are one each. To add one: cofferdam boundary add');
  }
  const rows = boundaries.map(({ name, provider, env, profiles, paths }) => {
    const account = { ...env, ...(profiles.length > 1 && { AWS_PROFILE: profiles.join(',') }) };
    const variables = Object.entries(account).map((variable) => variable.join('='));
    return [name, provider, variables.join(' '), paths.join(', ')].map(oneLine);
  });
  const lines = table(displayOf(process.stdout, process.env), [['NAME', 'PROVIDER', 'ACCOUNT', 'PATHS'], ...rows], 0);
  print(`${lines.join('\n')}\n`);
}

export function remove(name: string): Promise<void> {
  refuseToolShell('boundary remove');
  return withDialogue(async (person) => printLines(...(await removeBoundary(name, foldersOf(process.env), person))));
}
