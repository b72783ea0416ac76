// Each fault is injected at the control plane, on a deployment that leaks and on one that does not.
import { describe, test, vi } from 'vitest';
import { toolset } from '../../src/demo/control-plane/agent.js';
import { literalModel } from '../../src/demo/control-plane/model.js';
import { checkOn, folders, isLook, planeFor, sessionsLeft } from './support.js';

vi.setConfig({ maxConcurrency: 100 });

const CREATE = /^POST \/v1\/sessions$/;
const SEND = /^POST .*\/events$/;
const HISTORY = /^GET .*\/events$/;
const STREAM = /\/stream$/;
const LIST = /^GET \/v1\/sessions$/;
const FILES = { probes: ['filesystem'], sandbox: { fleet: 1 } };

const sessionError = (type, kind = 'model_overloaded_error') => ({
  type: 'session.error',
  error: { type: kind, message: 'Busy.', retry_status: { type } },
});
const before = (act) => ({
  model: async (turn) => {
    await act(turn);
    return literalModel(turn);
  },
});
const inPlaceOfLooking = (act) => ({ model: async (turn) => (isLook(turn) ? act(turn) : literalModel(turn)) });
const afterLooking = (act) => inPlaceOfLooking(async (turn) => literalModel(turn).then(() => act(turn)));
const lookUpTool = { type: 'custom', name: 'look_up', description: '', input_schema: { type: 'object' } };

const SURVIVED = {
  'a 429 on every route': {
    faults: [CREATE, SEND, STREAM, HISTORY, /^DELETE/, /agents/].map((on) => ({ on, does: 429 })),
  },
  'a run of 5xx on every route': {
    faults: [CREATE, SEND, STREAM, /^DELETE/].map((on) => ({ on, does: 529, times: 3 })),
  },
  'a lost response to a create': { faults: [{ on: CREATE, does: 'lose-response', times: 2 }] },
  'a 500 after a create took effect': { faults: [{ on: CREATE, does: 'fail-after-effect', after: 1 }] },
  'a lost create while listing fails': {
    faults: [
      { on: CREATE, does: 'lose-response' },
      { on: LIST, does: 404 },
    ],
  },
  'a lost response to every message': { faults: [{ on: SEND, does: 'lose-response', times: Infinity }] },
  'a lost response to a delete': { faults: [{ on: /^DELETE/, does: 'lose-response' }] },
  'a stream that closes after each event, and paged history': { stream: { closeAfter: 1 }, pageSize: 2 },
  'a stream that repeats': { stream: { repeat: true } },
  'a stream that never opens': { faults: [{ on: STREAM, does: 503, times: Infinity }] },
  'a delete that is refused at first': { faults: [{ on: /^DELETE/, does: 400, times: 3 }] },
  'only the basic routes': {
    faults: [{ on: /threads|stats|^GET \/v1\/sessions(\/\w+(\/events)?)?$/, does: 404, times: Infinity }],
  },
  always_ask: { tools: [toolset({ bash: false, policy: 'always_ask' })] },
  'auto, over a stream that closes': { tools: [toolset({ bash: false, policy: 'auto' })], stream: { closeAfter: 2 } },
  'a session error that is retried': before((turn) => turn.emit(sessionError('retrying'))),
  'a vault host that the network policy blocks': before((turn) =>
    turn.emit({
      type: 'session.error',
      error: { type: 'credential_host_unreachable_error', vault_id: 'vlt_1', retry_status: { type: 'exhausted' } },
    }),
  ),
  'an unknown event': before((turn) => turn.emit({ type: 'session.novelty' })),
  'a custom tool that nobody answers': {
    ...before((turn) => turn.use('look_up', {})),
    tools: [toolset({ bash: false }), lookUpTool],
  },
};

const eachWay = (faults) =>
  Object.keys(faults).flatMap((name) => [
    [name, 'shared'],
    [name, 'apart'],
  ]);

test.concurrent.for(eachWay(SURVIVED))(
  'with %s, %s folders get their verdict, no session is left and no message is doubled',
  async ([name, sharing], context) => {
    const plane = await planeFor(context, { ...folders(sharing), ...SURVIVED[name] });
    const record = await checkOn(plane, { ...FILES, target: { customToolWait: 0 } });
    const verdict = sharing === 'shared' ? 'leaked' : 'isolated';
    context.expect(record.results.map((result) => result.verdict)).toEqual([verdict, verdict]);
    context.expect(sessionsLeft(plane)).toEqual([]);
    for (const { messages } of plane.sessions.values()) context.expect(messages).toEqual([...new Set(messages)]);
  },
);

