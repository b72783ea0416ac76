// The prompts that the up arrow recalls, and the long pastes that they point to.
import { join } from 'node:path';
import { pastesIn } from '../../launcher/conversations/prompt-history.js';
import { factsOf, withCopies } from '../client-files.js';
import { type Item, ownLines, type Place, splitLines, whole } from '../item.js';
import type { Scope } from '../scope.js';

function promptsIn(folder: string, scope: Scope): Item[] {
  const histories = withCopies(join(folder, 'history.jsonl'));
  const lines = histories.map((history) => splitLines(history, scope));
  const pastesOf = (part: 'own' | 'rest'): Set<string> =>
    new Set(lines.flatMap((each) => pastesIn(each[part].join(''))));
  const shared = pastesOf('rest');
  const pastes = [...pastesOf('own')]
    .filter((hash) => !shared.has(hash))
    .map((hash) => join(folder, 'paste-cache', `${hash}.txt`))
    .filter(factsOf);
  // Only its prompt tells whose a paste is, so the paste goes first.
  return [
    ...pastes.map((paste) => whole(paste, folder)),
    ...histories.flatMap((history) => ownLines(history, folder, scope, 'prompt')),
  ];
}

export const prompts: Place = {
  id: 'history',
  title: 'Prompt history and pastes',
  find: (scope) => scope.owner.otherFolders.flatMap((folder) => promptsIn(folder, scope)),
};
