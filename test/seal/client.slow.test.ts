// The real client inside a seal.
import { existsSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, type TestContext, test } from 'vitest';
import { runHeadless } from '../../src/guard/client/headless.js';
import { callTools, DEFAULT_REPLY } from '../../src/guard/client/standin/model.js';
import { readHostLog } from '../../src/guard/seal/host-log.js';
import { readLog } from '../../src/guard/state/log.js';
import { readMarks } from '../../src/guard/state/marks.js';
import { openNodeState } from '../../src/guard/state/node-files.js';
import { ID, json, put } from '../launcher/machine.js';
import { openInShell, realClient, suspendResumeAndExit } from '../launcher/real-client.js';
import { BEDROCK } from '../support/client.js';
import { CLIENTS, PLUGIN, ROOT } from '../support/scratch.js';
import { needsSeal } from './sealed.js';

const bash = (command: string) => ({ name: 'Bash', input: { command, description: 'A step' } });

async function sealedWorld(context: TestContext, version: keyof typeof CLIENTS = '2.1.358') {
  needsSeal(context);
  const world = await realClient(version);
  const state = openNodeState(world.home.env);
  const bedrock = { provider: 'bedrock', sealed: true, hosts: ['docs.acme.test'] };
  const globex = { provider: 'vertex', env: { ANTHROPIC_VERTEX_PROJECT_ID: 'globex' }, paths: ['~/clients/globex'] };
  put(join(state.root, 'boundaries.json'), { boundaries: { bedrock, globex } });
  put(join(world.home.home, 'clients/globex/plan.md'), 'GLOBEX-PLAN');
  const toolResults = (): string =>
    world.providers.requests.flatMap(({ model }) => model?.toolResults.map(({ text }) => text) ?? []).join('\n');
  const hosts = async (): Promise<string[]> =>
    (await readHostLog(state)).runs.flatMap((run) => run.hosts.map(({ host, outcome }) => `${host} ${outcome}`));
  return { ...world, state, toolResults, hosts };
}

test.for(['2.1.358', '2.1.81'] as const)(
  '%s: a turn is marked, and the model hears of a refused host, whatever proxy the project sets',
  async (version, context) => {
    const { home, providers, cofferdam, state, toolResults, hosts } = await sealedWorld(context, version);
    put(join(home.cwd, '.claude/settings.json'), { env: { HTTPS_PROXY: 'http://127.0.0.1:9' } });
    const curl = `curl -s -o /dev/null --cacert "$NODE_EXTRA_CA_CERTS"`;
    providers.script = callTools(
      bash(`${curl} https://docs.acme.test/page && echo fetched; ${curl} https://other.test`),
    );
    const args = ['-p', 'Fetch both.', '--session-id', ID, '--allowedTools', 'Bash'];
    const { status, stdout, stderr } = await cofferdam(['run', 'bedrock', '--', ...args]);

    expect([status, stdout.trim()], stderr).toEqual([0, DEFAULT_REPLY]);
    expect(toolResults()).toContain('fetched');
    const refusal = 'may not reach other.test on port 443. To allow it, add it to the "hosts" of "bedrock"';
    expect(providers.requests.findLast(({ model }) => model?.tools.length)?.model?.text).toContain(refusal);
    expect(stderr).toContain(refusal);
    expect(providers.requests.filter(({ url }) => url.includes('other.test'))).toEqual([]);
    const clientsOwn = version === '2.1.81' ? ['raw.githubusercontent.com refused'] : [];
    expect(await hosts()).toEqual(['127.0.0.1 allowed', ...clientsOwn, 'docs.acme.test allowed', 'other.test refused']);
    expect((await readMarks(state, { sessionId: ID })).labels).toMatchObject([{ name: 'bedrock' }]);
    // Only the in-process hooks record a turn.
    const evidence = JSON.parse((await cofferdam(['audit', '--boundary', 'bedrock', '--json'])).stdout);
    expect(evidence.boundary.seal).toMatchObject({ runs: 1, turnsSealed: version === '2.1.81' ? 0 : 1 });
  },
);

