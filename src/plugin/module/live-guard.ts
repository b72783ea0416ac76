// The in-process layer's hold on the running conversation. Every hook that can send asks here first.
import { decide } from '../../boundary/decide.js';
import { describeLabel, distinct, labelOf } from '../../boundary/label.js';
import { resolvePath } from '../../boundary/path.js';
import { readStamp } from '../../boundary/row.js';
import { inherit, type Known, noteSeen, readHistory, type Witnessed } from '../../state/history.js';
import { addMark } from '../../state/marks.js';
import { openState, type State } from '../../state/state.js';
import { conversationAt } from '../../state/transcripts.js';
import { historyOfSources, sourceNotFound, sourcesHolding } from '../fork.js';
import { admit, failure, judge, log, openSession, type Ruling, type Session, type Surroundings } from '../guard.js';
import { Stores } from '../stores/stores.js';
import type { Host, Moment } from './host.js';
import { forNewConversation } from './host-files.js';
import { locked, sameUrls, unlocked } from './lock.js';

/** How a conversation came to be in this process. */
export interface Arrival {
  /** As SessionStart names it: `startup`, `resume`, `fork`, `clear`. */
  source?: string;
  /** With `--resume FILE` this is the file, and the conversation then goes on under another path. */
  transcript?: string;
  /** What it was branched from, in this process. */
  parent?: Witnessed;
}

interface Binding extends Arrival {
  /** Kept in memory too, so that it outlasts the state folder. */
  known: Known;
  traced: boolean;
  sourceId?: string;
  told: Set<string>;
}

/** The last full decision, with the moment that it was made for. */
interface Standing {
  key: string;
  session: Session;
  history: Witnessed;
  allowed: boolean;
  memoryFolder: string | undefined;
}

const keyFor = (moment: Moment): string => JSON.stringify({ ...moment, env: unlocked(moment.env) });

export class LiveGuard {
  private readonly bindings = new Map<string, Binding>();
  private standing: Standing | undefined;
  /** Swaps in progress. Nothing unlocks while the next conversation is unknown. */
  private swaps = 0;
  private isLocked = false;
  /** A prompt was just admitted, so the turn that it starts needs no second reading of the witnesses. */
  private promptAdmitted = false;
  interactive = false;

  private binding(sessionId: string): Binding {
    const binding = this.bindings.get(sessionId) ?? { known: {}, traced: false, told: new Set() };
    this.bindings.set(sessionId, binding);
    return binding;
  }

  arrived(sessionId: string, arrival: Arrival): void {
    Object.assign(this.binding(sessionId), arrival);
  }

  get history(): Witnessed | undefined {
    return this.standing?.history;
  }

  private stateAt(host: Host, { env, platform, sessionId }: Moment): State {
    const isNew = /^(startup|clear)$/.test(this.binding(sessionId).source ?? '');
    return openState(isNew ? forNewConversation(host.files) : host.files, env, platform);
  }

  /** Finds what a fork, a branch or a resumed file came from. It runs once for each conversation. */
  private async trace(host: Host, session: Session, binding: Binding, own: Witnessed): Promise<Witnessed | undefined> {
    if (binding.parent) return binding.parent;
    const resumed = binding.transcript;
    if (resumed && resumed !== session.conversation.transcript && (await session.state.files.stat(resumed))) {
      return readHistory(session.state, conversationAt(resumed));
    }
    const rows = own.saved || /^(startup|clear)$/.test(binding.source ?? '') ? [] : await host.latestRows();
    if (rows.length === 0) return undefined;
    const sources = await sourcesHolding(session, rows, await host.commandLine());
    if (sources[0]) {
      binding.sourceId = conversationAt(sources[0]).sessionId;
      return historyOfSources(session, sources);
    }
    if (binding.known.stamp) return undefined;
    if (binding.source === 'fork') throw sourceNotFound();
    return { ...own, unknownOrigin: true };
  }

