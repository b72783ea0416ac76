// The two things that only a person may decide about a conversation: to free it, and to say whose it is.
import { CofferdamError } from '../../base/errors.js';
import { oneLine } from '../../base/text.js';
import { findBoundary, type GuardConfig } from '../policy/config.js';
import { currentLabels, describeLabel, labelKey, labelOf } from '../policy/label.js';
import { isAbsolute, resolvePath } from '../policy/path.js';
import { ownersOf } from '../policy/place.js';
import { overviewOf, readEnds } from '../transcript/ends.js';
import { adopt, checkAdoptable } from './adoption.js';
import { type FullHistory, readHistory } from './history.js';
import { appendLog } from './log.js';
import { addRelease, type Conversation, UNKNOWN_ORIGIN } from './marks.js';
import { spellingsOf } from './repository.js';
import { loadGuardConfig, type State } from './state.js';
import { conversationAt, findTranscripts } from './transcripts.js';

/** A change that is ready, and waits for the person's word. */
export interface Proposal {
  question: string;
  carryOut(): Promise<string>;
}

interface NamedConversation {
  conversation: Conversation;
  history: FullHistory;
  config: GuardConfig;
}

/** `given` is a session id, or the path of a transcript. */
async function findConversation(state: State, given: string): Promise<NamedConversation> {
  const conversation = given.endsWith('.jsonl')
    ? conversationAt(resolvePath(given, process.cwd(), state.home))
    : { sessionId: given, transcript: (await findTranscripts(state, given))[0] };
  const [history, config] = await Promise.all([readHistory(state, conversation), loadGuardConfig(state)]);
  if (history.saved || history.everLabelled.length > 0) return { conversation, history, config };
  throw new CofferdamError(
    `There is no conversation ${given}.`,
    'Give the id from the block message, or the path of its transcript.',
  );
}

/** An id tells a person nothing. `names` are the boundaries whose folders it may have worked in without a warning. */
async function introduce(
  state: State,
  { conversation, history, config }: NamedConversation,
  names: readonly string[],
): Promise<string> {
  if (!conversation.transcript || !history.saved) return 'Its transcript is no longer on disk.';
  const { title, date, folders } = overviewOf(readEnds(conversation.transcript));
  const lines = [
    `  Title   ${oneLine(title ?? 'none')}`,
    `  Date    ${date.slice(0, 16).replace('T', ' ')} UTC`,
    `  Folder  ${oneLine(folders.join(', then ') || 'unknown')}`,
  ];
  for (const folder of folders.filter(isAbsolute)) {
    const owners = ownersOf(await spellingsOf(state, folder), config);
    if (owners[0] && !owners.some(({ name }) => names.includes(name))) {
      return [...lines, `Warning: it worked in ${oneLine(folder)}, which belongs to "${owners[0].name}".`].join('\n');
    }
  }
  return lines.join('\n');
}

export async function proposeRelease(state: State, given: string, reason: string): Promise<Proposal> {
  const found = await findConversation(state, given);
  const { conversation, history, config } = found;
  const { sessionId } = conversation;
  const holding = [...history.labels, ...(history.relayed ?? [])];
  const keys = history.unknownOrigin ? [UNKNOWN_ORIGIN] : holding.map(labelKey);
  if (keys.length === 0)
    throw new CofferdamError(`Conversation ${sessionId} belongs to no boundary.`, 'There is nothing to release.');
  const labels = currentLabels(holding, config);
  const held = labels.length > 0 ? `belongs to ${labels.map(describeLabel).join(' and ')}` : 'is of unknown origin';
  const about = await introduce(
    state,
    found,
    labels.map(({ name }) => name),
  );
  return {
    question: `Conversation ${sessionId} ${held}.\n${about}\nOnce it is released, all of it can be sent to any provider.`,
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
  const found = await findConversation(state, given);
  const { conversation, history, config } = found;
  const { sessionId } = conversation;
  const boundary = findBoundary(config, name);
  if (!boundary)
    throw new CofferdamError(`There is no boundary "${name}".`, `Add it to ${state.root}/boundaries.json.`);
  const adoption = { conversation, labels: history.labels, boundary };
  checkAdoptable(adoption, config);
  const label = labelOf(boundary);
  const about = await introduce(state, found, [name]);
  return {
    question: `Conversation ${sessionId} will belong to ${describeLabel(label)}, and go on nowhere else.\n${about}`,
    async carryOut() {
      await adopt(state, adoption, config);
      return `Adopted. To continue it:\n  cofferdam run ${name} -- --resume ${sessionId}`;
    },
  };
}
