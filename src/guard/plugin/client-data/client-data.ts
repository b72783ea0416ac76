// Tells which of the client's own files hold another boundary's text: transcripts, side files, notes and prompt history.

import { objectionToConversation } from '../../policy/decide.js';
import type { Label } from '../../policy/label.js';
import { nameOf } from '../../policy/path.js';
import { MAX_READ_BYTES } from '../../state/files.js';
import { readHistory } from '../../state/history.js';
import type { Conversation } from '../../state/marks.js';
import { type NoteView, viewNote } from '../../state/note-lines.js';
import { conversationAt, transcriptsById, transcriptsIn } from '../../state/transcripts.js';
import { type GuardedSession, isForeign } from '../session.js';
import { nameMatcher } from '../shell/glob.js';
import type { Descent } from '../shell/named-path.js';
import { someAsync } from '../some-async.js';
import { DataLayout } from './layout.js';
import { sessionsTypedIn } from './prompt-history.js';

export const SESSION_ID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/g;
/** These hold text from any conversation, under names that do not say which. */
const POOLED = /^(usage-data|paste-cache)(\/|$)/;
const HEAD_BYTES = 64 * 1024;
const DAY_MS = 86_400_000;
/** Other programs' logs have a `sessionId` too, and are not worth reading to their end. */
const CLIENT_ROW = /"parentUuid":|"type":"queue-operation"/;

export class ClientData {
  readonly layout: DataLayout;
  private readonly answers = new Map<string, Promise<boolean>>();
  private transcripts: Promise<Map<string, string[]>> | undefined;

  constructor(
    readonly session: GuardedSession,
    noteFolders: readonly string[] = [],
  ) {
    this.layout = new DataLayout(session, noteFolders);
  }

  async viewNote(path: string): Promise<NoteView | undefined> {
    const { state } = this.session;
    const facts = await state.files.stat(path).catch(() => undefined);
    if (facts?.kind !== 'file') return undefined;
    return viewNote(state, facts.realPath, (label: Label) => isForeign(this.session, [label]));
  }

  private conversationIsForeign(conversation: Conversation): Promise<boolean> {
    const key = conversation.transcript ?? conversation.sessionId;
    const { state, place, config } = this.session;
    const answer =
      this.answers.get(key) ??
      readHistory(state, conversation, { config }).then(
        // An unknown origin stops only a resume.
        (history) => objectionToConversation({ ...history, unknownOrigin: false }, place, config) !== undefined,
      );
    this.answers.set(key, answer);
    return answer;
  }

  async sessionIsForeign(sessionId: string): Promise<boolean> {
    if (sessionId === this.session.conversation.sessionId) return false;
    // Listed once, since an application's log can hold thousands of ids that look like a conversation's.
    this.transcripts ??= transcriptsById(this.session.state);
    const paths = (await this.transcripts).get(sessionId) ?? [undefined];
    return someAsync<string | undefined>(paths, (transcript) => this.conversationIsForeign({ sessionId, transcript }));
  }

  /** True when one of these projects has a conversation of another boundary that changed in the last `days`. */
  async projectsHoldForeign(projects: readonly string[], days: number): Promise<boolean> {
    const { files } = this.session.state;
    const paths = (await Promise.all(projects.map((project) => transcriptsIn(files, project)))).flat();
    return someAsync(paths, async (path) => {
      const facts = await files.stat(path);
      const isRecent = facts !== undefined && Date.now() - facts.mtimeMs <= days * DAY_MS;
      return isRecent && this.conversationIsForeign(conversationAt(path));
    });
  }

  /** A transcript is known by its rows, wherever it was copied to. */
  private async transcriptIsForeign(path: string): Promise<boolean> {
    const head = new TextDecoder().decode(
      await this.session.state.files.read(path, 0, HEAD_BYTES).catch(() => undefined),
    );
    const sessionId = /"sessionId":"([\w-]+)"/.exec(head)?.[1];
    if (this.layout.inClientFolder(path) === undefined) {
      if (!sessionId) return false;
      if (!CLIENT_ROW.test(head)) return this.sessionIsForeign(sessionId);
    }
    const ids = new Set([conversationAt(path).sessionId, ...(sessionId ? [sessionId] : [])]);
    return someAsync([...ids], (id) => this.conversationIsForeign({ sessionId: id, transcript: path }));
  }

  private async fileIsForeign(path: string): Promise<boolean> {
    const rest = this.layout.inClientFolder(path) ?? '';
    if (this.layout.isNote(path)) return (await this.viewNote(path)) !== undefined;
    if (POOLED.test(rest)) return this.holdsForeign(`${path.slice(0, path.length - rest.length)}projects`);
    if (rest === 'history.jsonl') {
      return someAsync(await sessionsTypedIn(this.session.state, path), (id) => this.sessionIsForeign(id));
    }
    const own = path === this.session.conversation.transcript;
    if (!own && nameOf(path).includes('.jsonl') && (await this.transcriptIsForeign(path))) return true;
    return this.namesForeign(path);
  }

  private namesForeign(path: string): Promise<boolean> {
    return someAsync(path.match(SESSION_ID) ?? [], (id) => this.sessionIsForeign(id));
  }

  /** A search that is limited to some names, as to `*.json`, gives nothing of other files or of one with no match. */
  private async mayPrint(search: Descent | undefined, file: string): Promise<boolean> {
    if (!search?.onlyNames) return true;
    if (!search.onlyNames.some((glob) => nameMatcher(glob)(nameOf(file)))) return false;
    const bytes = search.onlyHolding && (await this.session.state.files.read(file));
    if (!bytes || bytes.length === MAX_READ_BYTES) return true;
    return new TextDecoder()
      .decode(bytes)
      .toLowerCase()
      .includes(search.onlyHolding?.toLowerCase() ?? '');
  }

  /** True when reading this path, which may be a folder or have wildcards, would give another boundary's text. */
  async holdsForeign(path: string, search?: Descent): Promise<boolean> {
    const facts = await this.session.state.files.stat(path).catch(() => undefined);
    return someAsync([...new Set([path, facts?.realPath ?? path])], async (spelling) => {
      if (facts?.kind === 'file') return this.fileIsForeign(spelling);
      return (
        (await this.namesForeign(spelling)) ||
        someAsync(
          await this.layout.filesAt(spelling),
          async (file) => (await this.mayPrint(search, file)) && this.fileIsForeign(file),
        )
      );
    });
  }
}