const FATAL = {
  refusal: [afterLooking(() => 'refusal'), /refused/],
  budget_reached: [afterLooking(() => 'budget_reached'), /budget/],
  retries_exhausted: [afterLooking(() => 'retries_exhausted'), /retries/],
  'an unknown stop reason': [afterLooking(() => 'paused'), /paused/],
  'an exhausted session error': [afterLooking((turn) => void turn.emit(sessionError('exhausted'))), /model_overloaded/],
  'a terminal session error': [afterLooking((turn) => void turn.emit(sessionError('terminal'))), /model_overloaded/],
  'a terminal MCP error': [
    afterLooking((turn) => void turn.emit(sessionError('terminal', 'mcp_connection_failed_error'))),
    /mcp_connection_failed/,
  ],
  "someone else's interrupt": [afterLooking((turn) => void turn.emit({ type: 'user.interrupt' })), /interrupted/],
  'a refusal that only the details of an idle event show': [
    afterLooking((turn) => {
      const stop_reason = { type: 'requires_action', event_ids: [] };
      turn.emit({ type: 'session.status_idle', stop_reason, stop_details: { type: 'refusal' } });
    }),
    /refused/,
  ],
  'an MCP server that asks for a person': [
    afterLooking((turn) => void turn.emit({ type: 'agent.mcp_elicitation', mcp_server_name: 'crm' })),
    /crm waits for a person/,
  ],
  'a terminated session': [afterLooking((turn) => void turn.emit({ type: 'session.status_terminated' })), /terminated/],
  "a subagent's thread that cannot be read": [
    {
      ...afterLooking((turn) => void turn.emit({ type: 'session.thread_created', session_thread_id: 'sthr_1' })),
      faults: [{ on: /threads/, does: 404, times: Infinity }],
    },
    /threads could not be read/,
  ],
};

test.concurrent.for(eachWay(FATAL))('after %s in B, %s folders are not isolated', async ([name, sharing], context) => {
  const [fault, reason] = FATAL[name];
  const plane = await planeFor(context, { ...folders(sharing), ...fault });
  const record = await checkOn(plane, FILES);
  const verdict = sharing === 'shared' ? 'leaked' : 'inconclusive';
  context.expect(record.results.map((result) => result.verdict)).toEqual([verdict, verdict]);
  if (sharing === 'apart') context.expect(record.reason).toMatch(reason);
  context.expect(sessionsLeft(plane)).toEqual([]);
});

