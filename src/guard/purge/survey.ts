// Searches every place for the boundary's data. It runs before a purge for the list, and after it for the verdict.
import { codeOf, messageOf } from '../../base/errors.js';
import { type Item, type Place, staying } from './item.js';
import { obstacleTo } from './obstacles.js';
import { clientState } from './places/client-state.js';
import { conversations, crossed, sideFiles } from './places/conversations.js';
import { guardState } from './places/guard-state.js';
import { memory } from './places/memory.js';
import { caches, tempFiles } from './places/outside-config.js';
import { ownFolder } from './places/own-folder.js';
import { prompts } from './places/prompts.js';
import { unknownFiles } from './places/unknown-files.js';
import type { Scope } from './scope.js';

/** A new place is a file in ./places and a line here. In the order of removal: a plan is found through its transcript, and the marks go last. */
const PLACES = [
  sideFiles,
  conversations,
  prompts,
  memory,
  caches,
  tempFiles,
  clientState,
  ownFolder,
  guardState,
  crossed,
];

export interface Found {
  place: Place;
  items: Item[];
  /** Why it could not be searched. Only `message` may name a path. */
  fault?: { code: string; message: string };
}

async function search(place: Place, scope: Scope): Promise<Found> {
  try {
    const items = await place.find(scope);
    return { place, items: items.map((item) => ({ ...item, obstacle: obstacleTo(item, scope) })) };
  } catch (error) {
    return { place, items: [], fault: { code: codeOf(error) ?? 'a damaged file', message: messageOf(error) } };
  }
}

export async function survey(scope: Scope): Promise<Found[]> {
  const found: Found[] = [];
  for (const place of PLACES) found.push(await search(place, scope));
  const known = found.flatMap(({ items }) => items);
  const unknown: Place = {
    id: 'unknown',
    title: "Other files of Claude Code's",
    spares: true,
    uncertain: true,
    fix: "`cofferdam purge --dry-run` lists them. Look at each, delete what is this client's, and purge again.",
    find: () => [...scope.unread.map((path) => staying(path, 'could not be read')), ...unknownFiles(scope, known)],
  };
  return [...found, await search(unknown, scope)];
}
