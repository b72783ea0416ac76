// Where an open conversation's turns went, as hashes, so that a boundary which names that place later can claim it.
import { type Conversation, foldersOf } from './marks.js';
import { type State, writeDocument } from './state.js';

/** Beside the marks and not among them, where an earlier release would take them for damage. */
async function endpointFolders(conversation: Conversation): Promise<string[]> {
  return (await foldersOf(conversation)).map((folder) => folder.replace(/^marks/, 'endpoints'));
}

export async function readEndpoints({ files, root }: State, conversation: Conversation): Promise<string[]> {
  const folders = await endpointFolders(conversation);
  const entries = await Promise.all(folders.map((folder) => files.list(`${root}/${folder}`)));
  return entries.flat().flatMap(({ name }) => /^([0-9a-f]{16})\.json$/.exec(name)?.[1] ?? []);
}

export async function addEndpoints(
  state: State,
  conversation: Conversation,
  endpoints: readonly string[],
): Promise<void> {
  if (endpoints.length === 0) return;
  const folders = await endpointFolders(conversation);
  const names = folders.flatMap((folder) => endpoints.map((endpoint) => `${folder}/${endpoint}.json`));
  await Promise.all(names.map((name) => writeDocument(state, name, {})));
}