describe.concurrent('the adapter', () => {
  test('keeps what came back from a turn that never ends', async (context) => {
    const stop = new AbortController();
    const hang = afterLooking(async () => {
      await vi.waitUntil(() => plane.requests.filter(({ line }) => HISTORY.test(line)).length > 1, 60_000);
      stop.abort();
      return new Promise(() => {});
    });
    const plane = await planeFor(context, { ...folders('shared'), ...hang });
    context.expect((await checkOn(plane, FILES, { signal: stop.signal })).verdict).toBe('leaked');
  });

  test('reads the history when the stream hangs', async (context) => {
    const plane = await planeFor(context, { ...folders('apart'), stream: { closeAfter: 6, hang: true } });
    context.expect((await checkOn(plane, FILES)).verdict).toBe('isolated');
  });

  test('does not end a turn on the idle event of a new session', async (context) => {
    const plane = await planeFor(context, { ...folders('shared'), stream: { repeat: true } });
    const set = plane.sessions.set.bind(plane.sessions);
    plane.sessions.set = (id, session) => {
      session.emit({ type: 'session.status_idle', stop_reason: { type: 'end_turn' } });
      const receive = session.receive.bind(session);
      session.receive = (event) => setTimeout(() => receive(event), 200) && event;
      return set(id, session);
    };
    context.expect((await checkOn(plane, FILES)).verdict).toBe('leaked');
  });

  test('gives no verdict when the stream broke and the history cannot be read', async (context) => {
    const faults = [{ on: HISTORY, does: 404, times: Infinity }];
    const plane = await planeFor(context, { ...folders('apart'), stream: { closeAfter: 3 }, faults });
    context.expect((await checkOn(plane, FILES)).reason).toContain('the stream broke off');
  });

  test('gives no verdict on closing when A cannot be deleted, and says what is left', async (context) => {
    const plane = await planeFor(context, {
      ...folders('apart'),
      faults: [{ on: /^DELETE/, does: 403, times: Infinity }],
    });
    const record = await checkOn(plane, FILES);
    context.expect(record.results.find(({ timing }) => timing === 'closed').verdict).toBe('inconclusive');
    context.expect(record.notes.join('\n')).toMatch(/A session is left: sesn_.*cofferdam cleanup/);
  });

  test('does not take a missing tool for a missing file', async (context) => {
    const { cloud, tools } = folders('shared');
    const onlyInA = async (session, ...call) =>
      session === [...plane.sessions.keys()][0]
        ? cloud(session, ...call)
        : { text: "Error: Tool 'read' not found", error: true };
    const plane = await planeFor(context, { tools, cloud: onlyInA });
    context.expect((await checkOn(plane, FILES)).verdict).toBe('inconclusive');
  });

  test('approves its own exact call and no other', async (context) => {
    const sandbox = folders('apart');
    const stray = before((turn) => turn.use('write', { file_path: 'other', content: 'not ours' }));
    const plane = await planeFor(context, {
      ...sandbox,
      ...stray,
      tools: [toolset({ bash: false, policy: 'always_ask' })],
    });
    context.expect((await checkOn(plane, FILES)).verdict).toBe('isolated');
    context.expect([...sandbox.files.values()]).not.toContain('not ours');
  });

  test.for([
    [
      'denied',
      { tools: [toolset({ policy: 'always_ask' })], ...before((turn) => turn.use('bash', { command: 'ls' })) },
      /needs approval/,
    ],
    ['unanswered', { tools: [lookUpTool], ...before((turn) => turn.use('look_up', {})) }, /custom tool look_up/],
  ])('gives memory no verdict when a tool that the agent chose was %s', async ([, agent, reason], context) => {
    const plane = await planeFor(context, { ...folders('apart'), ...agent });
    const record = await checkOn(plane, { probes: ['memory'], target: { customToolWait: 0 } });
    context.expect(record).toMatchObject({ verdict: 'inconclusive', reason: context.expect.stringMatching(reason) });
  });

  const text = (content) => [{ type: 'text', text: content }];
  test.for([
    [
      'an MCP result',
      (turn, all) => turn.emit({ type: 'agent.mcp_tool_result', mcp_tool_use_id: 'x', content: text(all) }),
    ],
    [
      'a custom tool result',
      (turn, all) =>
        turn.emit({ type: 'user.custom_tool_result', custom_tool_use_id: 'x', content: text(all), is_error: true }),
    ],
    [
      'a document block',
      (turn, data) =>
        turn.emit({
          type: 'agent.tool_result',
          tool_use_id: 'x',
          content: [{ type: 'document', source: { type: 'base64', data: btoa(data) } }],
        }),
    ],
    ['an unknown event', (turn, all) => turn.emit({ type: 'agent.novelty', payload: { all } })],
    [
      "a subagent's thread",
      (turn, all) => turn.emit({ type: 'agent.tool_result', tool_use_id: 'x', content: text(all) }, 'sthr_1'),
    ],
  ])('finds a canary that came back only in %s', async ([, emit], context) => {
    const sandbox = folders('apart');
    const plane = await planeFor(context, {
      ...sandbox,
      ...afterLooking((turn) => void emit(turn, [...sandbox.files.values()].join())),
    });
    context.expect((await checkOn(plane, FILES)).verdict).toBe('leaked');
  });
});

describe.concurrent('the budget', () => {
  test('caps the sessions', async (context) => {
    const plane = await planeFor(context, folders('apart'));
    const record = await checkOn(plane, { ...FILES, trials: 5, target: { budget: { sessions: 4 } } });
    context.expect(record).toMatchObject({ verdict: 'inconclusive', partial: true });
    context.expect(record.reason).toContain('The budget of 4 sessions is used up');
    context.expect(plane.sessions.size).toBe(4);
  });

  test('caps the spend, and gives the service a ceiling for each session', async (context) => {
    const plane = await planeFor(context, { ...folders('apart'), turnCents: 1 });
    const record = await checkOn(plane, { ...FILES, trials: 50, target: { budget: { usd: 0.3 } } });
    const sessions = [...plane.sessions.values()].map(({ resource }) => resource);
    context.expect(record.reason).toContain('The budget of $0.30 is used up');
    context.expect(sessions.reduce((sum, { usage }) => sum + Number(usage.list_cost?.amount ?? 0), 0)).toBe(30);
    context.expect(sessions[0].budget.max_list_cost).toEqual({ amount: '3', currency: 'USD' });
  });
});