  private async look(host: Host, moment: Moment): Promise<{ session: Session; history: Witnessed; binding: Binding }> {
    const { sessionId, transcript, cwd, project } = moment;
    const [state, binding, conversation] = [
      this.stateAt(host, moment),
      this.binding(sessionId),
      { sessionId, transcript },
    ];
    const around: Surroundings = { state, env: unlocked(moment.env), dialect: 'current', conversation, cwd, project };
    const hear = async (): Promise<Witnessed> => {
      const stamp = await host.stamp();
      binding.known = { ...binding.known, stamp: stamp === undefined ? undefined : readStamp(stamp) };
      return readHistory(state, conversation, binding.known);
    };
    let [session, history] = await Promise.all([openSession(around, this.standing?.key === keyFor(moment)), hear()]);
    const source = binding.traced ? undefined : await this.trace(host, session, binding, history);
    if (source) {
      binding.known = { ...binding.known, labels: source.labels, unknownOrigin: source.unknownOrigin };
      await inherit(state, conversation, source).catch(() => {});
      history = await readHistory(state, conversation, binding.known);
    }
    binding.traced = true;
    return { session, history, binding };
  }

  async setLock(host: Host, on: boolean): Promise<void> {
    const env = await host.env();
    this.isLocked = on || this.swaps > 0;
    const wanted = this.isLocked ? locked(env) : unlocked(env);
    if (!sameUrls(env, wanted)) await host.setBaseUrls(wanted);
  }

  /** Runs a swap of conversations, or anything else that must send nothing, under the lock. */
  async underLock<Result>(host: Host, work: () => Promise<Result>): Promise<Result> {
    this.swaps++;
    try {
      await this.setLock(host, true);
      return await work();
    } finally {
      this.swaps--;
    }
  }

  /** Shows a notice once a conversation, and logs. Returns the reason to block, if there is one. */
  async apply(host: Host, session: Session, { block, notice, entry }: Ruling): Promise<string | undefined> {
    const { told } = this.binding(session.conversation.sessionId);
    if (notice && told.has(notice)) return block;
    if (notice) {
      told.add(notice);
      host.tell(notice);
    }
    await log(session.state, entry);
    return block;
  }

  /**
   * The full decision: marks, locks or unlocks, and returns the reason to block, if there is one. It never rejects for
   * want of a decision. With `idle`, nobody is trying to send, so nothing is logged.
   */
  async rule(host: Host, idle = false): Promise<string | undefined> {
    let state: State | undefined;
    let sessionId = '';
    try {
      const [moment, memoryFolder] = await Promise.all([host.moment(), host.memoryFolder()]);
      [state, sessionId] = [this.stateAt(host, moment), moment.sessionId];
      const { session, history, binding } = await this.look(host, moment);
      const ruling = await admit(session, history, history.saved ? undefined : binding.sourceId);
      const { boundary } = session.place;
      const here = boundary && !ruling.block ? [labelOf(boundary)] : [];
      binding.known = { ...binding.known, labels: distinct([...history.everLabelled, ...here]) };
      const labels = distinct([...history.labels, ...here]);
      this.standing = {
        key: keyFor(moment),
        session,
        history: { ...history, labels },
        allowed: !ruling.block,
        memoryFolder,
      };
      const staysOpen = !ruling.block && !this.isLocked && sameUrls(moment.env, session.env);
      if (!staysOpen) await this.setLock(host, ruling.block !== undefined);
      host.status(
        ruling.block ? 'locked: nothing is sent' : boundary && `boundary ${describeLabel(labelOf(boundary))}`,
      );
      if (idle && ruling.entry) return ruling.block;
      return await this.apply(host, session, ruling);
    } catch (error) {
      this.standing = undefined;
      await this.setLock(host, true);
      host.status('locked: nothing is sent');
      if (state && !idle) await log(state, { event: 'block', session: sessionId, cause: 'undecided' });
      return failure(error);
    }
  }

