// Transcripts, and what the client keeps beside them in a config folder that is not the boundary's own.
import { basename, dirname, join } from 'node:path';
import { isObject } from '../../../base/json.js';
import type { Tie } from '../../audit/boundary-conversations.js';
import { SideFiles } from '../../launcher/conversations/side-files.js';
import { below } from '../../policy/path.js';
import { entriesOf, factsOf, objectIn, sessionIdsIn, textOf } from '../client-files.js';
import { type Item, ownEntries, type Place, staying, whole } from '../item.js';
import { BEHIND_A_LINK, isLinkedOut } from '../obstacles.js';
import { isOwnEntry, namesSession, type Scope } from '../scope.js';

/** The user's own, or a plugin's. Claude Code puts no conversation there. */
export const TOOL_FOLDERS = ['skills', 'commands', 'agents', 'plugins', 'hooks', 'rules', 'cofferdam', 'local', '.git'];
/** As in `projects/NAME/ID` and `usage-data/facets/ID.json`. */
const SIDE_FILE_DEPTH = 3;
const TRANSCRIPT = /\.jsonl(\.superseded-[\w.-]+)?$/;

/** This also finds those of a conversation that was moved away, or that the client has deleted for its age. */
function namedBySession(path: string, scope: Scope, depth: number): string[] {
  const name = basename(path);
  if (TRANSCRIPT.test(name) && basename(dirname(dirname(path))) === 'projects') return [];
  const ids = sessionIdsIn(name);
  if (ids.some((id) => scope.otherSessions.has(id))) return [];
  if (ids.some((id) => scope.sessions.has(id))) return [path];
  // The first level may be a link. What lies behind it is then listed, and stays.
  const goesOn = depth < SIDE_FILE_DEPTH && (depth === 1 || factsOf(path)?.isDirectory());
  return goesOn ? entriesOf(path).flatMap((entry) => namedBySession(entry, scope, depth + 1)) : [];
}

/** Records of processes, background sessions and teams, which name their session inside. */
function describingSession(folder: string, scope: Scope): string[] {
  const isOwn = (file: string): boolean => {
    const record = factsOf(file)?.isFile() ? objectIn(file) : undefined;
    return record !== undefined && isOwnEntry(scope, record.sessionId ?? record.leadSessionId, record.cwd);
  };
  const holding = (parent: string, file: string): string[] =>
    entriesOf(join(folder, parent)).filter((path) => factsOf(path)?.isDirectory() && isOwn(join(path, file)));
  return [
    ...entriesOf(join(folder, 'sessions')).filter(isOwn),
    ...holding('jobs', 'state.json'),
    ...holding('teams', 'config.json').flatMap((team) => [join(folder, 'tasks', basename(team)), team]),
  ].filter(factsOf);
}

/** Some clients keep a list of a project's conversations, with the first prompt of each. */
function indexEntries(project: string, folder: string, scope: Scope): Item[] {
  const path = join(project, 'sessions-index.json');
  if (!objectIn(path)) return namesSession(scope, textOf(path)) ? [staying(path, 'not valid JSON')] : [];
  return ownEntries(path, folder, (index) => {
    const all: unknown[] = Array.isArray(index.entries) ? index.entries : [];
    const rest = all.filter((entry) => !isObject(entry) || !isOwnEntry(scope, entry.sessionId, entry.projectPath));
    index.entries = rest;
    return all.length - rest.length;
  });
}

function sideFilesIn(folder: string, scope: Scope): Item[] {
  const sideFiles = new SideFiles(folder);
  const projects = join(folder, 'projects');
  const here = scope.conversations.filter((each) => each.folder === folder && scope.sessions.has(each.sessionId));
  const paths = new Set([
    ...here.flatMap((conversation) => sideFiles.of(conversation)),
    ...entriesOf(folder)
      .filter((path) => !TOOL_FOLDERS.includes(basename(path)))
      .flatMap((path) => namedBySession(path, scope, 1)),
    ...describingSession(folder, scope),
  ]);
  for (const { transcript } of [...scope.conversations, ...scope.spared]) paths.delete(transcript);
  return [
    ...[...paths].map((path) => whole(path, folder, below(projects, path) ? projects : undefined)),
    ...entriesOf(projects).flatMap((project) => indexEntries(project, folder, scope)),
  ];
}

export const sideFiles: Place = {
  id: 'side-files',
  title: 'Tool results, subagents, file history, tasks and plans',
  find: (scope) => scope.owner.otherFolders.flatMap((folder) => sideFilesIn(folder, scope)),
};

export const conversations: Place = {
  id: 'conversations',
  title: 'Conversations',
  find: ({ conversations, owner }) =>
    conversations.map(({ transcript, folder = owner.folders.config }) => {
      // A boundary's folder that is itself a link leads out.
      const root = folder === owner.folders.config ? folder : owner.folders.boundaries;
      if (isLinkedOut(transcript, root)) return staying(transcript, BEHIND_A_LINK);
      return whole(transcript, root, join(folder, 'projects'));
    }),
};

const WHY_SPARED: Record<Exclude<Tie, 'released'>, string> = {
  own: "also another boundary's",
  unadopted: 'not adopted',
  outsider: 'held outside the boundary',
};

export const crossed: Place = {
  id: 'crossed',
  title: 'Conversations that hold its data and are not its alone',
  spares: true,
  fix:
    "They may hold others' data too. `cofferdam purge --dry-run` lists them: `cofferdam adopt` those that are this " +
    "client's alone, or delete them yourself, and purge again.",
  find: ({ spared }) =>
    spared.flatMap(({ transcript, tie }) => (tie === 'released' ? [] : [staying(transcript, WHY_SPARED[tie])])),
};
