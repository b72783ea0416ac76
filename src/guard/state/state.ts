// The folder $COFFERDAM_HOME: where it is, its format, and the config that applies.
import { CofferdamError } from '../../base/errors.js';
import { type JsonObject, parseObject } from '../../base/json.js';
import { stateFolder } from '../../base/state-folder.js';
import { decodeText } from '../../base/text.js';
import { type BoundariesFile, type GuardConfig, mergeConfig } from '../policy/config.js';
import { parseBoundariesFile } from '../policy/config-file.js';
import { folderOf, nameOf, resolvePath, tidyPath } from '../policy/path.js';
import type { Env } from '../policy/provider.js';
import type { Files } from './files.js';

export const FORMAT_VERSION = 1;
const MAX_CONFIG_BYTES = 1024 * 1024;

export interface State {
  files: Files;
  /** `$COFFERDAM_HOME`. */
  root: string;
  /** The user's home folder. */
  home: string;
  /** The client's config folder. */
  clientFolder: string;
  machineFile: string;
}

/** No variable moves this file, so no project can. `platform` is as Node names it. */
export function machineFileOn(platform: string): string {
  if (platform === 'darwin') return '/Library/Application Support/Cofferdam/boundaries.json';
  return platform === 'win32' ? 'C:/Program Files/Cofferdam/boundaries.json' : '/etc/cofferdam/boundaries.json';
}

export function openState(files: Files, env: Env, platform: string): State {
  const home = (platform === 'win32' && env.USERPROFILE) || env.HOME || '';
  const root = tidyPath(stateFolder(env, home));
  const clientFolder = resolvePath(env.CLAUDE_CONFIG_DIR || '~/.claude', '.', home);
  return { files, root, home, clientFolder, machineFile: machineFileOn(platform) };
}

/** A link into a synced folder or a disk that is away stands for boundaries that we cannot see. */
async function refuseDanglingLink(files: Files, path: string): Promise<undefined> {
  const beside = await files.list(folderOf(path)).catch(() => []);
  const isListed = beside.some(({ name }) => name === nameOf(path));
  // The client's in-process `stat` answers for a dangling link too, as neither file nor folder.
  if (!isListed || ((await files.stat(path))?.kind ?? 'other') !== 'other') return undefined;
  throw new CofferdamError(
    `${path} is a link to something that is not there.`,
    'Restore its target, or remove the link.',
  );
}

async function readConfigFile({ files, home }: State, path: string): Promise<BoundariesFile | undefined> {
  const bytes = await files.read(path, 0, MAX_CONFIG_BYTES + 1);
  if (!bytes) return refuseDanglingLink(files, path);
  if (bytes.length > MAX_CONFIG_BYTES)
    throw new CofferdamError(`${path} is larger than 1 MB.`, 'Check that it is the right file.');
  const file = await parseBoundariesFile(decodeText(bytes), path, home);
  // A session may know its folder only with links followed.
  const withTarget = async (folder: string): Promise<string[]> => {
    const facts = await files.stat(folder).catch(() => undefined);
    return [...new Set([folder, facts?.realPath ?? folder])];
  };
  const boundaries = file.boundaries.map(async (boundary) => ({
    ...boundary,
    paths: (await Promise.all(boundary.paths.map(withTarget))).flat(),
  }));
  return { ...file, boundaries: await Promise.all(boundaries) };
}

/** Rejects when either file is there and cannot be used. */
export async function loadGuardConfig(state: State): Promise<GuardConfig> {
  const paths = [state.machineFile, `${state.root}/boundaries.json`];
  const [machine, user] = await Promise.all(paths.map((path) => readConfigFile(state, path)));
  if (!user && (await state.files.stat(state.root))?.kind !== 'dir') await refuseDanglingLink(state.files, state.root);
  return mergeConfig(machine, user);
}

export function damagedFileError(path: string): CofferdamError {
  return new CofferdamError(
    `${path} is damaged.`,
    'Restore it from a backup, or delete it and run `cofferdam audit --label`.',
  );
}

/** Reads one of our own files, by its path below the root. */
export async function readDocument({ files, root }: State, name: string): Promise<JsonObject | undefined> {
  const path = `${root}/${name}`;
  const bytes = await files.read(path);
  if (!bytes) return undefined;
  const document = parseObject(decodeText(bytes));
  if (typeof document?.v !== 'number') throw damagedFileError(path);
  if (document.v !== FORMAT_VERSION) {
    throw new CofferdamError(`${path} has format ${document.v}, from a newer Cofferdam.`, 'Upgrade Cofferdam.');
  }
  return document;
}

/** The documents in a folder below the root, by file name. */
export async function readDocuments(state: State, folder: string): Promise<Map<string, JsonObject>> {
  const names = (await state.files.list(`${state.root}/${folder}`))
    .map(({ name }) => name)
    .filter((name) => name.endsWith('.json'));
  const read = await Promise.all(
    names.map(async (name) => [name, await readDocument(state, `${folder}/${name}`)] as const),
  );
  return new Map(read.flatMap(([name, document]) => (document ? [[name, document] as const] : [])));
}

/** A newer release may keep its marks where we do not look, so this comes before any read of them. */
export async function checkFormat(state: State): Promise<boolean> {
  return (await readDocument(state, 'format.json')) !== undefined;
}

export async function writeDocument(state: State, name: string, document: object): Promise<void> {
  const write = (path: string, fields: object): Promise<void> =>
    state.files.write(`${state.root}/${path}`, `${JSON.stringify({ v: FORMAT_VERSION, ...fields })}\n`);
  if (!(await checkFormat(state))) await write('format.json', {});
  await write(name, document);
}
