// What Cofferdam itself keeps of the boundary. Whatever may still lock something that is left stays.
import { basename, join, relative } from 'node:path';
import { stringIn } from '../../../base/json.js';
import { isLabel, isSameBoundary, labelKey } from '../../policy/label.js';
import { below } from '../../policy/path.js';
import { HOST_LOG } from '../../seal/host-log.js';
import { foldersOf, pathKey } from '../../state/marks.js';
import { variablesOf } from '../../state/settings-files.js';
import { conversationAt } from '../../state/transcripts.js';
import { entriesOf, factsOf, objectIn } from '../client-files.js';
import { type Item, type Place, whole } from '../item.js';
import { stringsIn } from '../journal.js';
import type { Scope } from '../scope.js';

/** Where each transcript lies, and where it lay before it was moved in. */
function transcriptPaths({ journal, owner, conversations, otherSessions }: Scope): string[] {
  const going = new Set(conversations.map(({ transcript }) => transcript));
  const before = (path: string): string[] =>
    owner.ownFolders.filter((own) => below(own, path)).map((own) => join(owner.folders.config, relative(own, path)));
  return journal.transcripts
    .flatMap((path) => [path, ...before(path)])
    .filter((path) => going.has(path) || !(factsOf(path) || otherSessions.has(conversationAt(path).sessionId)));
}

async function marksOf(scope: Scope): Promise<string[]> {
  const names: string[] = [];
  for (const sessionId of scope.sessions) {
    const [marks = ''] = await foldersOf({ sessionId });
    names.push(marks, marks.replace(/^marks/, 'endpoints'), `untraced/${await pathKey(sessionId)}.json`);
  }
  for (const transcript of transcriptPaths(scope)) {
    const key = await pathKey(transcript);
    names.push(`marks/path-${key}`, `endpoints/path-${key}`, `seen/${key}.json`, `read/${key}.json`);
  }
  return [...new Set(names)].map((name) => join(scope.owner.folders.state.root, name)).filter(factsOf);
}

/** Only of the notes that were searched: the label of any other still hides lines. */
async function noteLabelsOf({ journal, owner: { label, config, folders } }: Scope): Promise<string[]> {
  const keys = await Promise.all(journal.notes.map(pathKey));
  return keys
    .flatMap((key) => entriesOf(join(folders.state.root, 'notes', key)))
    .filter((path) => {
      const writer = objectIn(path)?.label;
      return isLabel(writer) && isSameBoundary(writer, label, config);
    });
}

function logEntriesOf({ owner, sessions, otherSessions }: Scope): string[] {
  return entriesOf(join(owner.folders.state.root, 'log')).filter((path) => {
    const entry = objectIn(path);
    const session = stringIn(entry, 'session') ?? '';
    const names = [...stringsIn(entry?.from), ...stringsIn(entry?.to)];
    const isItsAlone = names.includes(owner.label.name) && !names.some((name) => owner.otherNames.includes(name));
    return sessions.has(session) || (isItsAlone && !otherSessions.has(session));
  });
}

/** The `--settings` of its sessions, which may hold its credentials. */
function launchSettingsOf({ owner }: Scope): string[] {
  return entriesOf(join(owner.folders.state.root, 'launch')).filter((path) =>
    owner.ownFolders.includes(variablesOf(objectIn(path)).CLAUDE_CONFIG_DIR ?? ''),
  );
}

/** A folder is named by its label's key, and one under an earlier name or identity is known by the runs in it. */
function hostLogsOf({ owner: { label, config, folders } }: Scope): string[] {
  const isOwnRun = (path: string): boolean => {
    const runBy = objectIn(path)?.label;
    return isLabel(runBy) && isSameBoundary(runBy, label, config);
  };
  return entriesOf(join(folders.state.root, HOST_LOG)).filter(
    (folder) => basename(folder) === labelKey(label) || entriesOf(folder).some(isOwnRun),
  );
}

export const guardState: Place = {
  id: 'state',
  title: "Cofferdam's marks and log",
  locks: true,
  fix: 'These keep what is left locked. They go once the rest has.',
  async find(scope): Promise<Item[]> {
    const { folders, ownFolders } = scope.owner;
    const { root } = folders.state;
    return [
      ...(await noteLabelsOf(scope)).map((path) => whole(path, root, join(root, 'notes'))),
      ...[...logEntriesOf(scope), ...launchSettingsOf(scope), ...(await marksOf(scope))].map((path) =>
        whole(path, root),
      ),
      ...hostLogsOf(scope).map((path) => whole(path, root)),
      ...ownFolders.filter(factsOf).map((folder) => whole(folder, folders.boundaries)),
    ];
  },
};
