// What both layers of hooks do with the decision: gather its inputs, mark before the first request, and tell and log.
import { CofferdamError, messageOf } from '../base/errors.js';
import { printable } from '../base/text.js';
import type { Config } from '../boundary/config.js';
import { decide, foreignLabels } from '../boundary/decide.js';
import { explain } from '../boundary/explain.js';
import { describeLabel, keyOf, type Label, labelOf } from '../boundary/label.js';
import { describePlace, locate, type Place } from '../boundary/place.js';
import type { Dialect, Env } from '../boundary/provider.js';
import type { Witnessed } from '../state/history.js';
import { appendLog, type LogEntry } from '../state/log.js';
import { addMark, type Conversation } from '../state/marks.js';
import { loadConfig, type State } from '../state/state.js';
import { envAfterReload, refuseProjectOverrides } from './settings.js';

/** What the client tells a hook. */
export interface Surroundings {
  state: State;
  env: Env;
  dialect: Dialect;
  conversation: Conversation;
  cwd: string;
  /** The folder whose `.claude/` settings apply. */
  project: string;
}

export interface Session extends Surroundings {
  config: Config;
  place: Place;
  /** The working folder, as given and with links followed. */
  folders: string[];
}

/** With `block` nothing may be sent. A `notice` is for the user only. */
export interface Ruling {
  block?: string;
  notice?: string;
  /** The log's entry for it, which the caller writes when the user or the model really tried something. */
  entry?: LogEntry;
}

/** With `unmoved`, this very environment has passed before, so no project's settings have changed it. */
export async function openSession(surroundings: Surroundings, unmoved = false): Promise<Session> {
  const { state, env, dialect, cwd } = surroundings;
  const [config, folder] = await Promise.all([
    loadConfig(state),
    state.files.stat(cwd).catch(() => undefined),
    unmoved || refuseProjectOverrides(surroundings),
  ]);
  return { ...surroundings, config, place: locate(env, config, dialect), folders: [cwd, folder?.realPath ?? cwd] };
}

export function isForeign({ place, config }: Session, labels: readonly Label[]): boolean {
  return foreignLabels(labels, place, config).length > 0;
}

function entryFor(
  { conversation, place }: Session,
  event: LogEntry['event'],
  cause?: string,
  from: readonly Label[] = [],
): LogEntry {
  return {
    event,
    session: conversation.sessionId,
    cause,
    from: from.map(({ name }) => name),
    to: place.boundary?.name ?? 'open',
  };
}

/** Blocks, or in warn-only mode says what would have been blocked. */
export function object(session: Session, cause: string, text: string, from: readonly Label[] = []): Ruling {
  if (session.config.mode === 'block') {
    return { block: printable(`Cofferdam blocked this. ${text}`), entry: entryFor(session, 'block', cause, from) };
  }
  const notice = printable(`Cofferdam is set to warn only, and would block this. ${text}`);
  return { notice, entry: entryFor(session, 'crossing', cause, from) };
}

/** What is said when the guard cannot decide. */
export function failure(error: unknown): string {
  const hint = error instanceof CofferdamError ? error.hint : 'Run `cofferdam doctor` to find the cause.';
  return printable(
    `Cofferdam blocked this, because the guard cannot tell whether it is safe. ${messageOf(error)} ${hint}`,
  );
}

/** A block in the words for the start of a session, when nothing has been tried yet. */
export function asWarning(block: string): string {
  return block.replace('Cofferdam blocked this', 'Cofferdam: this session is locked');
}

/** A log that cannot be written changes no decision. */
export async function log(state: State, entry: LogEntry | undefined): Promise<void> {
  if (entry) await appendLog(state, entry).catch(() => {});
}

/** Decides, and writes nothing. `resumeId` is the id to give `--resume`, which for a new fork is its source's. */
export function judge(session: Session, history: Witnessed, resumeId = session.conversation.sessionId): Ruling {
  const { place, folders, config } = session;
  const objection = decide(history, place, folders, config);
  if (!objection) return {};
  const { why, next } = explain(objection, place, resumeId, config);
  return object(session, objection.kind, `${why} ${next}`, history.labels);
}

/** Decides, and marks a conversation that may go on inside a boundary. It rejects when that mark cannot be written. */
export async function admit(session: Session, history: Witnessed, resumeId?: string): Promise<Ruling> {
  const { state, conversation, place } = session;
  const ruling = judge(session, history, resumeId);
  const mark = async (label: Label): Promise<void> => {
    if (!history.marked.includes(keyOf(label))) await addMark(state, conversation, label);
  };
  // A label that only one witness holds is safer with two, and the transcript may be about to move.
  for (const label of history.labels) await mark(label).catch(() => {});
  if (ruling.block || !place.boundary) return ruling;

  const label = labelOf(place.boundary);
  await mark(label);
  if (ruling.notice || !history.used || history.labels.length > 0) return ruling;
  await log(state, entryFor(session, 'entry'));
  return {
    notice: `Cofferdam: this conversation now belongs to ${describeLabel(label)}, and cannot be continued outside it.`,
  };
}

/** Objects to a change of settings that would move a labelled conversation. The session then stays where it is. */
export async function judgeReload(session: Session, history: Witnessed, pinned: Env = {}): Promise<Ruling> {
  const { env, config, dialect } = session;
  // `cofferdam run` pins the provider with --settings, which no file outranks.
  if (env.COFFERDAM_RUN || history.labels.length === 0 || isForeign(session, history.labels)) return {};
  const place = locate(await envAfterReload(session, pinned), config, dialect);
  if (!isForeign({ ...session, place }, history.labels)) return {};
  const why = `The changed settings would continue this conversation ${describePlace(place)}.`;
  return object(session, 'settings', `${why} They apply to sessions that you start from now on.`, history.labels);
}

/** Added for the model when a locked conversation is opened. It stays in the transcript, so it says when it applies. */
export const LOCKED_CONTEXT =
  'Cofferdam note: at this point the conversation was opened outside the boundary that it belongs to, and prompts and tools were blocked. If later messages follow, it has been resumed in its own boundary, and work goes on as usual.';

export function switchNotice(name: string): string {
  return `Cofferdam cannot tell what ${name} does in this Claude Code. If it selects a provider, this session may be misjudged.`;
}
