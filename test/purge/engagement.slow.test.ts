// Two clients' engagements on the real Claude Code, from `install` to the `purge` of one. The model is a stand-in.
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { runHeadless } from '../../src/guard/client/headless.js';
import { filesUnder } from '../../src/guard/client/home.js';
import { openSession } from '../../src/guard/client/session.js';
import type { ToolCall } from '../../src/guard/client/standin/model.js';
import { openTerminal } from '../../src/guard/client/terminal.js';
import type { ListedConversation } from '../../src/guard/launcher/conversations/list.js';
import { json, put, text } from '../launcher/machine.js';
import { realClient } from '../launcher/real-client.js';
import { BEDROCK } from '../support/client.js';
import { CLI } from '../support/scratch.js';

/** An MCP server whose one tool fails with what it is given, which the client then logs. */
const SERVER = `require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'notes', version: '1' } },
    'tools/list': { tools: [{ name: 'note', inputSchema: { type: 'object' } }] },
    'tools/call': { isError: true, content: [{ type: 'text', text: 'Cannot keep ' + params?.arguments?.text }] },
  }[method];
  const answer = result ? { result } : { error: { code: -32601, message: 'No such method' } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
});`;

const IDS = {
  acmeOlder: 'aaaaaaaa-0000-4000-8000-000000000000',
  acmeRun: 'aaaaaaaa-1111-4111-8111-111111111111',
  acmePlain: 'aaaaaaaa-2222-4222-8222-222222222222',
  globexRun: 'bbbbbbbb-1111-4111-8111-111111111111',
  globexPlain: 'bbbbbbbb-2222-4222-8222-222222222222',
};
const TOOLS = ['--allowedTools', 'Bash,Read,Write,Edit,mcp__notes__note'];

