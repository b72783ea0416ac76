// The conversations in the client's config folders, and which one a resume means.

import { existsSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { OnProgress } from '../../../base/progress.js';
import { decodeText } from '../../../base/text.js';
import { below } from '../../policy/path.js';
import { type FullHistory, readHistory } from '../../state/history.js';
import { type Conversation, readMarks } from '../../state/marks.js';
import type { State } from '../../state/state.js';
import { conversationAt } from '../../state/transcripts.js';
import { namesIn } from '../client-files/folders.js';
import { batchesOf } from './batches.js';

/** Past this the client cuts a project's folder name, and adds a hash that differs between its versions. */
export const MAX_PROJECT_NAME = 200;
/** The client repeats a conversation's title near the end of its transcript. */
const TITLE_WINDOW_BYTES = 64 * 1024;

export type Resume =
  | { kind: 'latest' }
  /** A session id or the path of a transcript. */
  | { kind: 'named'; value: string }
  /** The client chooses, by a title, a pull request or its picker. */
  | { kind: 'search'; title?: string | undefined };

export interface StoredConversation extends Conversation {
  transcript: string;
  /** The config folder that holds it. A transcript that was given by its path may lie in none. */
  folder: string | undefined;
}

export interface ConversationWithHistory {
  stored: StoredConversation;
  history: FullHistory;
}

/** What the client calls a working folder's project, before it cuts the name. */
export const projectName = (cwd: string): string => cwd.normalize('NFC').replace(/[^a-zA-Z0-9]/g, '-');

function projectsOf(folder: string, cwd?: string): string[] {
  const own = cwd && projectName(cwd);
  const isOwn = (name: string): boolean =>
    own === undefined ||
    name === own ||
    (own.length > MAX_PROJECT_NAME && name.startsWith(own.slice(0, MAX_PROJECT_NAME)));
  return namesIn(join(folder, 'projects'))
    .filter(isOwn)
    .map((name) => join(folder, 'projects', name));
}

const storedAt = (transcript: string, folder: string | undefined): StoredConversation => ({
  ...conversationAt(transcript),
  transcript,
  folder,
});

/** Those of one working folder, or of all. */
export function conversationsIn(folder: string, cwd?: string): StoredConversation[] {
  return projectsOf(folder, cwd).flatMap((project) =>
    namesIn(project)
      .filter((name) => name.endsWith('.jsonl'))
      .map((name) => storedAt(join(project, name), folder)),
  );
}

export async function withHistory(state: State, stored: StoredConversation): Promise<ConversationWithHistory> {
  return { stored, history: await readHistory(state, stored) };
}

interface SearchOptions {
  /** Opens no transcript that has no mark, which is quick and misses those from before the guard. */
  markedOnly?: boolean;
  /** Never for a refusal, which must not take "cannot read" for "not labelled". */
  skipUnreadable?: boolean;
  progress?: OnProgress | undefined;
}

/** Those whose history is `wanted`. */
export async function conversationsWhere(
  state: State,
  among: readonly StoredConversation[],
  wanted: (history: FullHistory) => boolean,
  { markedOnly, skipUnreadable, progress }: SearchOptions = {},
): Promise<ConversationWithHistory[]> {
  async function ifWanted(stored: StoredConversation): Promise<ConversationWithHistory[]> {
    try {
      if (markedOnly && (await readMarks(state, { sessionId: stored.sessionId })).labels.length === 0) return [];
      const conversation = await withHistory(state, stored);
      return wanted(conversation.history) ? [conversation] : [];
    } catch (error) {
      if (skipUnreadable) return [];
      throw error;
    }
  }
  const found: ConversationWithHistory[] = [];
  for (const { batch, done } of batchesOf(among)) {
    progress?.({ label: 'Reading conversations', done, total: among.length });
    found.push(...(await Promise.all(batch.map(ifWanted))).flat());
  }
  return found;
}

/** The auto memory files of these working folders. */
export function memoryIn(folder: string, cwds: readonly string[]): string[] {
  const stores = new Set(cwds.flatMap((cwd) => projectsOf(folder, cwd)).map((project) => join(project, 'memory')));
  return [...stores].flatMap((store) =>
    namesIn(store)
      .filter((name) => name.endsWith('.md'))
      .map((name) => join(store, name)),
  );
}

export function newestFirst(conversations: readonly StoredConversation[]): StoredConversation[] {
  const dated = conversations
    .filter(({ sessionId }) => !sessionId.startsWith('agent-'))
    .map((stored) => ({ stored, time: statSync(stored.transcript, { throwIfNoEntry: false })?.mtimeMs ?? 0 }));
  return dated.sort((one, other) => other.time - one.time).map(({ stored }) => stored);
}

async function hasTitle({ files }: State, { transcript }: StoredConversation, title: string): Promise<boolean> {
  const size = (await files.stat(transcript))?.size ?? 0;
  const tail = await files.read(transcript, Math.max(0, size - TITLE_WINDOW_BYTES));
  return decodeText(tail ?? new Uint8Array()).includes(`"customTitle":${JSON.stringify(title)}`);
}

/** The conversation that a resume names. Of `folders`, the first that has it counts. */
export async function findNamed(
  state: State,
  resume: Resume,
  folders: readonly string[],
  cwd: string,
): Promise<StoredConversation | undefined> {
  if (resume.kind === 'latest') return undefined;
  if (resume.kind === 'search') {
    const { title } = resume;
    if (!title) return undefined;
    for (const stored of folders.flatMap((folder) => newestFirst(conversationsIn(folder, cwd)))) {
      if (await hasTitle(state, stored, title)) return stored;
    }
    return undefined;
  }
  const path = resolve(cwd, resume.value);
  if (basename(resume.value) !== resume.value || path.endsWith('.jsonl')) {
    const facts = await state.files.stat(path);
    if (facts?.kind !== 'file') return undefined;
    for (const folder of folders) {
      const projects = await state.files.stat(join(folder, 'projects'));
      const rest = projects && below(projects.realPath, facts.realPath);
      if (rest?.split('/').length === 2) return storedAt(join(folder, 'projects', rest), folder);
    }
    return storedAt(facts.realPath, undefined);
  }
  const candidates = folders.flatMap((folder) =>
    [...projectsOf(folder, cwd), ...projectsOf(folder)].map((project) =>
      storedAt(join(project, `${resume.value.toLowerCase()}.jsonl`), folder),
    ),
  );
  return candidates.find(({ transcript }) => existsSync(transcript));
}
