// Marks left by gemma-bedrock-monitor: a file named by the sha256 of the transcript's path, as that hook saw it.
import { sha256 } from '../policy/hash.js';
import { canonicalPath, folderOf, tidyPath } from '../policy/path.js';
import type { State } from './state.js';

/** It hashed the path unchanged, so each spelling is a key of its own. `echo` would have added a newline. */
function spellings(transcript: string): string[] {
  const tidy = tidyPath(transcript);
  const windows = /^([a-z]:)/.test(canonicalPath(transcript)) ? /^\/?([a-z]):?(\/.*)$/i.exec(tidy) : null;
  const [, drive = '', rest = ''] = windows ?? [];
  const drives = windows ? [drive.toUpperCase(), drive.toLowerCase()] : [];
  const forms = drives.flatMap((letter) => [
    `${letter}:${rest}`,
    `${letter}:${rest.replaceAll('/', '\\')}`,
    `/${letter}${rest}`,
  ]);
  return [...new Set([transcript, tidy, ...forms])].flatMap((path) => [path, `${path}\n`]);
}

async function markFolders({ files }: State, clientFolder: string): Promise<string[]> {
  const data = `${clientFolder}/plugins/data`;
  const names = (await files.list(data)).map(({ name }) => name);
  return names
    .filter((name) => name.startsWith('gemma-bedrock-monitor'))
    .map((name) => `${data}/${name}/tainted-transcripts`);
}

/** True when that plugin saw this transcript on Bedrock. */
export async function hasOlderMark(state: State, transcript: string): Promise<boolean> {
  const projects = folderOf(folderOf(transcript));
  const clientFolders = new Set([state.clientFolder, ...(projects.endsWith('/projects') ? [folderOf(projects)] : [])]);
  const folders = (await Promise.all([...clientFolders].map((folder) => markFolders(state, folder)))).flat();
  if (folders.length === 0) return false;
  const keys = await Promise.all(spellings(transcript).map(sha256));
  const found = await Promise.all(folders.flatMap((folder) => keys.map((key) => state.files.stat(`${folder}/${key}`))));
  return found.some((facts) => facts !== undefined);
}
