// `cofferdam boundary remove`: takes a definition out. Its conversations stay where they are, and stay locked.
import { basename, join } from 'node:path';
import { CofferdamError } from '../../../base/errors.js';
import type { Boundary } from '../../policy/config.js';
import { parseBoundariesFile } from '../../policy/config-file.js';
import { labelKey, labelOf } from '../../policy/label.js';
import { PROVIDERS } from '../../policy/provider.js';
import type { FullHistory } from '../../state/history.js';
import { addMark } from '../../state/marks.js';
import { loadGuardConfig, writeDocument } from '../../state/state.js';
import { FOLDER_RECORD } from '../../state/transcripts.js';
import { folderFor } from '../boundary-folder/prepare.js';
import { type ClientFolders, listBoundaryFolders } from '../client-files/folders.js';
import { writeIfChanged } from '../client-files/json-file.js';
import { conversationsIn, conversationsWhere } from '../conversations/find.js';
import type { Person } from '../person.js';
import { withoutBoundary } from './text-edits.js';
import { openUserFile } from './user-file.js';

/** Conversations from before a URL or key had a name are held by the definition alone, so they get a mark. */
async function markClaimed(boundary: Boundary, { state, config }: ClientFolders): Promise<void> {
  if (PROVIDERS[boundary.provider].enclosed) return;
  const label = labelOf(boundary);
  const isOwn = ({ labels }: FullHistory): boolean => labels.some((each) => labelKey(each) === labelKey(label));
  for (const { stored } of await conversationsWhere(state, conversationsIn(config), isOwn)) {
    await addMark(state, stored, label);
  }
}

/** Resolves to what the person must know afterwards. */
export async function removeBoundary(name: string, folders: ClientFolders, person: Person): Promise<string[]> {
  const { state } = folders;
  const config = await loadGuardConfig(state);
  const file = openUserFile(state);
  const boundary = config.boundaries.find((known) => known.name === name);
  const cut = withoutBoundary(file.text, name);
  if (boundary?.source === state.machineFile) {
    throw new CofferdamError(`"${name}" is defined in ${state.machineFile}.`, 'Ask whoever manages this machine.');
  }
  if (!boundary || !cut) {
    throw new CofferdamError(`There is no boundary "${name}" in ${file.path}.`, 'See `cofferdam boundary list`.');
  }
  const paths = boundary.paths.join(', ');
  if (paths && (await person.confirm?.(`Any session could then work in ${paths}. Remove "${name}"?`)) === false) {
    throw new CofferdamError('That was not confirmed.', 'Nothing was changed.');
  }

  await markClaimed(boundary, folders);
  // The entry names the client, so it is kept where the rest of its data is, in a folder that says whose it is.
  const present = await listBoundaryFolders(folders, config);
  const folder = folderFor(boundary, folders, present);
  if (!present.some(({ path, label }) => path === folder && label)) {
    await writeDocument(state, `claude/${basename(folder)}/${FOLDER_RECORD}`, { label: labelOf(boundary) });
  }
  const kept = join(folder, 'removed-boundary.txt');
  writeIfChanged(kept, `${cut.entry}\n`);

  await parseBoundariesFile(cut.rest, file.path, state.home);
  file.save(cut.rest);
  return [
    `Removed "${name}" from ${file.path}. The entry is kept in ${kept}.`,
    boundary.fingerprint
      ? 'Nothing was deleted. Its conversations stay locked, and go on only if you add it again.'
      : `Nothing was deleted. ${PROVIDERS[boundary.provider].title} is still a boundary by itself.`,
    ...(paths ? [`No longer kept from other sessions: ${paths}`] : []),
  ];
}
