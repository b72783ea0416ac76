// A fork or a resumed file has no transcript before its first turn, and no hook's input names where it came from.

import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { type GuardConfig, mergeConfig } from '../../policy/config.js';
import { folderOf, nameOf } from '../../policy/path.js';
import { type FullHistory, hintsFrom, inheritHistory, noteSeen, readHistory } from '../../state/history.js';
import { type Conversation, pathKey } from '../../state/marks.js';
import { loadGuardConfig, readDocument, writeDocument } from '../../state/state.js';
import { findTranscripts, transcriptsIn } from '../../state/transcripts.js';
import { historyOfSources, namedSources } from '../fork.js';
import type { HookContext } from '../hook-context.js';

/** On Linux, a line for each argument. 2.1.81 overwrites its own, so there this tells nothing. */
export function commandLineOf(pid: string): string {
  try {
    if (process.platform === 'linux') return readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', '\n');
    return execFileSync('ps', ['-ww', '-o', 'args=', '-p', pid], { encoding: 'utf8' });
  } catch {
    return '';
  }
}

/** A fork that names no source may be of any in its project. */
async function sourcesOf(context: HookContext, isFork: boolean, commandLine: string): Promise<string[]> {
  const { state, conversation } = context;
  const named = await namedSources(context, commandLine);
  if (named.length > 0 || !isFork || !conversation.transcript) return named;
  return transcriptsIn(state.files, folderOf(conversation.transcript));
}

/** What the sources had counts also where the disk cannot take a mark. */
async function historyWith(
  context: HookContext,
  sources: readonly string[],
  config?: GuardConfig,
): Promise<FullHistory> {
  const { state, conversation } = context;
  const source = await historyOfSources(context, sources, config);
  await inheritHistory(state, conversation, source).catch(() => {});
  return readHistory(state, conversation, { ...hintsFrom(source), config });
}

/** 2.1.81 starts a fork under its source's id. Only the path of the hook's own env file has the id that follows. */
async function passOnToFork({ state, env, conversation }: HookContext, history: FullHistory): Promise<void> {
  const sessionId = nameOf(folderOf(env.CLAUDE_ENV_FILE ?? ''));
  if (!/^[\da-f-]{36}$/.test(sessionId) || sessionId === conversation.sessionId || !conversation.transcript) return;
  const transcript = `${folderOf(conversation.transcript)}/${sessionId}.jsonl`;
  if (!(await state.files.stat(transcript))) await inheritHistory(state, { sessionId, transcript }, history);
}

const untracedName = async ({ sessionId }: Conversation): Promise<string> =>
  `untraced/${await pathKey(sessionId)}.json`;

/** True for a conversation that was resumed from somewhere that we could not find, as from a file on 2.1.81. */
export async function isUntraced({ state, conversation }: HookContext, history: FullHistory): Promise<boolean> {
  return !history.used && (await readDocument(state, await untracedName(conversation))) !== undefined;
}

/** For SessionStart, which alone hears `how` the session began. It needs no config, so a broken one loses no label. */
export async function historyAtStart(context: HookContext, how: string, clientPid: string): Promise<FullHistory> {
  const { state, conversation, dialect } = context;
  // Endpoints are passed on as they are, so a boundary still claims them once the file is mended.
  const config = await loadGuardConfig(state).catch(() => mergeConfig());
  let history = await readHistory(state, conversation, { config });
  if (!history.saved && /^(fork|resume)$/.test(how)) {
    // A conversation of another folder goes on under its own id, at a new path.
    const moved = await findTranscripts(state, conversation.sessionId);
    const sources = moved.length > 0 ? moved : await sourcesOf(context, how === 'fork', commandLineOf(clientPid));
    if (sources.length > 0) history = await historyWith(context, sources, config);
    else if (dialect === 'early' && history.labels.length === 0)
      await writeDocument(state, await untracedName(conversation), {});
  } else if (!history.saved && /^(startup|clear)$/.test(how)) {
    // This tells the later hooks that the conversation is new, whatever the command line once resumed.
    await noteSeen(state, conversation).catch(() => {});
  }
  if (how === 'resume') await passOnToFork(context, history).catch(() => {});
  return history;
}

/** Where SessionStart left no trace, because it failed or could not write, the command line tells of a source. */
export async function historyAfterStart(context: HookContext, clientPid: string): Promise<FullHistory> {
  const history = await readHistory(context.state, context.conversation);
  if (history.used) return history;
  const commandLine = commandLineOf(clientPid);
  const isFork = /\s--fork-session\b/.test(commandLine) && /\s(-r|-c|--resume|--continue)\b/.test(commandLine);
  const sources = isFork || !history.saved ? await sourcesOf(context, isFork, commandLine) : [];
  return sources.length > 0 ? historyWith(context, sources) : history;
}
