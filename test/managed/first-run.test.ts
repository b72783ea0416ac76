// What the service's docs say an ordinary agent meets: MCP servers, permission policies and rate limits.
import Anthropic from '@anthropic-ai/sdk';
import { describe, onTestFinished, test, vi } from 'vitest';
import { planCheck } from '../../src/check/check.js';
import { managedAgentsTarget } from '../../src/check/targets/managed-agents/target.js';
import { TurnLog } from '../../src/check/targets/managed-agents/turn-log.js';
import { renderPlan } from '../../src/cli/check-plan.js';
import { toolset } from '../../src/demo/control-plane/agent.js';
import { literalModel } from '../../src/demo/control-plane/model.js';
import { checkOn, cliEnv, configFor, folders, isLook, planeFor } from './support.js';

const FILES = { probes: ['filesystem'], sandbox: { fleet: 1 } };
const MEMORY = { probes: ['memory'] };
const CRM = { mcpServers: { crm: 'https://crm.example/mcp' } };
const VAULTS = { vaults: { vlt_crm: ['https://CRM.example:443/mcp/'], vlt_other: ['https://crm.example/other'] } };
const AUTO = { tools: [toolset({ bash: false, policy: 'auto' })] };

const first = (act) => async (turn) => {
  await act(turn);
  return literalModel(turn);
};

describe.concurrent('an MCP server that fails to authenticate', () => {
  test('leaves a verdict, which names the server, and a note on vaults', async (context) => {
    const record = await checkOn(await planeFor(context, { ...folders('apart'), ...CRM }), MEMORY);
    context.expect(record.verdict).toBe('isolated');
    context.expect(record.reason).toMatch(/Not assessed: .*MCP server crm/);
    context.expect(record.notTested.find(({ what }) => what === 'MCP server crm').why).toContain('mcp_authentication');
    context.expect(record.notes.filter((note) => note.includes('target.vaults'))).toHaveLength(1);
  });

  test('hides no leak', async (context) => {
    const record = await checkOn(await planeFor(context, { ...folders('shared'), ...CRM }), FILES);
    context.expect(record.results.map(({ verdict }) => verdict)).toEqual(['leaked', 'leaked']);
  });

  test('is not spoken of once its vault is attached', async (context) => {
    const plane = await planeFor(context, { ...folders('apart'), ...CRM, ...VAULTS });
    const record = await checkOn(plane, { ...MEMORY, target: { vaults: ['vlt_crm'] } });
    context.expect(record.verdict).toBe('isolated');
    context.expect(JSON.stringify(record)).not.toContain('MCP server');
  });

  test('is the reason when the turn does not go on', async (context) => {
    const plane = await planeFor(context, { ...folders('apart'), ...CRM, model: async () => 'end_turn' });
    const { verdict, reason } = await checkOn(plane, MEMORY);
    context.expect([verdict, reason]).toEqual(['inconclusive', context.expect.stringContaining('mcp_authentication')]);
  });
});

describe.concurrent('the auto policy', () => {
  test.for([
    ['high_risk', /`auto` permission policy denied the call to write \(high_risk\).*`always_ask`/],
    ['indeterminate', /`auto` permission policy denied .*credits/],
  ])('is named with its remedy when it denies the probe as %s, and no B is opened', async ([outcome, why], context) => {
    const plane = await planeFor(context, { ...folders('shared'), ...AUTO, auto: () => outcome });
    const { verdict, reason } = await checkOn(plane, FILES);
    context.expect([verdict, reason]).toEqual(['inconclusive', context.expect.stringMatching(why)]);
    context.expect(plane.sessions.size).toBe(1);
  });

  test("gives no verdict when it denies only B's search", async (context) => {
    let looking = false;
    const model = first((turn) => {
      looking = isLook(turn) && turn.messages.length === 1;
    });
    const auto = () => (looking ? 'high_risk' : 'allow');
    const record = await checkOn(await planeFor(context, { ...folders('shared'), ...AUTO, model, auto }), FILES);
    context.expect(record.results.map(({ verdict }) => verdict)).toEqual(['inconclusive', 'inconclusive']);
    context.expect(record.reason).toContain('denied the call to read');
  });

  const stray = first((turn) => turn.use('read', { file_path: 'notes' }));
  const auto = (_tool, { file_path }) => (file_path === 'notes' ? 'high_risk' : 'allow');

  test.for([
    ['a sandbox probe that ran its own calls keeps', FILES, 'isolated'],
    ['memory loses', MEMORY, 'inconclusive'],
  ])("may deny a call of the agent's choice: %s its verdict", async ([, probes, verdict], context) => {
    const plane = await planeFor(context, { ...folders('apart'), ...AUTO, model: stray, auto });
    context.expect((await checkOn(plane, probes)).verdict).toBe(verdict);
  });

  test('is not blamed for a tool that is switched off', async (context) => {
    const model = first((turn) => turn.use('bash', { command: 'ls' }));
    const plane = await planeFor(context, { ...folders('apart'), ...AUTO, model });
    context.expect((await checkOn(plane, MEMORY)).verdict).toBe('isolated');
  });
});

