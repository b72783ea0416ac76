// The command-hook layer: one short-lived process an event. Each decides for itself, so a missed one opens nothing.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { stringIn } from '../../base/json.js';
import { describeLabel, labelOf } from '../../boundary/label.js';
import { folderOf, nameOf } from '../../boundary/path.js';
import { type Dialect, detectProvider, unknownSwitches } from '../../boundary/provider.js';
import { inherit, noteSeen, readHistory, type Witnessed } from '../../state/history.js';
import { readDocument, writeDocument } from '../../state/state.js';
import { transcriptsIn } from '../../state/transcripts.js';
import { historyOfSources, namedSources } from '../fork.js';
import { admit, judgeReload, type Ruling, type Session, switchNotice } from '../guard.js';
import { namedPaths } from '../stores/named-paths.js';
import { Stores } from '../stores/stores.js';
import { judgeReads, sharingNotice, watchNotes } from '../stores/tools.js';
import type { HookInput } from './input.js';

/** 2.1.81 refuses a hooks file that names an event it does not know, so these are all old ones. */
export const EVENTS = ['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'PreCompact', 'ConfigChange', 'Stop'] as const;
export type HookEvent = (typeof EVENTS)[number];

const NOT_COVERED: Record<Dialect, string> = {
  current:
    "Claude Code did not load the guard's in-process hooks, so it holds prompts, tool calls and /compact, but not",
  early: 'this Claude Code has no in-process hooks, so the guard holds prompts and tool calls, but not /compact,',
};

/** Once for each kind of client, and only where the state can remember that it was said. */
async function coverageNotice({ state, dialect }: Session): Promise<string | undefined> {
  const name = `told/command-hooks-${dialect}.json`;
  if (await readDocument(state, name)) return undefined;
  await writeDocument(state, name, {}).catch(() => {});
  const gaps = '/btw and other side requests, /feedback, /insights, auto memory, @ mentions or recalled prompts';
  return `Cofferdam: ${NOT_COVERED[dialect]} ${gaps}. Upgrade Claude Code, or start it with \`cofferdam run\`.`;
}

const withNotices = (ruling: Ruling, ...more: (string | undefined)[]): Ruling => ({
  ...ruling,
  notice: [ruling.notice, ...more].filter(Boolean).join('\n') || undefined,
});

function commandLineOf(pid: string): string {
  try {
    if (process.platform === 'linux') return readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ');
    return execFileSync('ps', ['-ww', '-o', 'args=', '-p', pid], { encoding: 'utf8' });
  } catch {
    return '';
  }
}

/** For a fork or a resumed file, which has no transcript yet. A fork that names no source may be of any in its project. */
async function inheritFromSource(session: Session, isFork: boolean, clientPid: string): Promise<void> {
  const { state, conversation } = session;
  const named = await namedSources(session, commandLineOf(clientPid));
  const sources =
    named.length > 0 || !isFork ? named : await transcriptsIn(state.files, folderOf(conversation.transcript ?? ''));
  if (sources.length > 0) await inherit(state, conversation, await historyOfSources(session, sources));
}

/** 2.1.81 starts a fork under its source's id. Only the path of the hook's own env file has the id that follows. */
async function passOnToFork({ state, env, conversation }: Session, history: Witnessed): Promise<void> {
  const sessionId = nameOf(folderOf(env.CLAUDE_ENV_FILE ?? ''));
  if (!/^[\da-f-]{36}$/.test(sessionId) || sessionId === conversation.sessionId || !conversation.transcript) return;
  const transcript = `${folderOf(conversation.transcript)}/${sessionId}.jsonl`;
  if (!(await state.files.stat(transcript))) await inherit(state, { sessionId, transcript }, history);
}

async function start(session: Session, input: HookInput, clientPid: string): Promise<Ruling> {
  const { state, conversation, env, place, dialect } = session;
  const isUnsaved = /^(fork|resume)$/.test(input.source ?? '') && !(await state.files.stat(input.transcript));
  if (isUnsaved) await inheritFromSource(session, input.source === 'fork', clientPid);
  const history = await readHistory(state, conversation);
  if (input.source === 'resume') await passOnToFork(session, history);
  const ruling = await admit(session, history);
  const ignored = detectProvider(env).provider === place.provider ? undefined : detectProvider(env).switch;
  return withNotices(
    { ...ruling, entry: undefined },
    place.boundary && !ruling.block && !ruling.notice
      ? `Cofferdam: boundary ${describeLabel(labelOf(place.boundary))}`
      : undefined,
    ...[...unknownSwitches(env), ...(ignored && dialect === 'early' ? [ignored] : [])].map(switchNotice),
    await coverageNotice(session),
  );
}

async function beforeTool(session: Session, { tool, toolInput }: HookInput): Promise<Ruling> {
  const stores = new Stores(session);
  const named = namedPaths(tool, toolInput, session);
  const ruling = await judgeReads(stores, named);
  if (ruling.block) return ruling;
  // No hook of this layer runs after the tool, so the write stays recorded as begun.
  await watchNotes(stores, named);
  return withNotices(ruling, sharingNotice(stores, named, stringIn(toolInput, 'command')));
}

export async function handle(event: HookEvent, session: Session, input: HookInput, clientPid: string): Promise<Ruling> {
  if (event === 'SessionStart') return start(session, input, clientPid);
  const { state, conversation, env, place } = session;
  const history = await readHistory(state, conversation);
  if (event === 'ConfigChange') return input.source === 'skills' ? {} : judgeReload(session, history);

  const ruling = await admit(session, history);
  if (ruling.block) return ruling;
  if (event === 'PreToolUse') return beforeTool(session, input);
  // A client between the two that we know may obey a switch that we take it to ignore. Its turns are left to evidence.
  if (detectProvider(env).provider === place.provider) await noteSeen(state, conversation).catch(() => {});
  return event === 'Stop' ? {} : ruling;
}
