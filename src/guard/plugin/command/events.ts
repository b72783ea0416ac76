// The command-hook layer: one short-lived process an event. Each decides for itself, so a missed one opens nothing.

import { stringIn } from '../../../base/json.js';
import { describeLabel, labelOf } from '../../policy/label.js';
import { type Dialect, detectProvider, unknownSwitches } from '../../policy/provider.js';
import { type FullHistory, noteSeen } from '../../state/history.js';
import { readDocument, writeDocument } from '../../state/state.js';
import { admit, ruleOnReload } from '../admit.js';
import { ClientData } from '../client-data/client-data.js';
import { sharingNotice, watchNotes } from '../client-data/writes.js';
import type { HookContext } from '../hook-context.js';
import { switchNotice } from '../messages.js';
import { mentionedPaths, namedPaths } from '../named-paths.js';
import { ruleOnPaths } from '../path-rules.js';
import { blockOrWarn, type Ruling } from '../ruling.js';
import { type GuardedSession, openGuardedSession } from '../session.js';
import { readSetting } from '../settings.js';
import { namesAgent, ruleOnTeammate } from '../teammates.js';
import { ruleOnWebFetch, SKIP_HOST_CHECK } from '../web-fetch.js';
import { findParent, nameParentInShell } from './children.js';
import type { HookInput } from './input.js';
import { commandLineOf, historyAfterStart, historyAtStart, isUntraced } from './sources.js';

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
async function coverageNotice({ state, dialect }: GuardedSession): Promise<string | undefined> {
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

async function start(session: GuardedSession, history: FullHistory): Promise<Ruling> {
  const { env, place, dialect } = session;
  const ruling = await admit(session, history);
  nameParentInShell(session);
  // An early client ignores the newer switches, but one between the two that we know may obey them.
  const detected = detectProvider(env);
  const ignored = dialect === 'early' && detected.provider !== place.provider ? detected.switch : undefined;
  const doubtfulSwitches = [...unknownSwitches(env), ...(ignored ? [ignored] : [])];
  return withNotices(
    { ...ruling, entry: undefined },
    place.boundary && !ruling.block && !ruling.notice
      ? `Cofferdam: boundary ${describeLabel(labelOf(place.boundary))}`
      : undefined,
    ...doubtfulSwitches.map(switchNotice),
    await coverageNotice(session),
  );
}

async function beforeTool(session: GuardedSession, { tool, toolInput }: HookInput, clientPid: string): Promise<Ruling> {
  // `cofferdam run` gives the setting with --settings, which a command hook cannot see.
  if (tool === 'WebFetch' && !session.env.COFFERDAM_RUN)
    return ruleOnWebFetch(session, () => readSetting(session, SKIP_HOST_CHECK));
  if (namesAgent(tool, toolInput)) {
    const setting = await readSetting(session, 'teammateMode');
    // This layer cannot tell the client's version, and older ones open a pane where they can.
    return ruleOnTeammate(session, {
      env: session.env,
      commandLine: commandLineOf(clientPid),
      setting,
      byDefault: 'auto',
    });
  }
  const clientData = new ClientData(session);
  const named = namedPaths(tool, toolInput, session);
  const ruling = await ruleOnPaths(clientData, named);
  if (ruling.block) return ruling;
  // No hook of this layer runs after the tool, so the write stays recorded as begun.
  await watchNotes(clientData, named);
  return withNotices(ruling, sharingNotice(clientData, named, stringIn(toolInput, 'command')));
}

export async function ruleOnEvent(
  event: HookEvent,
  context: HookContext,
  input: HookInput,
  clientPid: string,
): Promise<Ruling> {
  const history = await (event === 'SessionStart'
    ? historyAtStart(context, input.source ?? '', clientPid)
    : historyAfterStart(context, clientPid));
  const session = await openGuardedSession({ ...context, parent: await findParent(context, clientPid) });
  if (event === 'SessionStart') return start(session, history);
  const { state, conversation, env, place } = session;
  if (event === 'ConfigChange') return input.source === 'skills' ? {} : ruleOnReload(session, history);

  const untraced = (await isUntraced(session, history)) ? blockOrWarn(session, 'untraced', UNTRACED) : undefined;
  if (untraced?.block) return untraced;
  const ruling = { ...untraced, ...(await admit(session, history)) };
  if (ruling.block) return ruling;
  if (event === 'PreToolUse') return beforeTool(session, input, clientPid);
  const mention = await ruleOnPaths(new ClientData(session), mentionedPaths(input.prompt, session));
  if (mention.block) return mention;
  // A client between the two that we know may obey a switch that we take it to ignore. Its turns are left to evidence.
  if (detectProvider(env).provider === place.provider) await noteSeen(state, conversation, history).catch(() => {});
  return event === 'Stop' ? {} : { ...mention, ...ruling };
}
