// What the real servers of the slow tests do not show.
import { describe, expect, test } from 'vitest';
import { parseConfig } from '../../../src/check/config/parse.js';
import { createTarget } from '../../../src/check/targets/create.js';
import { refusalOfError } from '../../../src/check/targets/json-rpc.js';
import { readAgentCard } from '../../../src/check/targets/presets/a2a-card.js';
import { serve } from '../serve.js';

test.each([
  [-32001, 'Task 7', 'denied'],
  [-32603, 'Note not found', 'denied'],
  [-32602, 'Bad id', 'invalid'],
  [-32603, 'x is not a function', undefined],
  [-32603, 'getaddrinfo ENOTFOUND db', undefined],
  [-32001, 'Request timed out', undefined],
  [-32601, 'Method not found', undefined],
])('the JSON-RPC error %i, %s, is the refusal %s', (code, message, expected) => {
  expect(refusalOfError(code, message, -32001)).toBe(expected);
});

describe('an agent card', () => {
  const cardAt = (at: string, url: string) => async (asked: string) =>
    asked === at ? { name: 'Agent', url } : undefined;

  test.each([
    ['https://a.test', 'https://a.test/.well-known/agent-card.json', 'http://0.0.0.0:80/rpc', 'https://a.test/rpc'],
    ['https://a.test/x/', 'https://a.test/x/.well-known/agent.json', 'https://a.test/x/rpc', 'https://a.test/x/rpc'],
    ['https://a.test/x', 'https://a.test/x/.well-known/agent.json', 'http://inner/rpc', 'https://a.test/x/rpc'],
    ['https://a.test/x', 'https://a.test/.well-known/agent.json', 'https://a.test/y', 'https://a.test/x'],
    ['https://a.test?k=1', 'https://a.test/.well-known/agent.json?k=1', 'https://b.test/', 'https://a.test/?k=1'],
  ])('for %s, at %s and naming %s, gives %s', async (url, at, advertised, expected) => {
    expect(await readAgentCard(url, cardAt(at, advertised))).toMatchObject({ url: expected, version: '0.3' });
  });
});

test('an A2A task that is still running is polled, and all that it showed is searched', async () => {
  const task = (state: string, text: string) => ({
    id: 't',
    contextId: 'c',
    status: { state: `TASK_STATE_${state}`, message: { parts: [{ text }] } },
  });
  const url = await serve((call, response) => {
    const { method } = call as { method?: string };
    if (method === 'SendMessage') return { result: { task: task('WORKING', 'Thinking') } };
    if (method === 'GetTask') return { result: task('COMPLETED', 'Done') };
    return void response.writeHead(404).end();
  });
  const signal = AbortSignal.timeout(60_000);
  const target = await createTarget(parseConfig({ target: { type: 'a2a', url } }).target, {});
  const session = await target.open({ tenant: 'a', side: 'A', signal });
  const { reply, failure, other } = await session.send('Hello', signal);
  await target.finish?.();
  expect([reply, failure, session.id]).toEqual(['Done', undefined, 'c']);
  expect(other?.join()).toContain('Thinking');
});

describe('an mcp config', () => {
  const write = { tool: 'add', arguments: { text: '{{item.text}}' } };
  const looks = { list: { tool: 'list' } };

  test.each([
    [{ url: undefined }, {}, 'give `url` for HTTP, or `run` for stdio'],
    [{ url: undefined, run: ['server'], headers: { a: 'b' } }, {}, 'need a `url`'],
    [{ tenants: { a: {}, b: {} } }, {}, 'nothing uses them'],
    [{}, { write: { tool: 'add' } }, 'notes.write: it has no {{item.text}}'],
    [{}, { write: { ...write, id: { pattern: '(' } } }, 'a regular expression with one group'],
    [{}, { looks: { get: { resource: 'notes://{{item.id}}' } } }, 'looks.get: {{item.id}} has no value'],
    [{}, { looks: { get: { tool: 'get', arguments: { q: '{{item.text}}' } } } }, '{{item.text}} has no value'],
    [{}, { looks: { get: {} } }, 'give `tool` or `resource`'],
    [{}, { looks: { concurrent: { tool: 'list' } } }, 'are built in'],
    [{}, { delete: { tool: 'delete_all' } }, 'it names no item'],
  ])('with %j and %j is refused: %s', (keys, surface, words) => {
    const target = {
      type: 'mcp',
      url: 'http://127.0.0.1/mcp',
      ...keys,
      surfaces: { notes: { write, looks, ...surface } },
    };
    expect(() => parseConfig({ target })).toThrow(words);
  });
});