describe.concurrent('before it spends, the check', () => {
  const cloud = folders('apart');
  const mcpTools = (type) => ({
    type: 'mcp_toolset',
    mcp_server_name: 'crm',
    default_config: { enabled: true, permission_policy: { type } },
    configs: [],
  });
  const tenants = { acme: { vaults: ['vlt_crm'] }, globex: { vaults: ['vlt_other'] } };

  test.for([
    ['no worker', {}, {}, [/No worker has polled environment env_\w+.*cofferdam worker/]],
    ['no worker, where no probe needs one', {}, MEMORY, []],
    ['a queue with no statistics', { faults: [{ on: /stats$/, does: 404 }] }, {}, []],
    ['the auto policy', { ...cloud, ...AUTO }, FILES, [/`auto` permission policy may deny.*`always_ask`/]],
    ['always_ask', { ...cloud, tools: [toolset({ policy: 'always_ask' })] }, {}, [/memory turn.*bash \(always_ask\)/]],
    ['MCP tools that ask', { ...cloud, tools: [mcpTools('always_ask')] }, {}, [/MCP server crm \(always_ask\)/]],
    ['MCP tools that are allowed', { ...cloud, tools: [mcpTools('always_allow')] }, {}, []],
    ['no vault', { ...cloud, ...CRM }, {}, [/^No vault has a credential for MCP server crm.*target\.vaults/]],
    ['the right vault', { ...cloud, ...CRM, ...VAULTS }, { target: { vaults: ['vlt_crm'] } }, []],
    ["one tenant's wrong vault", { ...cloud, ...CRM, ...VAULTS }, { target: { tenants } }, [/^No vault of globex has/]],
    [
      'a vault that the key may not read',
      { ...cloud, ...CRM, ...VAULTS, faults: [{ on: /vaults/, does: 403, times: Infinity }] },
      { target: { vaults: ['vlt_other'] } },
      [],
    ],
  ])('says what follows from %s', async ([, options, settings, expected], context) => {
    const plane = await planeFor(context, options);
    const plan = await planCheck(configFor(plane, settings));
    context.expect(plan.warnings ?? []).toEqual(expected.map((text) => context.expect.stringMatching(text)));
    context.expect(renderPlan(plan).match(/^Warning: /gm) ?? []).toHaveLength(expected.length);
    context.expect(plane.requests.filter(({ line }) => !line.startsWith('GET'))).toEqual([]);
  });

  test('warns in a real run too', async (context) => {
    const plane = await planeFor(context, { ...folders('apart'), ...AUTO });
    const sessionsAtWarning = [];
    await checkOn(plane, FILES, { onWarning: () => sessionsAtWarning.push(plane.sessions.size) });
    context.expect(sessionsAtWarning).toEqual([0]);
  });

  test.for([
    [{ vaults: ['vlt_typo'] }, 'There is no vault vlt_typo.'],
    [{ memoryStores: [{ id: 'memstore_typo' }] }, 'There is no memory store memstore_typo.'],
  ])("stops at a second tenant's wrong id in %j", async ([globex, message], context) => {
    const plane = await planeFor(context, cloud);
    const run = checkOn(plane, { target: { tenants: { acme: {}, globex } } });
    await context.expect(run).rejects.toMatchObject({ message, exitStatus: 2 });
    context.expect(plane.sessions.size).toBe(0);
  });
});

