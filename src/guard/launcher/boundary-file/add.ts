// `cofferdam boundary add`: one more entry in the user's boundaries.json.
import { isDeepStrictEqual } from 'node:util';
import { CofferdamError } from '../../../base/errors.js';
import type { Boundary, GuardConfig, Takes } from '../../policy/config.js';
import { parseBoundariesFile } from '../../policy/config-file.js';
import { below, resolvePath } from '../../policy/path.js';
import { checkFormat, loadGuardConfig } from '../../state/state.js';
import type { ClientFolders } from '../client-files/folders.js';
import type { Person } from '../person.js';
import { checkBoundary, refuseOverlap } from './checks.js';
import { withBoundary } from './text-edits.js';
import { openUserFile } from './user-file.js';

/** A boundary as a person gives it. */
export interface NewBoundary {
  name: string;
  provider: string;
  env: Record<string, string>;
  profiles?: string[] | undefined;
  apiKeyHashes?: string[] | undefined;
  /** As typed, so perhaps relative. */
  paths: string[];
  takes?: Takes | undefined;
}

export interface AddRequest {
  wanted: NewBoundary;
  folders: ClientFolders;
  cwd: string;
  force: boolean;
  person: Person;
}

/** Paths are written from `~`, so that the file serves on another machine too. */
function entryOf({ name: _, ...wanted }: NewBoundary, cwd: string, home: string): object {
  const paths = wanted.paths.map((typed) => {
    if (typed.trim() === '') throw new CofferdamError('A path is empty.', 'Give a folder, or . for this one.');
    const path = resolvePath(typed, cwd, home);
    const rest = below(home, path);
    return rest ? `~/${path.slice(-rest.length)}` : path;
  });
  const { provider, env, profiles, apiKeyHashes, takes } = wanted;
  const fields = Object.entries({ env, profiles, apiKeyHashes, paths: [...new Set(paths)], takes });
  return { provider, ...Object.fromEntries(fields.filter(([, value]) => Object.keys(value ?? {}).length > 0)) };
}

/** By the file's own parser, so that nothing is written that would then block every prompt. */
async function parseEntry(name: string, entry: object, home: string): Promise<Boundary> {
  const text = JSON.stringify({ boundaries: { [name]: entry } });
  try {
    return (await parseBoundariesFile(text, '', home)).boundaries[0] as Boundary;
  } catch (error) {
    if (!(error instanceof CofferdamError)) throw error;
    throw new CofferdamError(error.message.replace(/^, line 1: /, ''), 'Nothing was changed.');
  }
}

/** Whether just this boundary is there already. Throws when another has its name. */
function isDefined(added: Boundary, { boundaries }: GuardConfig): boolean {
  // Each gets a folder of its name, and some disks do not tell letter cases apart.
  const present = boundaries.find(({ name }) => name.toLowerCase() === added.name.toLowerCase());
  if (!present) return false;
  const keys = ['name', 'provider', 'env', 'profiles', 'apiKeyHashes', 'takes'] as const;
  const isSame = keys.every((key) => isDeepStrictEqual(present[key], added[key]));
  if (isSame && added.paths.every((path) => present.paths.includes(path))) return true;
  throw new CofferdamError(
    `There is a boundary "${present.name}" already, with other values.`,
    `Change it in ${present.source}, or choose another name.`,
  );
}

async function settleDoubts(
  added: Boundary,
  config: GuardConfig,
  { folders, force, person }: AddRequest,
): Promise<void> {
  const findings = await checkBoundary(added, folders, config);
  const doubts = findings.filter(({ level }) => level === 'doubt' && !force);
  for (const finding of findings) if (!doubts.includes(finding)) person.say(`Warning: ${finding.text}`);
  const text = doubts.map((finding) => finding.text).join(' ');
  if (doubts.length === 0 || (await person.confirm?.(`${text} Add it all the same?`))) return;
  throw new CofferdamError(text, 'Nothing was changed. Correct that, or give --force.');
}

/** The same request may be made twice. Resolves to the file that defines the boundary, and whether it changed. */
export async function addBoundary(request: AddRequest): Promise<{ path: string; isNew: boolean }> {
  const { wanted, cwd } = request;
  const { state } = request.folders;
  const entry = entryOf(wanted, cwd, state.home);
  const added = await parseEntry(wanted.name, entry, state.home);
  const [config] = await Promise.all([loadGuardConfig(state), checkFormat(state)]);
  const file = openUserFile(state);
  if (isDefined(added, config)) return { path: file.path, isNew: false };

  refuseOverlap(added, config);
  await settleDoubts(added, config, request);
  const text = withBoundary(file.text, wanted.name, entry);
  await parseBoundariesFile(text, file.path, state.home);
  file.save(text);
  return { path: file.path, isNew: true };
}
