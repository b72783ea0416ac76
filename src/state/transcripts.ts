// Where the client keeps conversations.
import { isLabel, type Label } from '../boundary/label.js';
import { below, nameOf, tidyPath } from '../boundary/path.js';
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

/** Every transcript of that id, in the client's folder and in the boundaries'. */
export async function findTranscripts(state: State, sessionId: string): Promise<string[]> {
  const { files } = state;
  const clientFolders = new Set([state.clientFolder, ...(await foldersIn(files, boundaryFolders(state)))]);
  const projects = (await Promise.all([...clientFolders].map((folder) => projectsIn(files, folder)))).flat();
  const paths = projects.map((project) => `${project}/${sessionId}.jsonl`);
  const found = await Promise.all(paths.map((path) => files.stat(path)));
  return paths.filter((_, index) => found[index]);
}