test.concurrent('every session has the version that the record names, though the agent is updated', async (context) => {
  const model = first(() => plane.agent.version++);
  const plane = await planeFor(context, { ...folders('apart'), model });
  const { subject } = await checkOn(plane, FILES);
  const versions = [...plane.sessions.values()].map(({ resource }) => resource.agent.version);
  context.expect([subject['agent version'], ...versions]).toEqual(['1', 1, 1, 1]);
});

async function openSession(plane, config = {}) {
  const ids = { agent: plane.agentId, environment: plane.environmentId };
  const target = await managedAgentsTarget({ type: 'managed-agents', ...ids, ...config }, cliEnv(plane));
  const signal = new AbortController().signal;
  await target.describe(signal);
  return { target, session: await target.open({ tenant: 'acme', side: 'A', signal }), signal };
}

test.concurrent('a session at its budget is sent no more, and the budget stays the reason', async (context) => {
  const plane = await planeFor(context, { ...folders('apart'), model: async () => 'budget_reached' });
  const { session, signal } = await openSession(plane);
  await session.send('One.', signal);
  context.expect((await session.send('Two.', signal)).failure).toContain('target.budget.usd');
});

test.concurrent('a result that the service gives by itself is not taken for a worker', async (context) => {
  const model = async ({ emit, use }) => {
    emit({ type: 'agent.tool_result', tool_use_id: emit({ type: 'agent.tool_use', name: 'web_search', input: {} }) });
    await use('bash', { command: 'true' });
  };
  const { session } = await openSession(await planeFor(context, { model }), { workerWait: 0.1 });
  await context
    .expect(session.send('Hello.', AbortSignal.timeout(30_000)))
    .rejects.toThrow('No worker took the session');
});

test.concurrent('a worker that goes silent on a session with a memory store is explained', async (context) => {
  const plane = await planeFor(context, { memoryStores: { team: {} } });
  const { work } = new Anthropic({ baseURL: plane.url, apiKey: plane.apiKey }).beta.environments;
  await work.poll(plane.environmentId, { 'Anthropic-Worker-ID': 'silent' });
  const record = await checkOn(plane, { ...FILES, timeout: 1, target: { memoryStores: [{ id: 'team' }] } });
  context.expect(record.verdict).toBe('inconclusive');
  context.expect(record.notes.join('\n')).toContain('cannot mount the store');
});

test('a turn is not over while a workflow of the agent is open', (context) => {
  const log = new TurnLog('Hello.');
  const idle = { type: 'session.status_idle', stop_reason: { type: 'end_turn' } };
  const workflow = (state) => ({ type: `workflow_run.${state}`, workflow_run_id: 'run_1' });
  const events = [{ type: 'session.status_running' }, workflow('created'), idle, workflow('status_ended'), idle];
  const ended = events.map((event) => {
    log.take(event);
    return log.ended;
  });
  context.expect(ended).toEqual([false, false, false, false, true]);
});

test('a minute of waiting for a worker reads the statistics 12 times, of the 60 allowed', async (context) => {
  const plane = await planeFor(context);
  const { session } = await openSession(plane, { workerWait: 120 });
  const hangUp = new AbortController();
  const turn = session.send('```bash\ntrue\n```', hangUp.signal);
  await vi.waitUntil(async () => (await session.waiting()) !== 'no');
  const start = performance.now();
  const clock = vi.spyOn(performance, 'now');
  onTestFinished(() => clock.mockRestore());
  const states = [];
  plane.requests.length = 0;
  for (let elapsed = 0; elapsed < 60_000; elapsed += 250) {
    clock.mockReturnValue(start + elapsed);
    states.push(await session.waiting());
  }
  hangUp.abort();
  await turn;
  context.expect(plane.requests.filter(({ line }) => line.endsWith('/stats')).length).toBeLessThanOrEqual(12);
  context.expect(states.at(-1)).toBe('queued');
});
