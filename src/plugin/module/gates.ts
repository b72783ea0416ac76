// What the hooks on the user's input check on top of the decision. Each returns the reason to refuse, if there is one.
import { folderOf } from '../../boundary/path.js';
import { unknownSwitches } from '../../boundary/provider.js';
import { projectsIn } from '../../state/transcripts.js';
import { asWarning, judgeReload, object, type Ruling, switchNotice } from '../guard.js';
import { judgeSend } from '../stores/peers.js';
import { judgeRecall } from '../stores/recall.js';
import { type Stores, some } from '../stores/stores.js';
import { judgeReads } from '../stores/tools.js';
import type { Host } from './host.js';
import type { LiveGuard } from './live-guard.js';

/** All that runs in a locked conversation. None of them sends it anywhere. */
export const WAYS_OUT = /^(exit|quit|clear|resume|help)$/;
/** These upload the conversation to Anthropic, whatever the provider. */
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

export async function greet(guard: LiveGuard, host: Host): Promise<void> {
  const block = await guard.rule(host, true);
  if (block) host.tell(asWarning(block));
}

export async function warnOfSwitches(host: Host): Promise<void> {
  for (const name of unknownSwitches(await host.switches())) host.tell(switchNotice(name));
}

export async function gatePrompt(
  guard: LiveGuard,
  host: Host,
  text: string,
  recalled: string,
): Promise<string | undefined> {
  const first = await guard.rule(host);
  const block = first && (await guard.offerAdoption(host)) ? await guard.rule(host) : first;
  if (block || !recalled) return block;
  const stores = guard.stores(host);
  return guard.apply(host, stores.session, await judgeRecall(stores, recalled, text));
}

export async function gateCommand(
  guard: LiveGuard,
  host: Host,
  command: string,
  args: string,
  recalled: string,
): Promise<string | undefined> {
  const block = await gatePrompt(guard, host, `/${command} ${args}`, args && recalled);
  if (block) return block;
  const stores = guard.stores(host);
  const { session } = stores;
  if (UPLOADS.test(command) && guard.history?.labels.length) {
    return guard.apply(
      host,
      session,
      object(session, 'upload', `/${command} sends this conversation to Anthropic. Use it from an open one.`),
    );
  }
  return guard.apply(host, session, await judgeOthersRead(stores, command));
}

async function judgeOthersRead(stores: Stores, command: string): Promise<Ruling> {
  const days = READS_OTHERS.get(command);
  if (days === undefined) return {};
  const { state, conversation } = stores.session;
  const project = days < Infinity && conversation.transcript && folderOf(conversation.transcript);
  const projects = project ? [project] : await projectsIn(state.files, state.clientFolder);
  if (!(await stores.projectsHoldForeign(projects, days))) return {};
  const which = project ? `this project's conversations of the last ${days} days` : 'your other conversations';
  const next = `${project ? 'Use it in another folder, or move' : 'Move'} those out with \`cofferdam run BOUNDARY\`.`;
  return object(stores.session, 'store', `/${command} can send ${which}, and some belong to another boundary. ${next}`);
}

/** /context sends the memory files themselves to be counted, past the hook that filters them. */
export async function wouldCountHiddenNotes(guard: LiveGuard, host: Host, loaded: readonly string[]): Promise<boolean> {
  const stores = guard.stores(host);
  const { transcript } = stores.session.conversation;
  const index = transcript ? [`${folderOf(transcript)}/memory/MEMORY.md`] : [];
  return some([...index, ...loaded], async (path) => (await stores.viewNote(path)) !== undefined);
}

export async function gateMention(guard: LiveGuard, host: Host, path: string): Promise<string | undefined> {
  const block = await guard.ruleAgain(host);
  if (block) return block;
  const stores = guard.stores(host);
  const refusal = await guard.apply(
    host,
    stores.session,
    await judgeReads(stores, [{ path, reads: true, writes: false }]),
  );
  // The client says nothing of a refused mention.
  if (refusal) host.tell(refusal);
  return refusal;
}

export async function gateSend(guard: LiveGuard, host: Host, to: string): Promise<string | undefined> {
  const block = await guard.ruleAgain(host);
  return (
    block ?? guard.apply(host, guard.session(host), await judgeSend(guard.session(host), to, await host.ownAgents()))
  );
}

export async function gateReload(guard: LiveGuard, host: Host): Promise<string | undefined> {
  // A reload puts a base URL from settings back over the lock, and no event says when it has.
  for (const ms of [0, 25, 100, 400, 1500]) host.after(ms, () => void guard.rule(host, true).catch(() => {}));
  if ((await guard.rule(host, true)) || !guard.history) return undefined;
  const session = guard.session(host);
  const refusal = await guard.apply(host, session, await judgeReload(session, guard.history, await host.pinnedEnv()));
  if (refusal) host.tell(refusal);
  return refusal;
}
