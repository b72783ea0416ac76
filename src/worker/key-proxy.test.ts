import { once } from 'node:events';
import { createServer as createHttpServer, request } from 'node:http';
import { createServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { KeyProxy } from './key-proxy.js';

const KEY = 'made-up-environment-key';
const WORK = '/v1/environments/env_1/work';
const AGENT = {
  skills: [{ skill_id: 'own' }],
  multiagent: { subagents: { predefined_agents: [{ skills: [{ skill_id: 'of_subagent' }] }] } },
  metadata: { skills: [{ skill_id: 'other' }] },
};

async function listening(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

async function proxied() {
  const arrived = [];
  const plane = createHttpServer(async (incoming, response) => {
    arrived.push({ line: `${incoming.method} ${incoming.url}`, headers: incoming.headers, body: await text(incoming) });
    response.setHeader('set-cookie', 'of-the-key').end(JSON.stringify({ agent: AGENT }));
  });
  const baseUrl = new URL(`http://127.0.0.1:${await listening(plane)}/gateway/`);
  const settings = { baseUrl, environmentId: 'env_1', environmentKey: KEY };
  const proxy = new KeyProxy(settings, { workId: 'work_1', sessionId: 'sesn_1' }, () => {});
  const port = await listening(createServer(proxy.accept));
  onTestFinished(() => proxy.close());

  /** The path goes out as it is written. */
  async function send(line: string, body = '', more = {}) {
    const [method, path] = line.split(' ');
    const headers = { authorization: `Bearer ${proxy.pass}`, ...more };
    const [response] = await once(request({ host: '127.0.0.1', port, method, path, headers }).end(body), 'response');
    await text(response);
    return response;
  }
  await send('GET /v1/sessions/sesn_1');
  arrived.length = 0;
  return { send, arrived };
}

const events = (...types: string[]) => JSON.stringify({ events: types.map((type) => ({ type })) });

test.for([
  ['GET /v1/sessions/sesn_1/events?limit=5'],
  ['GET /v1/sessions/sesn_1/events/stream'],
  ['POST /v1/sessions/sesn_1/events', events('user.tool_result')],
  [`POST ${WORK}/work_1/heartbeat`],
  [`POST ${WORK}/work_1/stop`, '{"force":true}'],
  ['GET /v1/skills/own/versions/latest'],
  ['GET /v1/skills/of_subagent/versions/1/content'],
])('%s gets the key', async ([line, body = '']) => {
  const { send, arrived } = await proxied();
  const response = await send(line, body, { 'x-http-method-override': 'DELETE', 'anthropic-beta': 'b' });

  expect([response.statusCode, response.headers['set-cookie']]).toEqual([200, undefined]);
  const headers = { authorization: `Bearer ${KEY}`, 'anthropic-beta': 'b' };
  expect(arrived).toMatchObject([{ line: line.replace(' ', ' /gateway'), body, headers }]);
  expect(arrived[0].headers).not.toHaveProperty('x-http-method-override');
});

test.for([
  ['GET /v1/sessions'],
  ['GET /v1/sessions/sesn_2/events'],
  ['GET /v1/sessions/sesn_10'],
  ['GET /v1/sessions/sesn_1/../sesn_2'],
  ['GET /v1/sessions/sesn_1/%2e%2e/sesn_2'],
  ['DELETE /v1/sessions/sesn_1'],
  ['POST /v1/sessions/sesn_1', '{}'],
  [`GET ${WORK}/poll`],
  [`POST ${WORK}/work_2/stop`, '{}'],
  ['GET /v1/skills/other/versions/1'],
  ['GET /v1/skills/own/versions/..%2F..%2Fother'],
  ['POST /v1/sessions/sesn_1/events', events('user.tool_result', 'user.tool_confirmation')],
  ['POST /v1/sessions/sesn_1/./events', events('user.message')],
  ['POST /v1/sessions/sesn_1/events', 'not JSON'],
])('%s is refused (%s)', async ([line, body]) => {
  const { send, arrived } = await proxied();
  expect([(await send(line, body)).statusCode, arrived]).toEqual([403, []]);
});

test('a request without the pass, or too large, is refused', async () => {
  const { send, arrived } = await proxied();
  const stranger = await send('GET /v1/sessions/sesn_1', '', { authorization: 'Bearer a-guess' });
  const large = await send('POST /v1/sessions/sesn_1/events', ' '.repeat(33 * 1024 * 1024));
  expect([stranger.statusCode, large.statusCode, arrived]).toEqual([401, 413, []]);
});
