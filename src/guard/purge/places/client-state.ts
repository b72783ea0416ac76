// What `.claude.json` says of the boundary's folders: in the user's own, its backups, and the other boundaries' copies.
import { dirname, join } from 'node:path';
import { isObject, type JsonObject } from '../../../base/json.js';
import { objectAt } from '../../launcher/client-files/json-file.js';
import { FOLDER_RECORD } from '../../state/transcripts.js';
import { objectIn, stateFilesOf, textOf } from '../client-files.js';
import { type Item, ownEntries, type Place, staying } from '../item.js';
import { namesSession, type Scope } from '../scope.js';

/** Each maps a repository's name to its checkouts. */
const REPOSITORY_LISTS = ['githubRepoPaths', 'otherHostRepoPaths'];

function dropProjects(state: JsonObject, { workingFolders, sessions }: Scope): number {
  const projects = objectAt(state, 'projects');
  let dropped = 0;
  for (const [cwd, project] of Object.entries(projects)) {
    if (workingFolders.isOwn(cwd)) {
      delete projects[cwd];
      dropped++;
    } else if (isObject(project) && sessions.has(String(project.lastSessionId))) {
      // The folder is everyone's, but what is kept of its last session is the boundary's.
      for (const key of Object.keys(project).filter((each) => each.startsWith('last'))) delete project[key];
      dropped++;
    }
  }
  return dropped;
}

function dropRepositories(state: JsonObject, { workingFolders }: Scope): number {
  let dropped = 0;
  for (const repositories of REPOSITORY_LISTS.map((key) => objectAt(state, key))) {
    for (const [name, checkouts] of Object.entries(repositories)) {
      if (!Array.isArray(checkouts) || !checkouts.some(workingFolders.isOwn)) continue;
      const rest = checkouts.filter((checkout) => !workingFolders.isOwn(checkout));
      if (rest.length > 0) repositories[name] = rest;
      else delete repositories[name];
      dropped++;
    }
  }
  return dropped;
}

function inStateFile(path: string, scope: Scope): Item[] {
  if (objectIn(path)) {
    return ownEntries(path, dirname(path), (state) => dropProjects(state, scope) + dropRepositories(state, scope));
  }
  const text = textOf(path);
  const namesFolder = scope.workingFolders.own.some((cwd) => text.includes(JSON.stringify(cwd)));
  return namesFolder || namesSession(scope, text) ? [staying(path, 'not valid JSON')] : [];
}

/** A folder's record lists the keys that were copied into it, and those name every project. */
function inFolderRecord(folder: string, { workingFolders }: Scope): Item[] {
  return ownEntries(join(folder, FOLDER_RECORD), folder, (record) => {
    const all: unknown[] = [record['.claude.json'] ?? []].flat();
    const rest = all.filter((key) => !(Array.isArray(key) && key[0] === 'projects' && workingFolders.isOwn(key[1])));
    record['.claude.json'] = rest;
    return all.length - rest.length;
  });
}

export const clientState: Place = {
  id: 'claude-json',
  title: 'Entries in .claude.json, its backups and its copies',
  find: (scope) => [
    ...stateFilesOf(scope.owner, scope.owner.otherFolders).flatMap((path) => inStateFile(path, scope)),
    ...scope.owner.otherFolders.flatMap((folder) => inFolderRecord(folder, scope)),
  ],
};