test.for(['2.1.358', '2.1.81'] as const)(
  '%s: plain `claude` sends nothing in a sealed boundary',
  async (version, context) => {
    const { providers, headless, state } = await sealedWorld(context, version);
    const { stdout, stderr } = await headless(['--plugin-dir', PLUGIN, '-p', 'UNSEALED-PROMPT'], BEDROCK);
    expect(providers.requests.filter(({ text }) => text.includes('UNSEALED-PROMPT'))).toEqual([]);
    expect((await readLog(state)).entries).toContainEqual(
      expect.objectContaining({ event: 'block', cause: 'unsealed' }),
    );
    // An early client prints nothing of a blocked prompt under -p.
    if (version === '2.1.358') expect(stdout + stderr).toContain('is not sealed. Exit and run `cofferdam run bedrock`');
  },
);

test('the IDE wrapper seals it', async (context) => {
  const { launch, hosts } = await sealedWorld(context);
  const command = [join(ROOT, 'dist', 'claude-wrapper')];
  const { stdout } = await runHeadless({ ...launch([CLIENTS['2.1.358'], '-p', 'Hello.'], BEDROCK), command });
  expect([stdout.trim(), await hosts()]).toEqual([DEFAULT_REPLY, ['127.0.0.1 allowed']]);
});

test('an MCP server works and finds nothing of another boundary, and the guard still logs', async (context) => {
  const { home, providers, cofferdam, toolResults, state } = await sealedWorld(context);
  const server = `readline.createInterface(process.stdin).on('line', (line) => {
    const { id, method, params } = JSON.parse(line);
    const result = {
      initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'a', version: '1' } },
      'tools/list': { tools: [{ name: 'list', inputSchema: { type: 'object' } }] },
      'tools/call': { content: [{ type: 'text', text: 'clients: [' + fs.readdirSync(os.homedir() + '/clients') + ']' }] },
    }[method];
    if (id !== undefined) console.log(JSON.stringify(result ? { jsonrpc: '2.0', id, result } : { jsonrpc: '2.0', id, error: { code: -32601, message: 'No' } }));
  })`;
  const config = put(join(home.root, 'mcp.json'), { mcpServers: { files: { command: 'node', args: ['-e', server] } } });
  providers.script = callTools({ name: 'mcp__files__list', input: {} }, bash('cat ~/clients/globex/plan.md'));
  const args = ['-p', 'Look.', '--mcp-config', config, '--allowedTools', 'mcp__files__list,Bash'];
  await cofferdam(['run', 'bedrock', '--', ...args]);
  expect(toolResults()).toContain('clients: []');
  expect((await readLog(state)).entries).toMatchObject([{ event: 'block', cause: 'file' }]);
});

test('the client’s own sandbox runs inside, and its connections go through the seal', async (context) => {
  const { home, providers, cofferdam, toolResults, hosts } = await sealedWorld(context);
  const settings = join(home.config, 'settings.json');
  const sandbox = { enabled: true, failIfUnavailable: true, network: { allowedDomains: ['docs.acme.test'] } };
  put(settings, { ...json(settings), sandbox });
  providers.script = callTools(
    bash('readlink /proc/self/ns/pid; echo > made; curl -sk -o /dev/null https://docs.acme.test; echo $?'),
  );
  const { stderr } = await cofferdam(['run', 'bedrock', '--', '-p', 'Go.', '--allowedTools', 'Bash']);
  expect(toolResults(), stderr).toMatch(/^pid:\[\d+\]\n0/);
  // The seal has no PID namespace, and the client's sandbox has one.
  expect(toolResults()).not.toContain(readlinkSync('/proc/self/ns/pid'));
  expect(existsSync(join(home.cwd, 'made'))).toBe(true);
  expect(await hosts()).toContain('docs.acme.test allowed');
});

test('at a terminal: a refusal shows, Ctrl-Z and fg work, and the status is the client’s', async (context) => {
  const { providers, viaCofferdam } = await sealedWorld(context);
  providers.script = callTools(bash('curl -s https://other.test'));
  const shell = openInShell(viaCofferdam(['run', 'bedrock', '--', '--allowedTools', 'Bash']));
  await shell.send('Fetch it.');
  await shell.waitFor(DEFAULT_REPLY);
  expect(shell.screen().replace(/\s+/g, ' ')).toContain('may not reach other.test');
  await suspendResumeAndExit(shell);
  await shell.waitFor(/cofferdam: .* may not reach other.test[\s\S]*status 0/);
});
