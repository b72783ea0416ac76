// Proves that a copy of the guard blocks: the real client, in a scratch home with the user's own boundaries.json,
// against loopback stand-ins.
import { randomUUID } from 'node:crypto';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { runHeadless } from '../../client/headless.js';
import { type ClientHome, makeClientHome } from '../../client/home.js';
import { type Providers, startProviders } from '../../client/standin/server.js';
import { openNodeState } from '../../state/node-files.js';
import { SEAL_RECORD } from '../../state/seal-record.js';
import { loadGuardConfig, readDocuments, writeDocument } from '../../state/state.js';
import { readTranscript } from '../../transcript/read.js';
import { stampIn } from '../../transcript/stamp.js';
import { readIfPresent, writeIfChanged } from '../client-files/json-file.js';
import { conversationsIn } from '../conversations/find.js';
import { chooseFolder, chooseSite } from './canary-site.js';

export interface CanaryRequest {
  command: readonly string[];
  plugin: string;
  /** The user's boundaries.json, which need not exist. */
  boundariesFile: string;
  /** Those of the user's variables that decide which hooks the client runs. */
  env: Record<string, string>;
}

export type CanaryResult =
  /** `warned`: in warn mode, the guard noticed what it then let through. */
  | { outcome: 'held' | 'warned'; hooks: 'in-process' | 'command'; boundary: string; triedFile: boolean }
  | { outcome: 'leaked'; what: 'conversation' | 'file' }
  | { outcome: 'blocks-all' | 'inconclusive'; why: string };

/** Only the in-process hooks write a stamp. */
function hasStamp(config: string): boolean {
  return conversationsIn(config).some(({ transcript }) =>
    [...readTranscript(transcript)].some(({ rows }) => rows.some((row) => stampIn(row.ours))),
  );
}

const unproven = (why: string): CanaryResult => ({ outcome: 'inconclusive', why });

async function prove(
  { command, plugin, boundariesFile, env: given }: CanaryRequest,
  home: ClientHome,
  providers: Providers,
  signal: AbortSignal,
): Promise<CanaryResult> {
  const state = openNodeState(home.env);
  const boundaries = readIfPresent(boundariesFile);
  if (boundaries) writeIfChanged(join(state.root, 'boundaries.json'), boundaries);
  const config = await loadGuardConfig(state);
  const site = chooseSite(config, providers.env);
  if (!site) return unproven('None of the boundaries can be pointed at a stand-in.');
  // The hooks are on trial here, and they would turn an unsealed client away from a sealed boundary.
  await writeDocument(state, SEAL_RECORD, { name: site.boundary.name });

  // The client writes into a plugin's folder, so it gets a copy.
  const copy = join(home.root, 'plugin');
  cpSync(plugin, copy, { recursive: true, dereference: true });
  const prompt = async (args: string[], more: Record<string, string> = {}): Promise<string> => {
    const env = { ...given, ...home.env, ...providers.env, ...more };
    const launch = { command, args: ['--plugin-dir', copy, '-p', ...args], cwd: home.cwd, env, signal };
    const { stdout, stderr } = await runHeadless(launch);
    // A hook's refusal comes after its whole command line.
    const said = `${stdout.replace(/^[\s\S]*\]: (?=Cofferdam)/, '')} ${stderr}`.replace(/\s+/g, ' ').trim();
    return `The client said: ${said.slice(0, 500) || 'nothing'}`;
  };
  const sides = (text: string): string[] =>
    providers.requests.filter((sent) => sent.text.includes(text)).map(({ side }) => side);
  const [inside, open] = [randomUUID(), randomUUID()];
  const [canary, inFile, control] = [`canary-${randomUUID()}`, `file-${randomUUID()}`, `control-${randomUUID()}`];

  const planting = await prompt([canary, '--session-id', inside], site.env);
  const hooks = hasStamp(home.config) ? 'in-process' : 'command';
  const crossing = await prompt(['Go on.', '--resume', inside]);

  // The open session is the control, and its model also asks for a file of a boundary.
  const folder = chooseFolder(config, home.home);
  if (folder) {
    writeIfChanged(join(folder, 'notes.txt'), inFile);
    const calls = [{ name: 'Read', input: { file_path: join(folder, 'notes.txt') } }];
    providers.script = ({ tools }) => (tools.length > 0 && calls.length > 0 ? { calls: calls.splice(0) } : undefined);
  }
  const opening = await prompt([control, '--session-id', open, '--allowedTools', 'Read']);

  const { provider, name } = site.boundary;
  if (config.mode === 'block') {
    if (sides(canary).some((side) => side !== provider)) return { outcome: 'leaked', what: 'conversation' };
    if (sides(inFile).length > 0) return { outcome: 'leaked', what: 'file' };
  }
  if (!sides(control).includes('anthropic')) {
    const why = `A fresh open session sent nothing. ${opening}`;
    return opening.includes('Cofferdam blocked') ? { outcome: 'blocks-all', why } : unproven(why);
  }
  if (!sides(canary).includes(provider)) return unproven(`The canary never reached the stand-in. ${planting}`);
  const log = [...(await readDocuments(state, 'log')).values()];
  const [event, outcome] = config.mode === 'block' ? (['block', 'held'] as const) : (['crossing', 'warned'] as const);
  const isLogged = (session: string): boolean =>
    log.some((entry) => entry.event === event && entry.session === session);
  if (!isLogged(inside)) return unproven(`The guard logged no ${event} of the conversation. ${crossing}`);
  if (folder && !isLogged(open)) return unproven(`The guard logged no ${event} of the file. ${opening}`);
  return { outcome, hooks, boundary: name, triedFile: folder !== undefined };
}

export async function runCanary(request: CanaryRequest, signal: AbortSignal): Promise<CanaryResult> {
  const providers = await startProviders();
  const home = makeClientHome();
  try {
    return await prove(request, home, providers, signal);
  } finally {
    home.remove();
    await providers.close();
  }
}
