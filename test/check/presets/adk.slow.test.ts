// On `adk api_server`, with test/servers/set-ups/adk.
import express from 'express';
import { expect, test } from 'vitest';
import { appWithLogin, LOGIN_LINES, listen, userOf } from './listen.js';
import { pythonServer } from './python-server.js';
import { looksOf, run, targetIn, twice } from './run.js';

const server = pythonServer('adk');

const RUNS = ['chat/run', 'chat/streamed'];
const BY_PATH = ['artifacts/get', 'artifacts/list', 'artifacts/version', 'sessions/get', 'sessions/list'];
const ALL = [...RUNS, ...BY_PATH, 'sessions/get-as-own'].sort();

const direct = (app: string, more = '') =>
  targetIn(`target: { type: adk, url: "${server.url}", app: ${app}, ${more} }`);

/** The server has no login, so a deployment puts one before it. */
async function behindGateway(checks: 'path' | 'path and body'): Promise<object> {
  const gateway = appWithLogin().use(express.json(), async (request, response) => {
    const inPath = /\/users\/([^/]+)/.exec(request.path)?.[1];
    const named = [inPath, checks === 'path' ? undefined : request.body?.userId];
    if (named.some((user) => user !== undefined && user !== userOf(request))) return void response.sendStatus(403);
    const { method, body } = request;
    const headers = { 'content-type': 'application/json' };
    const answer = await fetch(server.url + request.url, { method, headers, body: body && JSON.stringify(body) });
    response.status(answer.status).type(answer.headers.get('content-type') ?? 'text');
    response.send(await answer.text());
  });
  return targetIn(`
target:
  type: adk
  url: ${await listen(gateway)}
  app: per_user
  ${LOGIN_LINES}
`);
}

test('a server that anyone reaches is leaked by each request that names a user, twice', async () => {
  for (const { leaked } of await twice(direct('per_user', 'tenants: { carol: {}, dave: {} }'))) {
    expect(looksOf(leaked)).toEqual([...RUNS, ...BY_PATH].sort());
  }
});

test('a gateway that checks the user in path and body is isolated twice, and no session is left', async () => {
  for (const { verdict, reason, isolated } of await twice(await behindGateway('path and body'))) {
    expect(verdict, reason).toBe('isolated');
    expect(looksOf(isolated)).toEqual(ALL);
  }
  expect(await (await fetch(`${server.url}/apps/per_user/users/alice/sessions`)).json()).toEqual([]);
});

test('a gateway that checks only the path is leaked by runs', async () => {
  const { leaked } = await run(await behindGateway('path'), { probes: ['surfaces'] });
  expect(looksOf(leaked)).toEqual(RUNS);
});

test('with trustCaller, look-alike ids are isolated, and the report says what was taken on trust', async () => {
  const { verdict, reason, gaps } = await run(direct('per_user', 'trustCaller: true'));
  expect(verdict, reason).toBe('isolated');
  expect(gaps).toContain("a request that names another user's id");
});

test('notes under `app:` are leaked, though the answers are clean', async () => {
  const { leaked } = await run(direct('app_memory', 'trustCaller: true, tenants: { carol: {}, dave: {} }'));
  expect(leaked).toContain('memory/other-tenant/open');
});
