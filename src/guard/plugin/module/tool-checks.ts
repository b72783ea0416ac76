// Screens what tools, and the user's own `!` commands, bring into the conversation.

import { isObject, stringIn } from '../../../base/json.js';
import { ruleOnFiles } from '../boundary-files/named.js';
import { withoutForeignMatches } from '../boundary-files/search-results.js';
import type { ClientData } from '../client-data/client-data.js';
import { ownPartOf } from '../client-data/note-filter.js';
import { withoutForeignPeers } from '../client-data/peers.js';
import { sharingNotice, watchNotes } from '../client-data/writes.js';
import { namedPaths } from '../named-paths.js';
import { ruleOnPaths, ruleOnPrinted } from '../path-rules.js';
import { namesAgent, ruleOnTeammate } from '../teammates.js';
import { ruleOnWebFetch, SKIP_HOST_CHECK } from '../web-fetch.js';
import type { ClientBridge } from './bridge.js';
import type { ToolResult } from './client-api.js';
import type { LiveGuard } from './live-guard.js';

/** A Read of a shared note gives this side's own lines, so that the model can still keep its memory. */
async function withOwnLines(clientData: ClientData, path: string, answer: ToolResult): Promise<ToolResult> {
  const { result } = answer;
  const file = isObject(result) && isObject(result.file) ? result.file : {};
  const content = stringIn(file, 'content');
  const own = content === undefined ? content : await ownPartOf(clientData, path, content);
  return own === content || !isObject(result) ? answer : { result: { ...result, file: { ...file, content: own } } };
}

async function withOwnPeers(clientData: ClientData, answer: ToolResult): Promise<ToolResult> {
  const listing = await withoutForeignPeers(clientData, answer.text ?? '');
  return listing === (answer.text ?? '') ? answer : { result: { listing } };
}

export async function runTool(
  guard: LiveGuard,
  client: ClientBridge,
  call: { tool: string },
  run: () => Promise<ToolResult>,
): Promise<ToolResult> {
  // It only shows a question, and our own question about adoption comes this way.
  if (call.tool === 'AskUserQuestion') return run();
  const block = await guard.checkTool(client);
  if (block) return { deny: block };
  const clientData = guard.clientData(client);
  const { session } = clientData;
  if (call.tool === 'ListAgents') return withOwnPeers(clientData, await run());
  if (call.tool === 'WebFetch') {
    const deny = await guard.apply(
      client,
      session,
      await ruleOnWebFetch(session, () => client.setting(SKIP_HOST_CHECK)),
    );
    return deny ? { deny } : run();
  }
  if (session.place.boundary && namesAgent(call.tool, call)) {
    const [env, commandLine, setting] = await Promise.all([
      client.teamEnv(),
      client.commandLine(),
      client.setting('teammateMode'),
    ]);
    const ruling = await ruleOnTeammate(session, { env, commandLine, setting, byDefault: 'in-process' });
    const deny = await guard.apply(client, session, ruling);
    if (deny) return { deny };
  }
  const named = namedPaths(call.tool, call, session);
  const note = call.tool === 'Read' ? named.find(({ path }) => clientData.layout.isNote(path)) : undefined;
  // What these two find in another boundary is left out afterwards, so they may start above it.
  const isSearch = call.tool === 'Grep' || call.tool === 'Glob';
  const ruling = await (note ? ruleOnFiles(session, named) : ruleOnPaths(clientData, named, { filtered: isSearch }));
  const refusal = await guard.apply(client, session, ruling);
  if (refusal) return { deny: refusal };
  if (note) return withOwnLines(clientData, note.path, await run());

  const command = stringIn(call, 'command');
  await guard.apply(client, session, { notice: sharingNotice(clientData, named, command) });
  const finish = await watchNotes(clientData, named);
  const answer = await (command === undefined ? run() : guard.lineage.asParent(client, session.place, run)).finally(
    finish,
  );
  const own = isSearch ? await withoutForeignMatches(session, named, answer.result) : undefined;
  const output = own?.text ?? answer.text ?? '';
  const withheld = await guard.apply(client, session, await ruleOnPrinted(clientData, named, output));
  if (withheld) return { deny: withheld };
  return own ? { result: own.result } : answer;
}

/** A `!` command has run by the time that any hook hears of it. The user sees its output, and the model may not. */
export async function checkShellOutput(
  guard: LiveGuard,
  client: ClientBridge,
  command: string,
  output: string,
): Promise<string | undefined> {
  const startedIn = guard.cwd;
  await guard.checkIfMoved(client);
  const clientData = guard.clientData(client);
  const { session } = clientData;
  // Its own `cd` may have moved the session since.
  const named = [...new Set([startedIn ?? session.cwd, session.cwd])].flatMap((cwd) =>
    namedPaths('Bash', { command }, { ...session, cwd }),
  );
  const ruling = await ruleOnPaths(clientData, named);
  const printed = output.replace(/<\/?bash-std(out|err)>/g, '\n');
  return guard.apply(client, session, ruling.entry ? ruling : await ruleOnPrinted(clientData, named, printed));
}
