// The client's own stores, as one session may see them: transcripts with their side files, notes, and prompt history.
import { parseObject, stringIn } from '../../base/json.js';
import type { Label } from '../../boundary/label.js';
import { below, folderOf, nameOf } from '../../boundary/path.js';
import { readHistory } from '../../state/history.js';
import type { Conversation } from '../../state/marks.js';
import { boundaryFolders, conversationAt, transcriptsById, transcriptsIn } from '../../state/transcripts.js';
import { type NoteView, viewNote } from '../../state/written.js';
import { isForeign, type Session } from '../guard.js';

export const SESSION_ID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/g;
const NOTES = /^(projects\/[^/]+\/memory|plans|agent-memory)(\/|$)/;
/** These hold text from any conversation, under names that do not say which. */
const POOLED = /^(usage-data|paste-cache)(\/|$)/;
/** Where conversations leave text. The rest of the config folder, such as skills and plugins, is the user's own. */
const STORES =
  /^(projects|plans|agent-memory|file-history|tasks|todos|debug|usage-data|paste-cache|history\.jsonl)(\/|$)/;
const WILDCARD = /[*?[{]/;
const HEAD_BYTES = 64 * 1024;
const HISTORY_BYTES = 4_000_000;
const DAY_MS = 86_400_000;
/** Other programs' logs have a `sessionId` too, and are not worth reading to their end. */
const CLIENT_ROW = /"parentUuid":|"type":"queue-operation"/;

function matcherFor(pattern: string): RegExp {
  const source = pattern.replace(/\*\*\/?|[*?]|\[[^\]/]*\]|\{[^}/]*\}|[^\w/]/g, (token) => {
    if (token.startsWith('**')) return '.*';
    return token.length > 1 || /[*?]/.test(token) ? '[^/]*' : `[${token.replace(/[\\\]^]/, '\\$&')}]`;
  });
  return new RegExp(`^${source}(/|$)`, 'iu');
}

export class Stores {
  private readonly clientFolders: string[];
  private readonly verdicts = new Map<string, Promise<boolean>>();
  private transcripts: Promise<Map<string, string[]>> | undefined;

  /** `noteFolders` are where settings have moved the auto memory. */
  constructor(
    readonly session: Session,
    private readonly noteFolders: readonly string[] = [],
  ) {
    const { state, conversation } = session;
    const byTranscript = conversation.transcript?.match(/^(.*)[\\/]projects[\\/][^\\/]+[\\/][^\\/]+$/)?.[1];
    this.clientFolders = [
      ...new Set([state.clientFolder, byTranscript ?? state.clientFolder, `${state.home}/.claude`]),
    ];
  }

  /** The path below whichever config folder holds it. */
  inClientFolder(path: string): string | undefined {
    const inBoundary = below(boundaryFolders(this.session.state), path)?.replace(/^[^/]*\/?/, '');
    return inBoundary ?? this.clientFolders.map((folder) => below(folder, path)).find((rest) => rest !== undefined);
  }

  isNote(path: string): boolean {
    return (
      NOTES.test(this.inClientFolder(path) ?? '') ||
      this.noteFolders.some((folder) => below(folder, path) !== undefined)
    );
  }

  async viewNote(path: string): Promise<NoteView | undefined> {
    const { state } = this.session;
    const facts = await state.files.stat(path).catch(() => undefined);
    if (facts?.kind !== 'file') return undefined;
    return viewNote(state, facts.realPath, (label: Label) => isForeign(this.session, [label]));
  }

  private conversationIsForeign(conversation: Conversation): Promise<boolean> {
    const key = conversation.transcript ?? conversation.sessionId;
    const verdict =
      this.verdicts.get(key) ??
      readHistory(this.session.state, conversation).then(({ labels }) => isForeign(this.session, labels));
    this.verdicts.set(key, verdict);
    return verdict;
  }

  async sessionIsForeign(sessionId: string): Promise<boolean> {
    if (sessionId === this.session.conversation.sessionId) return false;
    // Listed once, since an application's log can hold thousands of ids that look like a conversation's.
    this.transcripts ??= transcriptsById(this.session.state);
    const paths = (await this.transcripts).get(sessionId) ?? [undefined];
    return some<string | undefined>(paths, (transcript) => this.conversationIsForeign({ sessionId, transcript }));
  }

