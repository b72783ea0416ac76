// The in-process layer's hold on the running conversation. Every hook that can send asks here first.

import { describeLabel, distinctLabels, labelOf } from '../../policy/label.js';
import { resolvePath } from '../../policy/path.js';
import type { Files } from '../../state/files.js';
import { type FullHistory, readHistory } from '../../state/history.js';
import { openState } from '../../state/state.js';
import { admit, ruleOnConversation } from '../admit.js';
import { ClientData } from '../client-data/client-data.js';
import type { HookContext } from '../hook-context.js';
import { undecidedMessage } from '../messages.js';
import { log, type Ruling } from '../ruling.js';
import { type GuardedSession, openGuardedSession } from '../session.js';
import type { ClientBridge, ClientStatus } from './bridge.js';
import { forNewConversation } from './bridge-files.js';
import {
  type Arrival,
  type ConversationMemory,
  isNewConversation,
  readOwnHistory,
  withInherited,
} from './conversation-memory.js';
import { Lineage } from './lineage.js';
import { RequestLock, sameUrls, withRealUrls } from './lock.js';

/** The last full check, with the status of the client that it was made for. */
interface LastCheck {
  statusKey: string;
  session: GuardedSession;
  history: FullHistory;
  allowed: boolean;
  memoryFolder: string | undefined;
}

const LOCKED_STATUS = 'locked: nothing is sent';

/** Our own lock is left out, since it does not move the client. */
const statusKeyOf = (status: ClientStatus): string => JSON.stringify({ ...status, env: withRealUrls(status.env) });

/** Each `check…` gives the reason to block, if there is one. */
export class LiveGuard {
  readonly lock = new RequestLock();
  readonly lineage = new Lineage();
  interactive = false;
  /** A prompt has just passed `check`, so the turn that it starts need not read the history again. */
  promptAdmitted = false;
  private readonly memories = new Map<string, ConversationMemory>();
  private last: LastCheck | undefined;

  get history(): FullHistory | undefined {
    return this.last?.history;
  }

  /** The working folder at the last check. */
  get cwd(): string | undefined {
    return this.last?.session.cwd;
  }

  get isAllowed(): boolean {
    return this.last?.allowed ?? false;
  }

  memoryOf(sessionId: string): ConversationMemory {
    const memory = this.memories.get(sessionId) ?? { hints: {}, traced: false, told: new Set() };
    this.memories.set(sessionId, memory);
    return memory;
  }

  arrived(sessionId: string, arrival: Arrival): void {
    Object.assign(this.memoryOf(sessionId), arrival);
  }

  private filesFor(client: ClientBridge, sessionId: string): Files {
    return isNewConversation(this.memoryOf(sessionId)) ? forNewConversation(client.files) : client.files;
  }

  private contextAt(client: ClientBridge, status: ClientStatus): HookContext {
    const { env, platform, sessionId, transcript, cwd, project } = status;
    const state = openState(this.filesFor(client, sessionId), env, platform);
    return { state, env: withRealUrls(env), dialect: 'current', conversation: { sessionId, transcript }, cwd, project };
  }

  /** Shows a notice once a conversation, and logs. Returns the reason to block, if there is one. */
  async apply(
    client: ClientBridge,
    session: GuardedSession,
    { block, notice, entry }: Ruling,
  ): Promise<string | undefined> {
    const { told } = this.memoryOf(session.conversation.sessionId);
    if (notice && told.has(notice)) return block;
    if (notice) {
      told.add(notice);
      client.tell(notice);
    }
    await log(session.state, entry);
    return block;
  }

