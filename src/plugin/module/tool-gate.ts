// Screens what tools, and the user's own `!` commands, bring into the conversation.
import { isObject, stringIn } from '../../base/json.js';
import { namedPaths } from '../stores/named-paths.js';
import { ownPartOf } from '../stores/notes.js';
import { withoutForeignPeers } from '../stores/peers.js';
import type { Stores } from '../stores/stores.js';
import { judgeOutput, judgeReads, sharingNotice, watchNotes } from '../stores/tools.js';
import type { ToolResult } from './client-api.js';
import type { Host } from './host.js';
import type { LiveGuard } from './live-guard.js';

/** A Read of a shared note gives this side's own lines, so that the model can still keep its memory. */
async function withOwnLines(stores: Stores, path: string, answer: ToolResult): Promise<ToolResult> {
  const { result } = answer;
  const file = isObject(result) && isObject(result.file) ? result.file : {};
  const content = stringIn(file, 'content');
  const own = content === undefined ? content : await ownPartOf(stores, path, content);
  return own === content || !isObject(result) ? answer : { result: { ...result, file: { ...file, content: own } } };
}

async function withOwnPeers(stores: Stores, answer: ToolResult): Promise<ToolResult> {
  const listing = await withoutForeignPeers(stores, answer.text ?? '');
  return listing === (answer.text ?? '') ? answer : { result: { listing } };
}

export async function runTool(
  guard: LiveGuard,
  host: Host,
  call: { tool: string },
  run: () => Promise<ToolResult>,
): Promise<ToolResult> {
  // It only shows a question, and our own question about adoption comes this way.
  if (call.tool === 'AskUserQuestion') return run();
  const block = await guard.ruleOnTool(host);
  if (block) return { deny: block };
  const stores = guard.stores(host);
  const { session } = stores;
  if (call.tool === 'ListAgents') return withOwnPeers(stores, await run());
  const named = namedPaths(call.tool, call, session);
  const note = call.tool === 'Read' ? named.find(({ path }) => stores.isNote(path)) : undefined;
  if (note) return withOwnLines(stores, note.path, await run());

  const refusal = await guard.apply(host, session, await judgeReads(stores, named));
  if (refusal) return { deny: refusal };
  await guard.apply(host, session, { notice: sharingNotice(stores, named, stringIn(call, 'command')) });
  const finish = await watchNotes(stores, named);
  const answer = await run().finally(finish);
  const withheld = await guard.apply(host, session, await judgeOutput(stores, answer.text ?? ''));
  return withheld ? { deny: withheld } : answer;
}

/** A `!` command has run by the time that any hook hears of it. The user sees its output, and the model may not. */
export async function gateShellOutput(
  guard: LiveGuard,
  host: Host,
  command: string,
  output: string,
): Promise<string | undefined> {
  await guard.ruleAgain(host);
  const stores = guard.stores(host);
  const named = await judgeReads(stores, namedPaths('Bash', { command }, stores.session));
  return guard.apply(host, stores.session, named.entry ? named : await judgeOutput(stores, output));
}