  /** True when one of these projects has a conversation of another boundary that changed in the last `days`. */
  async projectsHoldForeign(projects: readonly string[], days: number): Promise<boolean> {
    const { files } = this.session.state;
    const paths = (await Promise.all(projects.map((project) => transcriptsIn(files, project)))).flat();
    return some(paths, async (path) => {
      const facts = await files.stat(path);
      const isRecent = facts !== undefined && Date.now() - facts.mtimeMs <= days * DAY_MS;
      return isRecent && this.conversationIsForeign(conversationAt(path));
    });
  }

  /** The newest prompts that the up arrow recalls, with the conversation that each was typed in. */
  async promptHistory(
    path = `${this.session.state.clientFolder}/history.jsonl`,
  ): Promise<{ text: string; sessionId: string }[]> {
    const { files } = this.session.state;
    const size = (await files.stat(path))?.size ?? 0;
    const lines = new TextDecoder()
      .decode(await files.read(path, Math.max(0, size - HISTORY_BYTES), HISTORY_BYTES))
      .split('\n');
    return lines.map(parseObject).flatMap((entry) => {
      const [text, sessionId] = [stringIn(entry, 'display'), stringIn(entry, 'sessionId')];
      return text && sessionId ? [{ text, sessionId }] : [];
    });
  }

  /** A transcript is known by its rows, wherever it was copied to. */
  private async transcriptIsForeign(path: string): Promise<boolean> {
    const head = new TextDecoder().decode(
      await this.session.state.files.read(path, 0, HEAD_BYTES).catch(() => undefined),
    );
    const sessionId = /"sessionId":"([\w-]+)"/.exec(head)?.[1];
    if (this.inClientFolder(path) === undefined) {
      if (!sessionId) return false;
      if (!CLIENT_ROW.test(head)) return this.sessionIsForeign(sessionId);
    }
    const ids = new Set([conversationAt(path).sessionId, ...(sessionId ? [sessionId] : [])]);
    return some([...ids], (id) => this.conversationIsForeign({ sessionId: id, transcript: path }));
  }

  private async fileIsForeign(path: string): Promise<boolean> {
    const rest = this.inClientFolder(path) ?? '';
    if (this.isNote(path)) return (await this.viewNote(path)) !== undefined;
    if (POOLED.test(rest)) return this.holdsForeign(`${path.slice(0, path.length - rest.length)}projects`);
    if (rest === 'history.jsonl')
      return some(await this.promptHistory(path), ({ sessionId }) => this.sessionIsForeign(sessionId));
    const own = path === this.session.conversation.transcript;
    if (!own && nameOf(path).includes('.jsonl') && (await this.transcriptIsForeign(path))) return true;
    return this.namesForeign(path);
  }

  private namesForeign(path: string): Promise<boolean> {
    return some(path.match(SESSION_ID) ?? [], (id) => this.sessionIsForeign(id));
  }

  /** Every file in the stores at or below a path, which may have wildcards. */
  async filesAt(pattern: string): Promise<string[]> {
    const { files } = this.session.state;
    const wild = pattern.search(WILDCARD);
    if (this.inClientFolder(pattern) === undefined && !this.isNote(pattern)) return [];
    const isPattern = wild >= 0 && !(await files.stat(pattern).catch(() => undefined));
    const matcher = isPattern ? matcherFor(pattern) : undefined;
    const walk = async (path: string, kind?: string): Promise<string[]> => {
      const rest = this.inClientFolder(path);
      if (rest !== '' && !STORES.test(rest ?? '') && !this.isNote(path)) return [];
      if (kind === 'file') return matcher?.test(path) === false ? [] : [path];
      if (kind !== 'dir') return [];
      return (
        await Promise.all((await files.list(path)).map((entry) => walk(`${path}/${entry.name}`, entry.kind)))
      ).flat();
    };
    const start = isPattern ? folderOf(`${pattern.slice(0, wild)}x`) : pattern;
    return walk(start, (await files.stat(start).catch(() => undefined))?.kind);
  }

  /** True when reading this path, which may be a folder or have wildcards, would give another boundary's text. */
  async holdsForeign(path: string): Promise<boolean> {
    const facts = await this.session.state.files.stat(path).catch(() => undefined);
    return some([...new Set([path, facts?.realPath ?? path])], async (spelling) => {
      if (facts?.kind === 'file') return this.fileIsForeign(spelling);
      return (
        (await this.namesForeign(spelling)) || some(await this.filesAt(spelling), (file) => this.fileIsForeign(file))
      );
    });
  }
}

/** `Array.some` for a test that waits. It stops at the first that passes. */
export async function some<Item>(items: readonly Item[], test: (item: Item) => Promise<boolean>): Promise<boolean> {
  for (const item of items) if (await test(item)) return true;
  return false;
}
