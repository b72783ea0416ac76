// The command-hook layer: one short-lived process an event. Each decides for itself, so a missed one opens nothing.
import { stringIn } from '../../base/json.js';
import { describeLabel, labelOf } from '../../boundary/label.js';
import { type Dialect, detectProvider, unknownSwitches } from '../../boundary/provider.js';
import { noteSeen, type Witnessed } from '../../state/history.js';
import { readDocument, writeDocument } from '../../state/state.js';
import {
  admit,
  judgeReload,
  object,
  openSession,
  type Ruling,
  type Session,
  type Surroundings,
  switchNotice,
} from '../guard.js';
import { mentionedPaths, namedPaths } from '../stores/named-paths.js';
import { Stores } from '../stores/stores.js';
import { judgeReads, sharingNotice, watchNotes } from '../stores/tools.js';
import type { HookInput } from './input.js';
import { historyAfterStart, historyAtStart, isUntraced } from './sources.js';

/** 2.1.81 refuses a hooks file that names an event it does not know, so these are all old ones. */
export const EVENTS = ['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'PreCompact', 'ConfigChange', 'Stop'] as const;
export type HookEvent = (typeof EVENTS)[number];

const NOT_COVERED: Record<Dialect, string> = {
  current:
    "Claude Code did not load the guard's in-process hooks, so it holds prompts, tool calls and /compact, but not",
  early: 'this Claude Code has no in-process hooks, so the guard holds prompts and tool calls, but not /compact,',
};

const UNTRACED =
  'This Claude Code does not tell hooks which file it resumed. Resume the conversation by its id, or upgrade Claude Code.';

/** Once for each kind of client, and only where the state can remember that it was said. */
async function coverageNotice({ state, dialect }: Session): Promise<string | undefined> {
  const name = `told/command-hooks-${dialect}.json`;
  if (await readDocument(state, name)) return undefined;
  await writeDocument(state, name, {}).catch(() => {});
  const gaps = '/btw and other side requests, /feedback, /insights, auto memory, ! commands or recalled prompts';
  return `Cofferdam: ${NOT_COVERED[dialect]} ${gaps}. Upgrade Claude Code, or start it with \`cofferdam run\`.`;
}

const withNotices = (ruling: Ruling, ...more: (string | undefined)[]): Ruling => ({
  ...ruling,
  notice: [ruling.notice, ...more].filter(Boolean).join('\n') || undefined,
});

async function start(session: Session, history: Witnessed): Promise<Ruling> {
  const { env, place, dialect } = session;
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

export async function handle(
  event: HookEvent,
  around: Surroundings,
  input: HookInput,
  clientPid: string,
): Promise<Ruling> {
  const history = await (event === 'SessionStart'
    ? historyAtStart(around, input.source ?? '', clientPid)
    : historyAfterStart(around, clientPid));
  const session = await openSession(around);
  if (event === 'SessionStart') return start(session, history);
  const { state, conversation, env, place } = session;
  if (event === 'ConfigChange') return input.source === 'skills' ? {} : judgeReload(session, history);

  const untraced = (await isUntraced(session, history)) ? object(session, 'untraced', UNTRACED) : undefined;
  if (untraced?.block) return untraced;
  const ruling = { ...untraced, ...(await admit(session, history)) };
  if (ruling.block) return ruling;
  if (event === 'PreToolUse') return beforeTool(session, input);
  const mention = await judgeReads(new Stores(session), mentionedPaths(input.prompt, session));
  if (mention.block) return mention;
  // A client between the two that we know may obey a switch that we take it to ignore. Its turns are left to evidence.
  if (detectProvider(env).provider === place.provider) await noteSeen(state, conversation).catch(() => {});
  return event === 'Stop' ? {} : { ...mention, ...ruling };
}