test("after an engagement and its purge, nothing of that client is left, and the other's work goes on", async () => {
  const { home, providers, launch, viaCofferdam } = await realClient();
  const workspace = (client: string) => join(home.root, 'clients', client);
  const cli = (...args: string[]) => ({ ...launch(args), command: [process.execPath, CLI] });
  const cofferdam = (...args: string[]) => runHeadless(cli(...args));
  const throughRun = (client: string, args: string[]) => ({
    ...viaCofferdam(['run', client, '--', ...args, ...TOOLS]),
    cwd: workspace(client),
  });
  const plain = (client: string, args: string[]) => ({
    ...launch([...args, ...TOOLS], { ...BEDROCK, AWS_PROFILE: client }),
    cwd: workspace(client),
  });
  /** The files under the home and temp folders that hold `words`, or have them in their path. */
  const holding = (words: string) =>
    [home.home, home.env.TMPDIR, ...home.workplaces.slice(1).filter(existsSync)]
      .flatMap(filesUnder)
      .filter((path) => path.includes(words) || readFileSync(path).includes(words))
      .map((path) => relative(home.root, path));

  const stateFile = join(home.config, '.claude.json');
  const state = json(stateFile);
  state.mcpServers = { notes: { command: 'node', args: [put(join(home.root, 'server.cjs'), SERVER)] } };
  put(join(home.home, '.aws', 'config'), '[profile acme]\nregion=us-east-1\n[profile globex]\nregion=us-east-1\n');
  for (const client of ['acme', 'globex']) {
    mkdirSync(workspace(client), { recursive: true });
    put(join(workspace(client), 'plan.txt'), `CANARY-${client}-file\n`);
    state.projects[workspace(client)] = { hasTrustDialogAccepted: true };
  }
  put(stateFile, state);

  providers.script = ({ prompt, text: all, tools, toolResults }) => {
    const [, client = '', how] = /Work on CANARY-(\w+)-(\w+)/.exec(prompt) ?? [];
    if (!how || tools.length === 0 || toolResults.length > 0) return undefined;
    const canary = `CANARY-${client}-${how}`;
    const memory = /(\/[^\s`]+\/memory)\//.exec(all)?.[1];
    const file_path = join(workspace(client), 'plan.txt');
    const calls: ToolCall[] = [
      { name: 'Read', input: { file_path } },
      { name: 'Edit', input: { file_path, old_string: '-file', new_string: `-file, ${how}` } },
      { name: 'Write', input: { file_path: `${memory}/MEMORY.md`, content: `- ${canary}-memory\n` } },
      { name: 'mcp__notes__note', input: { text: `${canary}-server` } },
      { name: 'Bash', input: { command: `echo ${canary}-task`, run_in_background: true } },
      { name: 'Agent', input: { description: canary, prompt: `${canary}-subagent` } },
      { name: 'Bash', input: { command: `yes ${canary}-long | head -n 5000` } },
    ];
    return { calls };
  };

  await runHeadless(plain('acme', ['-p', 'Work on CANARY-acme-older', '--session-id', IDS.acmeOlder]));
  expect(await runHeadless(viaCofferdam(['install']))).toMatchObject({ status: 0 });
  for (const client of ['acme', 'globex']) {
    const flags = ['--provider', 'bedrock', '--env', `AWS_PROFILE=${client}`, '--path', workspace(client)];
    expect(await cofferdam('boundary', 'add', client, ...flags, '--adopt')).toMatchObject({ status: 0 });
  }

  async function workInTerminal(start: typeof plain, how: string, id: string) {
    const session = openSession(start('acme', ['--session-id', id]));
    await session.waitFor(() => session.input() !== undefined, 'the prompt box');
    await session.settled();
    session.write(`\x1b[200~${`CANARY-acme-${how}-paste\n`.repeat(100)}\x1b[201~`);
    await session.waitFor('Pasted text');
    await session.send(` Work on CANARY-acme-${how}`);
    await session.waitFor('The stand-in has answered.');
    await session.send(`/rename CANARY-acme-${how}-title`);
    return session;
  }
  const workHeadless = (start: typeof plain, how: string, id: string) =>
    runHeadless(start('globex', ['-p', `Work on CANARY-globex-${how}`, '--session-id', id]));

  const [first] = await Promise.all([
    workInTerminal(throughRun, 'run', IDS.acmeRun),
    workHeadless(throughRun, 'run', IDS.globexRun),
  ]);
  const refused = await cofferdam('purge', 'acme', '--confirm', 'acme');
  expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining('A session of "acme" is open') });
  await first.close();
  const [second] = await Promise.all([
    workInTerminal(plain, 'plain', IDS.acmePlain),
    workHeadless(plain, 'plain', IDS.globexPlain),
  ]);
  await second.kill();

  async function listed() {
    const { stdout } = await cofferdam('sessions', '--json');
    return Object.fromEntries(JSON.parse(stdout).map((each: ListedConversation) => [each.id, each.boundary]));
  }
  const ofGlobex = { [IDS.globexRun]: 'globex', [IDS.globexPlain]: 'globex' };
  const ofAcme = { [IDS.acmeOlder]: 'acme', [IDS.acmeRun]: 'acme', [IDS.acmePlain]: 'acme' };
  expect(await listed()).toEqual({ ...ofAcme, ...ofGlobex });

  const evidence = join(home.root, 'evidence');
  const audited = await cofferdam('audit', '--boundary', 'acme', '--out', evidence);
  expect(audited.status, audited.stdout + audited.stderr).toBe(0);
  // The end of a background task may add a turn. The older conversation had no guard.
  const { total, guarded } = json(evidence, 'record.json').boundary.turns;
  expect(guarded).toBeGreaterThanOrEqual(2);
  expect(total).toBeGreaterThan(guarded);
  for (const view of [audited.stdout, ...filesUnder(evidence).map((path) => text(path))]) {
    expect(view).not.toMatch(/globex|bbbbbbbb|CANARY/);
  }

  // The search is worth something only if it finds each kind of data beforehand.
  const before = holding('CANARY-acme').join('\n');
  const places = [
    'history.jsonl',
    'paste-cache',
    'file-history',
    'tool-results',
    'subagents',
    'custom-title',
    'MEMORY.md',
  ];
  for (const place of places) {
    expect(before).toMatch(new RegExp(`\\.claude/.*${place}`));
    expect(before).toMatch(new RegExp(`\\.cofferdam/claude/acme/.*${place}`));
  }
  expect(before).toMatch(/\.cache\/.*mcp-logs-notes/);
  expect(before).toMatch(/^tmp\/.*\.output$/m);
  const others = holding('CANARY-globex');

  const terminal = openTerminal(cli('purge', 'acme', '--out', join(home.root, 'receipt')));
  await terminal.waitFor('Type "acme" to confirm');
  expect(terminal.screen().replaceAll('\n', '')).toContain(`${IDS.acmePlain}.jsonl`);
  terminal.write('acme\r');
  const status = await terminal.exited;
  expect(status, terminal.screen()).toBe(0);

  expect([...holding('CANARY-acme'), ...holding('aaaaaaaa-')]).toEqual([]);
  expect(holding('CANARY-globex')).toEqual(others);
  expect(text(workspace('acme'), 'plan.txt')).toBe('CANARY-acme-file, plain, run, older\n');
  expect(json(home.root, 'receipt', 'record.json')).toMatchObject({ kind: 'purge', verdict: 'isolated' });

  expect(await listed()).toEqual(ofGlobex);

  async function resume(start: typeof plain, how: string, id: string) {
    expect(await runHeadless(start('globex', ['-p', `Go on ${how}`, '--resume', id]))).toMatchObject({ status: 0 });
    const sent = providers.requests.findLast((request) => request.text.includes(`Go on ${how}`));
    expect(sent).toMatchObject({ side: 'bedrock', text: expect.stringContaining(`CANARY-globex-${how}-server`) });
  }
  await Promise.all([resume(throughRun, 'run', IDS.globexRun), resume(plain, 'plain', IDS.globexPlain)]);
  // No copy brings anything back, not even the name of its folder.
  expect(['CANARY-acme', 'clients/acme', 'clients-acme'].flatMap(holding)).toEqual(['home/.cofferdam/boundaries.json']);
}, 240_000);