  /**
   * The full check: marks, and locks or unlocks. It never rejects for want of a decision. With `idle`, nobody is trying
   * to send, so nothing is logged.
   */
  async check(client: ClientBridge, { idle = false } = {}): Promise<string | undefined> {
    let context: HookContext | undefined;
    try {
      const [status, memoryFolder] = await Promise.all([client.status(), client.memoryFolder()]);
      context = this.contextAt(client, status);
      context.parent = await this.lineage.parent(client, context.state);
      const statusKey = statusKeyOf(status);
      const memory = this.memoryOf(status.sessionId);
      const [session, own] = await Promise.all([
        openGuardedSession(context, this.last?.statusKey === statusKey),
        readOwnHistory(client, context, memory),
      ]);
      const history = await withInherited(client, session, memory, own);
      const ruling = await admit(session, history, history.saved ? undefined : memory.sourceId);

      const allowed = !ruling.block;
      const label = session.place.boundary && labelOf(session.place.boundary);
      const gained = label && allowed ? [label] : [];
      memory.hints = { ...memory.hints, labels: distinctLabels([...history.everLabelled, ...gained]) };
      const labels = distinctLabels([...history.labels, ...gained]);
      this.last = { statusKey, session, history: { ...history, labels }, allowed, memoryFolder };

      const staysUnlocked = allowed && !this.lock.isOn && sameUrls(status.env, session.env);
      if (!staysUnlocked) await this.lock.set(client, !allowed);
      // The client draws a status with a warning sign, so a healthy session gets a notice instead.
      client.showStatus(allowed ? undefined : LOCKED_STATUS);
      if (allowed && label && this.interactive) {
        await this.apply(client, session, { notice: `This session is in the boundary ${describeLabel(label)}.` });
      }
      if (idle && ruling.entry) return ruling.block;
      return await this.apply(client, session, ruling);
    } catch (error) {
      this.last = undefined;
      await this.lock.set(client, true);
      client.showStatus(LOCKED_STATUS);
      if (context && !idle) {
        await log(context.state, { event: 'block', session: context.conversation.sessionId, cause: 'undecided' });
      }
      return undecidedMessage(error);
    }
  }

  /** Inside a turn, the last check stands for as long as the client has not moved. */
  async checkIfMoved(client: ClientBridge): Promise<string | undefined> {
    const unmoved = this.last?.allowed && this.last.statusKey === statusKeyOf(await client.status());
    return unmoved ? undefined : this.check(client);
  }

  /** For a turn's first request. A turn can also start with no prompt, as for a background task's result. */
  checkTurn(client: ClientBridge): Promise<string | undefined> {
    const { promptAdmitted } = this;
    this.promptAdmitted = false;
    return promptAdmitted ? this.checkIfMoved(client) : this.check(client);
  }

  /** A tool call sends nothing, and the request after it is checked anew. So only the session and its folder count. */
  async checkTool(client: ClientBridge): Promise<string | undefined> {
    const { sessionId, cwd } = await client.position();
    const session = this.last?.allowed ? this.last.session : undefined;
    const unmoved = session?.conversation.sessionId === sessionId && session.cwd === cwd;
    return unmoved ? undefined : this.check(client);
  }

  /** Decides without marking, for the moment before the client has loaded the conversation's stamp. */
  async preview(client: ClientBridge, sessionId: string): Promise<string | undefined> {
    const context = this.contextAt(client, await client.status());
    const conversation = { sessionId, transcript: this.memoryOf(sessionId).transcript };
    const session = await openGuardedSession({ ...context, conversation });
    return ruleOnConversation(session, await readHistory(context.state, conversation)).block;
  }

  /** The session of the last check, with this hook's own access to files. */
  session(client: ClientBridge): GuardedSession {
    if (!this.last) throw new Error('The guard has not decided on this conversation.');
    const { session } = this.last;
    const files = this.filesFor(client, session.conversation.sessionId);
    return { ...session, state: { ...session.state, files } };
  }

  clientData(client: ClientBridge): ClientData {
    const session = this.session(client);
    const moved = this.last?.memoryFolder;
    return new ClientData(session, moved ? [resolvePath(moved, session.cwd, session.state.home)] : []);
  }
}
