// The boundary's own config folder, whatever it holds, but for the conversations that must stay.
import { basename } from 'node:path';
import { below } from '../../policy/path.js';
import { FOLDER_RECORD } from '../../state/transcripts.js';
import { entriesOf, factsOf } from '../client-files.js';
import { type Item, type Place, whole } from '../item.js';
import { isLinkedOut } from '../obstacles.js';
import type { Scope } from '../scope.js';

function itemsIn(folder: string, { owner, conversations, spared }: Scope): Item[] {
  const root = owner.folders.boundaries;
  const isHere = ({ transcript }: { transcript: string }): boolean => below(folder, transcript) !== undefined;
  const linked = conversations.filter(isHere).filter(({ transcript }) => isLinkedOut(transcript, root));
  const kept = [...spared.filter(isHere), ...linked];

  function around(path: string): Item[] {
    if (kept.some(({ sessionId }) => basename(path) === sessionId)) return [];
    if (!kept.some(({ transcript }) => below(path, transcript) !== undefined)) return [whole(path, root)];
    return factsOf(path)?.isDirectory() ? entriesOf(path).flatMap(around) : [];
  }
  // The record labels all that lies in the folder, so it goes with the marks.
  return entriesOf(folder)
    .filter((path) => basename(path) !== FOLDER_RECORD)
    .flatMap(around);
}

export const ownFolder: Place = {
  id: 'folder',
  title: "The boundary's own folder",
  find: (scope) => scope.owner.ownFolders.flatMap((folder) => itemsIn(folder, scope)),
};
