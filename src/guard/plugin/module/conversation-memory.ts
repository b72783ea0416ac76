// What this process remembers of each conversation, and how it finds where one came from.

import { type FullHistory, type HistoryHints, hintsFrom, inheritHistory, readHistory } from '../../state/history.js';
import { conversationAt } from '../../state/transcripts.js';
import { readStamp } from '../../transcript/stamp.js';
import { historyOfSources, sourceNotFound, sourcesHolding } from '../fork.js';
import type { HookContext } from '../hook-context.js';
import type { ClientBridge } from './bridge.js';

/** How a conversation came to be in this process. */
export interface Arrival {
  /** As SessionStart names it: `startup`, `resume`, `fork`, `clear`. */
  source?: string;
  /** With `--resume FILE` this is the file, and the conversation then goes on under another path. */
  transcript?: string;
  /** What it was branched from, in this process. */
  parent?: FullHistory;
}

export interface ConversationMemory extends Arrival {
  /** Kept in memory too, so that it outlasts the state folder. */
  hints: HistoryHints;
  /** Its source has been looked for, which is done once. */
  traced: boolean;
  sourceId?: string;
  /** The notices that the user has seen. */
  told: Set<string>;
}

export function isNewConversation({ source }: Arrival): boolean {
  return source === 'startup' || source === 'clear';
}

/** The history of what a fork, a branch or a resumed file came from. */
async function historyOfOrigin(
  client: ClientBridge,
  context: HookContext,
  memory: ConversationMemory,
  own: FullHistory,
): Promise<FullHistory | undefined> {
  if (memory.parent) return memory.parent;
  const { state, conversation } = context;
  const resumed = memory.transcript;
  if (resumed && resumed !== conversation.transcript && (await state.files.stat(resumed))) {
    return readHistory(state, conversationAt(resumed));
  }
  const rows = own.saved || isNewConversation(memory) ? [] : await client.latestRows();
  if (rows.length === 0) return undefined;
  const sources = await sourcesHolding(context, rows, await client.commandLine());
  if (sources[0]) {
    memory.sourceId = conversationAt(sources[0]).sessionId;
    return historyOfSources(context, sources);
  }
  if (memory.hints.stamp) return undefined;
  if (memory.source === 'fork') throw sourceNotFound();
  return { ...own, unknownOrigin: true };
}

/** The history by the marks, the transcript, and the stamp that the client holds for the conversation. */
export async function readOwnHistory(
  client: ClientBridge,
  { state, conversation }: HookContext,
  memory: ConversationMemory,
): Promise<FullHistory> {
  const stamp = await client.stamp();
  memory.hints = { ...memory.hints, stamp: stamp === undefined ? undefined : readStamp(stamp) };
  return readHistory(state, conversation, memory.hints);
}

/** Adds what the conversation inherits from its source. That counts also where the disk cannot take a mark. */
export async function withInherited(
  client: ClientBridge,
  context: HookContext,
  memory: ConversationMemory,
  own: FullHistory,
): Promise<FullHistory> {
  const { state, conversation } = context;
  const origin = memory.traced ? undefined : await historyOfOrigin(client, context, memory, own);
  let history = own;
  if (origin) {
    memory.hints = { ...memory.hints, ...hintsFrom(origin) };
    await inheritHistory(state, conversation, origin).catch(() => {});
    history = await readHistory(state, conversation, memory.hints);
  }
  memory.traced = true;
  return history;
}
