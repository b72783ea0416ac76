// What the hooks on the user's input check on top of the decision. Each returns the reason to refuse, if there is one.

import { folderOf } from '../../policy/path.js';
import { unknownSwitches } from '../../policy/provider.js';
import { projectsIn } from '../../state/transcripts.js';
import { ruleOnReload } from '../admit.js';
import type { ClientData } from '../client-data/client-data.js';
import { ruleOnSend } from '../client-data/peers.js';
import { ruleOnRecall } from '../client-data/recall.js';
import { asWarning, switchNotice } from '../messages.js';
import { ruleOnPaths } from '../path-rules.js';
import { blockOrWarn, type Ruling } from '../ruling.js';
import { someAsync } from '../some-async.js';
import { offerAdoption } from './adoption-offer.js';
import type { ClientBridge } from './bridge.js';
import type { LiveGuard } from './live-guard.js';

/** All that runs in a locked conversation. None of them sends it anywhere. */
export const ALLOWED_WHEN_LOCKED = /^(exit|quit|clear|resume|help)$/;
/** These can upload the conversation to Anthropic, whatever the base URL. */
const UPLOADS = /^(feedback|bug|share)$/;
/**
 * These send parts of other conversations, or offer to in a dialog that no hook hears. `days` is how far back they go
 * in the project, by the time of each file. /insights has no such limit, and reads every project.
 */
const READS_OTHERS = new Map([
  ['insights', Infinity],
  ['team-onboarding', 30],
  ['feedback', 7],
  ['bug', 7],
  ['share', 7],
]);

export async function checkOnArrival(guard: LiveGuard, client: ClientBridge): Promise<void> {
  const block = await guard.check(client, { idle: true });
  if (block) client.tell(asWarning(block));
}

export async function warnOfSwitches(client: ClientBridge): Promise<void> {
  for (const name of unknownSwitches(await client.switches())) client.tell(switchNotice(name));
}

export async function checkPrompt(
  guard: LiveGuard,
  client: ClientBridge,
  text: string,
  recalled: string,
): Promise<string | undefined> {
  const first = await guard.check(client);
  const block = first && (await offerAdoption(guard, client)) ? await guard.check(client) : first;
  if (block || !recalled) return block;
  const clientData = guard.clientData(client);
  return guard.apply(client, clientData.session, await ruleOnRecall(clientData, recalled, text));
}

export async function checkCommand(
  guard: LiveGuard,
  client: ClientBridge,
  command: string,
  args: string,
  recalled: string,
): Promise<string | undefined> {
  const block = await checkPrompt(guard, client, `/${command} ${args}`, args && recalled);
  if (block) return block;
  const clientData = guard.clientData(client);
  const { session } = clientData;
  if (UPLOADS.test(command) && (guard.history?.labels.length || guard.history?.relayed?.length)) {
    return guard.apply(
      client,
      session,
      blockOrWarn(session, 'upload', `/${command} sends this conversation to Anthropic. Use it from an open one.`),
    );
  }
  return guard.apply(client, session, await ruleOnOthersRead(clientData, command));
}

async function ruleOnOthersRead(clientData: ClientData, command: string): Promise<Ruling> {
  const days = READS_OTHERS.get(command);
  if (days === undefined) return {};
  const { state, conversation } = clientData.session;
  const project = days < Infinity && conversation.transcript && folderOf(conversation.transcript);
  const projects = project ? [project] : await projectsIn(state.files, state.clientFolder);
  if (!(await clientData.projectsHoldForeign(projects, days))) return {};
  const which = project ? `this project's conversations of the last ${days} days` : 'your other conversations';
  const next = `${project ? 'Use it in another folder, or move' : 'Move'} those out with \`cofferdam run BOUNDARY\`.`;
  return blockOrWarn(
    clientData.session,
    'store',
    `/${command} can send ${which}, and some belong to another boundary. ${next}`,
  );
}

/** /context sends the memory files themselves to be counted, past the hook that filters them. */
export async function wouldCountHiddenNotes(
  guard: LiveGuard,
  client: ClientBridge,
  loaded: readonly string[],
): Promise<boolean> {
  const clientData = guard.clientData(client);
  const { transcript } = clientData.session.conversation;
  const index = transcript ? [`${folderOf(transcript)}/memory/MEMORY.md`] : [];
  return someAsync([...index, ...loaded], async (path) => (await clientData.viewNote(path)) !== undefined);
}

export async function checkMention(guard: LiveGuard, client: ClientBridge, path: string): Promise<string | undefined> {
  const block = await guard.checkIfMoved(client);
  if (block) return block;
  const clientData = guard.clientData(client);
  const refusal = await guard.apply(
    client,
    clientData.session,
    await ruleOnPaths(clientData, [{ path, reads: true, writes: false }]),
  );
  // The client says nothing of a refused mention.
  if (refusal) client.tell(refusal);
  return refusal;
}

export async function checkSend(guard: LiveGuard, client: ClientBridge, to: string): Promise<string | undefined> {
  const block = await guard.checkIfMoved(client);
  if (block) return block;
  const session = guard.session(client);
  return guard.apply(client, session, await ruleOnSend(session, to, await client.ownAgents()));
}

export async function checkReload(guard: LiveGuard, client: ClientBridge): Promise<string | undefined> {
  // A reload puts a base URL from settings back over the lock, and no event says when it has.
  for (const ms of [0, 25, 100, 400, 1500])
    client.after(ms, () => void guard.check(client, { idle: true }).catch(() => {}));
  if ((await guard.check(client, { idle: true })) || !guard.history) return undefined;
  const session = guard.session(client);
  const refusal = await guard.apply(
    client,
    session,
    await ruleOnReload(session, guard.history, await client.pinnedEnv()),
  );
  if (refusal) client.tell(refusal);
  return refusal;
}
