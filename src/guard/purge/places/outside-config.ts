// The client's cache and temp folders. Every config folder shares them, so `run` does not keep a boundary's apart.
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { isAbsolute } from '../../policy/path.js';
import { variablesOf } from '../../state/settings-files.js';
import { entriesOf, factsOf, filesBelow, objectIn } from '../client-files.js';
import { type Item, ownLines, type Place, splitLines, whole } from '../item.js';
import type { Owner } from '../owner.js';
import type { Scope } from '../scope.js';

const CACHE = 'claude-cli-nodejs';

/** Each value that a variable may have had in the boundary's sessions. */
function valuesOf(name: string, { folders, config, label, ownFolders }: Owner): string[] {
  const settings = [folders.config, ...ownFolders].map((folder) => objectIn(join(folder, 'settings.json')));
  const boundary = config.boundaries.find((each) => each.name === label.name);
  const values = [folders.env, boundary?.env ?? {}, ...settings.map(variablesOf)].map((env) => env[name] ?? '');
  return values.filter(isAbsolute);
}

function cacheFolders(owner: Owner): string[] {
  const { home } = owner.folders.state;
  if (process.platform === 'darwin') return [join(home, 'Library', 'Caches', CACHE)];
  if (process.platform === 'win32') {
    return [...valuesOf('LOCALAPPDATA', owner), join(home, 'AppData', 'Local')].map((at) => join(at, CACHE, 'Cache'));
  }
  return [...valuesOf('XDG_CACHE_HOME', owner), join(home, '.cache')].map((at) => join(at, CACHE));
}

function tempFolders(owner: Owner): string[] {
  const uid = process.getuid?.();
  const system = uid === undefined ? tmpdir() : '/tmp';
  const usual = owner.folders.env.CLAUDE_CODE_TMPDIR ? [] : [system];
  const all = [...valuesOf('CLAUDE_CODE_TMPDIR', owner), ...valuesOf('TMPDIR', owner), ...usual];
  return all.map((at) => join(at, uid === undefined ? 'claude' : `claude-${uid}`));
}

/** Both kinds of folder hold one folder for each working folder. */
function inProjects(roots: string[], find: (project: string, root: string) => Item[]): Item[] {
  const isFolder = (path: string): boolean => factsOf(path)?.isDirectory() === true;
  return [...new Set(roots)].flatMap((root) =>
    entriesOf(root)
      .filter(isFolder)
      .flatMap((project) => find(project, root)),
  );
}

function logsIn(project: string, root: string, scope: Scope): Item[] {
  const logs = filesBelow(project).map((path) => ({ path, ...splitLines(path, scope) }));
  const isOthers = (line: string): boolean => line.includes('"sessionId"');
  if (scope.workingFolders.isOwnProject(project) && !logs.some(({ rest }) => rest.some(isOthers))) {
    return [whole(project, root)];
  }
  return logs
    .filter(({ own }) => own.length > 0)
    .flatMap(({ path, rest }) => (rest.length === 0 ? whole(path, root, root) : ownLines(path, root, scope, 'line')));
}

export const caches: Place = {
  id: 'caches',
  title: "Claude Code's cache, with the logs of MCP servers",
  find: (scope) => inProjects(cacheFolders(scope.owner), (project, root) => logsIn(project, root, scope)),
};

function tempFilesIn(project: string, root: string, { workingFolders, sessions, otherSessions }: Scope): Item[] {
  const isOwn = workingFolders.isOwnProject(project);
  const all = entriesOf(project);
  const own = all.filter((path) => sessions.has(basename(path)) || (isOwn && !otherSessions.has(basename(path))));
  return isOwn && own.length === all.length ? [whole(project, root)] : own.map((path) => whole(path, root, root));
}

export const tempFiles: Place = {
  id: 'temp',
  title: "Claude Code's temp files, with the output of background tasks",
  find: (scope) => inProjects(tempFolders(scope.owner), (project, root) => tempFilesIn(project, root, scope)),
};
