// The two things that only a person may decide about a conversation: to free it, and to say whose it is.
import { CofferdamError } from '../base/errors.js';
import { type Config, findBoundary } from '../boundary/config.js';
import { describeLabel, keyOf, labelOf, settle } from '../boundary/label.js';
import { resolvePath } from '../boundary/path.js';
import { readHistory, type Witnessed } from '../state/history.js';
import { appendLog } from '../state/log.js';
import { addMark, addRelease, type Conversation, UNKNOWN_ORIGIN } from '../state/marks.js';
import { loadConfig, type State } from '../state/state.js';
import { conversationAt, findTranscripts } from '../state/transcripts.js';

/** A change that is ready, and waits for the person's word. */
export interface Proposal {
  question: string;
  carryOut(): Promise<string>;
}

interface Found {
  conversation: Conversation;
  history: Witnessed;
  config: Config;
}

/** `given` is a session id, or the path of a transcript. */
async function find(state: State, given: string): Promise<Found> {
  const conversation = given.endsWith('.jsonl')
    ? conversationAt(resolvePath(given, process.cwd(), state.home))
    : { sessionId: given, transcript: (await findTranscripts(state, given))[0] };
  const [history, config] = await Promise.all([readHistory(state, conversation), loadConfig(state)]);
  if (history.saved || history.everLabelled.length > 0) return { conversation, history, config };
  throw new CofferdamError(
    `There is no conversation ${given}.`,
    'Give the id from the block message, or the path of its transcript.',
  );
}

export async function proposeRelease(state: State, given: string, reason: string): Promise<Proposal> {
  const { conversation, history, config } = await find(state, given);
  const { sessionId } = conversation;
  const keys = history.unknownOrigin ? [UNKNOWN_ORIGIN] : history.labels.map(keyOf);
  if (keys.length === 0)
    throw new CofferdamError(`Conversation ${sessionId} belongs to no boundary.`, 'There is nothing to release.');
  const labels = settle(history.labels, config);
  const held = labels.length > 0 ? `belongs to ${labels.map(describeLabel).join(' and ')}` : 'is of unknown origin';
  return {
    question: `Conversation ${sessionId} ${held}.\nOnce it is released, all of it can be sent to any provider.`,
    async carryOut() {
      await appendLog(state, {
        event: 'release',
        session: sessionId,
        cause: reason,
        from: labels.map(({ name }) => name),
        to: 'open',
      });
      for (const key of keys) await addRelease(state, sessionId, { key, reason, at: new Date().toISOString() });
      return `Released ${sessionId}. It is labelled again if it re-enters a boundary.`;
    },
  };
}

export async function proposeAdoption(state: State, given: string, name: string): Promise<Proposal> {
  const { conversation, history, config } = await find(state, given);
  const { sessionId } = conversation;
  const boundary = findBoundary(config, name);
  if (!boundary)
    throw new CofferdamError(`There is no boundary "${name}".`, `Add it to ${state.root}/boundaries.json.`);
  const other = settle(history.labels, config).find(
    (label) => label.fingerprint || label.provider !== boundary.provider,
  );
  if (other) {
    const cause = `Conversation ${sessionId} belongs to ${describeLabel(other)} already.`;
    throw new CofferdamError(cause, 'To move it all the same, free it first with `cofferdam release`.');
  }
  const label = labelOf(boundary);
  return {
    question: `Conversation ${sessionId} will belong to ${describeLabel(label)}, and go on nowhere else.`,
    async carryOut() {
      await addMark(state, conversation, label);
      await appendLog(state, {
        event: 'adoption',
        session: sessionId,
        from: history.labels.map((had) => had.name),
        to: name,
      });
      return `Adopted. To continue it:\n  cofferdam run ${name} -- --resume ${sessionId}`;
    },
  };
}
