// The conversations and auto memory that a boundary's folders had in the default config folder before it was named.
import { createReadStream, existsSync, readdirSync } from 'node:fs';
import { join, parse } from 'node:path';
import { createInterface } from 'node:readline';
import { parseObject } from '../../../base/json.js';
import type { Boundary, GuardConfig } from '../../policy/config.js';
import { objectionToConversation } from '../../policy/decide.js';
import type { Label } from '../../policy/label.js';
import { ownersOf } from '../../policy/place.js';
import { viewNote } from '../../state/note-lines.js';
import { spellingFinder, worktreesOf } from '../../state/repository.js';
import { type ClientFolders, namesIn } from '../client-files/folders.js';
import { type ConversationWithHistory, MAX_PROJECT_NAME, projectName, withHistory } from '../conversations/find.js';
import { runningSessions } from '../conversations/running.js';

export interface OlderWork {
  /** Its own, its provider's and open ones. */
  conversations: ConversationWithHistory[];
  /** Folders of auto memory. */
  memories: string[];
  /** What stays behind: conversations that are open in a client or are another boundary's, and memory that is shared. */
  left: { running: number; foreign: number; memories: string[] };
}

/** Where a conversation began. */
async function workingFolderOf(transcript: string): Promise<string | undefined> {
  const input = createReadStream(transcript);
  try {
    for await (const line of createInterface({ input })) {
      const cwd = parseObject(line)?.cwd;
      if (typeof cwd === 'string') return cwd;
    }
    return undefined;
  } finally {
    input.destroy();
  }
}

/** The folders on disk that a project's name stands for. `acme/api` and `acme-api` share one. */
function foldersNamed(project: string, above: string): string[] {
  try {
    return readdirSync(above, { withFileTypes: true })
      .filter((entry) => entry.isDirectory())
      .map(({ name }) => join(above, name))
      .filter((folder) => project.startsWith(projectName(folder)))
      .flatMap((folder) => (projectName(folder) === project ? [folder] : foldersNamed(project, folder)));
  } catch {
    return [];
  }
}

async function projectsNear(boundary: Boundary, { state, config }: ClientFolders): Promise<string[]> {
  const worktrees = await Promise.all(boundary.paths.map((path) => worktreesOf(state, path)));
  const starts = [...boundary.paths, ...worktrees.flat()].map((path) => projectName(path).slice(0, MAX_PROJECT_NAME));
  return namesIn(join(config, 'projects')).filter((name) => starts.some((start) => name.startsWith(start)));
}

export async function findOlderWork(
  boundary: Boundary,
  folders: ClientFolders,
  config: GuardConfig,
): Promise<OlderWork> {
  const { state, config: from } = folders;
  const work: OlderWork = { conversations: [], memories: [], left: { running: 0, foreign: 0, memories: [] } };
  const [spellings, running] = [spellingFinder(state), runningSessions(from)];
  const place = { provider: boundary.provider, boundary };
  const isOwnFolder = async (folder: string): Promise<boolean> =>
    String(ownersOf(await spellings(folder), config).map(({ name }) => name)) === boundary.name;
  const isForeign = (labels: readonly Label[]): boolean =>
    objectionToConversation({ labels, unknownOrigin: false }, place, config)?.kind === 'crossing';

  async function holdsForeignLines(memory: string): Promise<boolean> {
    const notes = readdirSync(memory, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.md'));
    const views = notes.map((name) => viewNote(state, join(memory, name), (label) => isForeign([label])));
    return (await Promise.all(views)).some(Boolean);
  }

  for (const name of await projectsNear(boundary, folders)) {
    const project = join(from, 'projects', name);
    const owned = await Promise.all(foldersNamed(name, parse(boundary.paths[0] ?? '').root).map(isOwnFolder));
    const runningBefore = work.left.running;
    for (const file of namesIn(project).filter((each) => each.endsWith('.jsonl') && !each.startsWith('agent-'))) {
      const stored = { sessionId: parse(file).name, transcript: join(project, file), folder: from };
      const cwd = await workingFolderOf(stored.transcript);
      if (cwd === undefined) continue;
      owned.push(await isOwnFolder(cwd));
      if (!owned.at(-1)) continue;
      const conversation = await withHistory(state, stored);
      if (isForeign(conversation.history.labels)) work.left.foreign++;
      else if (running.has(stored.sessionId)) work.left.running++;
      else work.conversations.push(conversation);
    }
    const memory = join(project, 'memory');
    if (!owned.includes(true) || !existsSync(memory) || namesIn(memory).length === 0) continue;
    const isShared = owned.includes(false) || work.left.running > runningBefore || (await holdsForeignLines(memory));
    (isShared ? work.left.memories : work.memories).push(memory);
  }
  return work;
}
