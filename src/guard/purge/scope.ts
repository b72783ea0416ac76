// What is the boundary's: its sessions, their transcripts, and its working folders. Each place is searched for these.
import { realpathSync } from 'node:fs';
import { stringIn } from '../../base/json.js';
import { type BoundaryConversation, findBoundaryConversations } from '../audit/boundary-conversations.js';
import type { ReadRequest } from '../audit/read-all.js';
import { conversationsIn } from '../launcher/conversations/find.js';
import { currentLabels, isSameBoundary } from '../policy/label.js';
import { below } from '../policy/path.js';
import { ownersOf } from '../policy/place.js';
import type { Marks } from '../state/marks.js';
import { spellingFinder } from '../state/repository.js';
import { filesBelow, noteFoldersOf, promptsIn, sessionIdsIn } from './client-files.js';
import type { Journal } from './journal.js';
import { markedSessions } from './marked-sessions.js';
import type { Owner } from './owner.js';
import { findWorkingFolders, firstCwdOf, isOwnPath, type WorkingFolders } from './working-folders.js';

export interface Scope {
  owner: Owner;
  /** The conversations that go. */
  conversations: BoundaryConversation[];
  /** Those that have to do with the boundary, and are not its alone. They stay. */
  spared: BoundaryConversation[];
  /** Transcripts that could not be read, and so may be its own. */
  unread: string[];
  /** The ids of the sessions that go, with or without a transcript. */
  sessions: ReadonlySet<string>;
  /** The ids that are somebody else's, or have a transcript that stays. */
  otherSessions: ReadonlySet<string>;
  workingFolders: WorkingFolders;
  /** Where its conversations began, inside its paths or not. */
  workedIn: string[];
  journal: Journal;
}

const distinct = (...lists: (readonly string[])[]): string[] => [...new Set(lists.flat())];

/** For something that the client wrote with a session's id and its working folder. */
export function isOwnEntry({ sessions, otherSessions, workingFolders }: Scope, id: unknown, cwd: unknown): boolean {
  return sessions.has(String(id)) || (workingFolders.isOwn(cwd) && !otherSessions.has(String(id)));
}

export function namesSession({ sessions }: Scope, text: string): boolean {
  return sessionIdsIn(text).some((id) => sessions.has(id));
}

function isOwnAlone(conversation: BoundaryConversation, cwd: string | undefined, owner: Owner): boolean {
  const isInItsFolder = owner.ownFolders.some((folder) => below(folder, conversation.transcript) !== undefined);
  if (isInItsFolder) return !conversation.others.some(({ fingerprint }) => fingerprint);
  // A provider's label is also on what a client's folders saw before that client had a boundary.
  const awaitsAdoption =
    !owner.label.fingerprint && ownersOf([cwd ?? ''], owner.config).some(({ name }) => name !== owner.label.name);
  return conversation.tie === 'own' && conversation.others.length === 0 && !awaitsAdoption;
}

/** A session that was started there on the wrong provider sent nothing, and its transcript keeps what was typed. */
async function blockedInItsFolders(unsent: BoundaryConversation[], owner: Owner): Promise<BoundaryConversation[]> {
  const spellingsOf = spellingFinder(owner.folders.state);
  const blocked: BoundaryConversation[] = [];
  for (const conversation of unsent) {
    const cwd = await firstCwdOf(owner, conversation.transcript);
    if (cwd && isOwnPath(await spellingsOf(cwd), owner)) blocked.push(conversation);
  }
  return blocked;
}

function whoseMarks(marks: Marks | undefined, { label, config }: Owner): 'own' | 'other' | 'unknown' {
  if (!marks || marks.releases.length > 0) return 'other';
  const labels = currentLabels(marks.labels, config);
  if (labels.length > 0 && labels.every((each) => isSameBoundary(each, label, config))) return 'own';
  return labels.some((each) => each.fingerprint || each.provider !== label.provider) ? 'other' : 'unknown';
}

/** `earlier` adds what was learnt from files that are gone. What has become another's since then is left out. */
export async function findScope(owner: Owner, earlier: readonly Journal[], request: ReadRequest): Promise<Scope> {
  const { label, folders, config, ownFolders, otherFolders } = owner;
  const found = await findBoundaryConversations(label, folders, config, request);
  const conversations: BoundaryConversation[] = [];
  const spared: BoundaryConversation[] = [];
  const workedIn = new Set<string>();
  for (const conversation of [...found.conversations, ...(await blockedInItsFolders(found.unsent, owner))]) {
    const cwd = await firstCwdOf(owner, conversation.transcript);
    const goes = isOwnAlone(conversation, cwd, owner);
    (goes ? conversations : spared).push(conversation);
    if (goes && cwd) workedIn.add(cwd);
  }

  const going = new Set(conversations.map(({ transcript }) => transcript));
  const staying = otherFolders.flatMap((each) => conversationsIn(each)).filter((each) => !going.has(each.transcript));
  const otherSessions = new Set([...staying, ...spared].map(({ sessionId }) => sessionId));
  const saved = new Set(conversations.map(({ sessionId }) => sessionId));
  const marked: string[] = [];
  for (const [id, marks] of await markedSessions(folders.state)) {
    const whose = whoseMarks(marks, owner);
    if (whose === 'own') marked.push(id);
    else if (whose === 'other' && !saved.has(id)) otherSessions.add(id);
  }

  const recalled = (key: Exclude<keyof Journal, 'label'>): string[] => earlier.flatMap((journal) => journal[key]);
  const typedIn = ownFolders.flatMap(promptsIn).flatMap((prompt) => stringIn(prompt, 'sessionId') ?? []);
  const sessions = distinct([...saved], marked, typedIn, recalled('sessions')).filter((id) => !otherSessions.has(id));
  const workingFolders = await findWorkingFolders(
    owner,
    [...workedIn, ...recalled('cwds')],
    staying.map(({ transcript }) => transcript),
  );
  const notes = [...ownFolders, folders.config].flatMap(noteFoldersOf).flatMap(filesBelow);
  return {
    owner,
    conversations,
    spared,
    unread: found.unread,
    sessions: new Set(sessions),
    otherSessions,
    workingFolders,
    workedIn: [...workedIn],
    journal: {
      label,
      paths: owner.paths,
      sessions,
      transcripts: distinct([...going], recalled('transcripts')),
      notes: distinct(
        notes.map((note) => realpathSync(note)),
        recalled('notes'),
      ),
      cwds: workingFolders.own,
    },
  };
}
