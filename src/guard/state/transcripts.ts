// Where the client keeps conversations.
import { isLabel, type Label } from '../policy/label.js';
import { below, nameOf, tidyPath } from '../policy/path.js';
import type { Files } from './files.js';
import type { Conversation } from './marks.js';
import { readDocument, type State } from './state.js';

export function conversationAt(transcript: string): Conversation {
  return { sessionId: nameOf(transcript).replace(/\.jsonl$/, ''), transcript };
}

/** The parent of the config folders that `cofferdam run` keeps, one for each boundary. */
export function boundaryFolders({ root }: State): string {
  return `${root}/claude`;
}

/** In a boundary's config folder: whose it is, and what was copied in. */
export const FOLDER_RECORD = 'cofferdam.json';

/** The boundary whose config folder holds this path. That labels also what was written there with plugins off. */
export async function folderLabel(state: State, path: string): Promise<Label | undefined> {
  const depth = below(boundaryFolders(state), path)?.split('/').length;
  if (!depth) return undefined;
  // Taken from the path as given, since `below` folds letter case on Windows.
  const label = (await readDocument(state, `claude/${tidyPath(path).split('/').at(-depth)}/${FOLDER_RECORD}`))?.label;
  return isLabel(label) ? label : undefined;
}

async function foldersIn(files: Files, folder: string): Promise<string[]> {
  return (await files.list(folder)).filter(({ kind }) => kind === 'dir').map(({ name }) => `${folder}/${name}`);
}

export async function transcriptsIn(files: Files, project: string): Promise<string[]> {
  const entries = await files.list(project);
  return entries
    .filter(({ name, kind }) => kind !== 'dir' && name.endsWith('.jsonl'))
    .map(({ name }) => `${project}/${name}`);
}

export function projectsIn(files: Files, clientFolder: string): Promise<string[]> {
  return foldersIn(files, `${clientFolder}/projects`);
}

async function allProjects(state: State): Promise<string[]> {
  const clientFolders = new Set([state.clientFolder, ...(await foldersIn(state.files, boundaryFolders(state)))]);
  return (await Promise.all([...clientFolders].map((folder) => projectsIn(state.files, folder)))).flat();
}

/** Every transcript of that id, in the client's folder and in the boundaries'. */
export async function findTranscripts(state: State, sessionId: string): Promise<string[]> {
  const paths = (await allProjects(state)).map((project) => `${project}/${sessionId}.jsonl`);
  const found = await Promise.all(paths.map((path) => state.files.stat(path)));
  return paths.filter((_, index) => found[index]);
}

/** What `findTranscripts` gives, for every id at once. */
export async function transcriptsById(state: State): Promise<Map<string, string[]>> {
  const listed = await Promise.all((await allProjects(state)).map((project) => transcriptsIn(state.files, project)));
  const byId = new Map<string, string[]>();
  for (const path of listed.flat()) {
    const { sessionId } = conversationAt(path);
    byId.set(sessionId, [...(byId.get(sessionId) ?? []), path]);
  }
  return byId;
}