  /** The decision inside a turn: the last one stands for as long as the client has not moved. */
  async ruleAgain(host: Host): Promise<string | undefined> {
    const unmoved = this.standing?.allowed && this.standing.key === keyFor(await host.moment());
    return unmoved ? undefined : this.rule(host);
  }

  /** Called when a prompt has passed `rule`. */
  admitPrompt(): void {
    this.promptAdmitted = true;
  }

  /** The decision at a turn's first request. A turn can also start with no prompt, as for a background task's result. */
  ruleOnTurn(host: Host): Promise<string | undefined> {
    const { promptAdmitted } = this;
    this.promptAdmitted = false;
    return promptAdmitted ? this.ruleAgain(host) : this.rule(host);
  }

  /** A tool call sends nothing, and the request after it is judged anew. So only the session and its folder are checked. */
  async ruleOnTool(host: Host): Promise<string | undefined> {
    const { sessionId, cwd } = await host.position();
    const session = this.standing?.allowed ? this.standing.session : undefined;
    return session?.conversation.sessionId === sessionId && session.cwd === cwd ? undefined : this.rule(host);
  }

  /** Decides without marking, for the moment before the client has loaded the conversation's stamp. */
  async preview(host: Host, sessionId: string): Promise<string | undefined> {
    const moment = await host.moment();
    const { cwd, project } = moment;
    const [state, conversation] = [
      this.stateAt(host, moment),
      { sessionId, transcript: this.binding(sessionId).transcript },
    ];
    const session = await openSession({
      state,
      env: unlocked(moment.env),
      dialect: 'current',
      conversation,
      cwd,
      project,
    });
    return judge(session, await readHistory(state, conversation)).block;
  }

  /** The session of the last decision, with this hook's own access to files. */
  session(host: Host): Session {
    if (!this.standing) throw new Error('The guard has not decided on this conversation.');
    const { session } = this.standing;
    const isNew = /^(startup|clear)$/.test(this.binding(session.conversation.sessionId).source ?? '');
    return { ...session, state: { ...session.state, files: isNew ? forNewConversation(host.files) : host.files } };
  }

  stores(host: Host): Stores {
    const session = this.session(host);
    const moved = this.standing?.memoryFolder;
    return new Stores(session, moved ? [resolvePath(moved, session.cwd, session.state.home)] : []);
  }

  /** Records in the conversation that the turns so far ran under the guard. */
  async stampTurn(host: Host): Promise<void> {
    this.promptAdmitted = false;
    if (!this.standing?.allowed) return;
    const { conversation, place } = this.standing.session;
    const turn = { provider: place.provider, ...(place.boundary && { label: labelOf(place.boundary) }) };
    const labels = [...(this.binding(conversation.sessionId).known.labels ?? [])];
    await host.setStamp({ v: 1, labels, turn, seenUntil: new Date().toISOString() });
  }

  /** Records the same in our state. Without it more is locked and never less, so no request waits for it. */
  async noteTurn(host: Host): Promise<void> {
    if (!this.standing?.allowed) return;
    const { state, conversation } = this.session(host);
    await noteSeen(state, conversation).catch(() => {});
  }

  /** Asks whether a conversation that names only its provider is this boundary's. True when it was adopted. */
  async offerAdoption(host: Host): Promise<boolean> {
    if (!this.interactive || !this.standing) return false;
    const { state, conversation, place, folders, config } = this.session(host);
    const objection = decide(this.standing.history, place, folders, config);
    if (objection?.kind !== 'unadopted') return false;
    const { name } = objection.boundary;
    const yes = `Yes, it belongs to ${name}`;
    const question = `This conversation was held on ${describeLabel(objection.label)} under no named boundary. Does it belong to "${name}"?`;
    if ((await host.ask(question, ['No', yes]).catch(() => 'No')) !== yes) return false;
    await addMark(state, conversation, labelOf(objection.boundary));
    await log(state, { event: 'adoption', session: conversation.sessionId, from: [objection.label.name], to: name });
    return true;
  }
}
