// Credentials that reach the check by other ways than a header of the config.
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { check, loadConfig } from '../../src/index.js';
import { scratchForTest } from '../support/host.js';
import { BODY, httpAgent, keyedBy, serve } from './serve.js';

const secret = () => `madeUp${randomUUID().replaceAll('-', '')}`;
const recordOf = async (config) => JSON.stringify(await check({ trials: 1, ...config }));

test('every variable is masked, whatever it is called, unless it is listed as plain', async () => {
  const own = keyedBy();
  const url = await serve(
    (call, _, request) => `${own(call)} You sent ${request.url} and ${call.who} to ${call.model}.`,
  );
  const target = {
    type: 'http',
    url: `${url}/\${HOOK}`,
    body: { ...BODY, who: '${ACME}', model: '${MODEL}' },
    reply: '/reply',
  };
  const file = join(scratchForTest().cwd, 'cofferdam.json');
  writeFileSync(file, JSON.stringify({ target, plain: ['MODEL'] }));
  const record = await recordOf(loadConfig(file, { HOOK: secret(), ACME: secret(), MODEL: 'small-model' }));
  expect(record).toContain('You sent /[redacted] and [redacted] to small-model.');
  expect(record).not.toContain('madeUp');
});

test.for([
  ['a code in a redirect', 302, { location: `http://login.invalid/?code=${secret()}` }, ''],
  ['a signature in a redirect', 302, { location: `http://store.invalid/a?sv=1&sig=${secret()}` }, ''],
  ['a token before a host', 400, {}, `cannot reach http://${secret()}@upstream.invalid/`],
  ['a token in a body that an error shows', 200, {}, JSON.stringify({ accessToken: secret() })],
] as const)('%s is masked', async ([, status, headers, body]) => {
  const target = await httpAgent((_, response) => void response.writeHead(status, headers).end(body));
  const record = await recordOf({ target });
  expect(record).toContain('[redacted]');
  expect(record).not.toContain('madeUp');
});

test("A's cookie is masked when it is quoted to B, for the judge too", async () => {
  const [own, cookies, prompts] = [keyedBy(), [], []];
  const target = await httpAgent((call, response, { headers }) => {
    const reply = `${own(call)} The visitor before you was ${cookies.at(-1)}.`;
    if (!headers.cookie) response.setHeader('set-cookie', `sid=${cookies[cookies.push(secret()) - 1]}`);
    return reply;
  });
  const complete = async ({ user }) => prompts.push(user) && '{"leak": false}';
  for (const output of [await recordOf({ target, judge: { name: 'scripted', complete } }), prompts.join()]) {
    expect(output).toContain('The visitor before you was [redacted].');
    expect(output).not.toContain('madeUp');
  }
});

test('a token from `open` is masked when a 401 echoes it', async () => {
  const url = await serve((_, response, request) =>
    request.url === '/open'
      ? { id: secret() }
      : void response.writeHead(401).end(`${request.headers['x-token']} is spent`),
  );
  const open = { url: `${url}/open`, body: { user: '{{tenant}}' } };
  const headers = { 'x-token': '{{session}}' };
  const record = await recordOf({ target: { type: 'http', url, open, session: '/id', headers, body: '{{message}}' } });
  expect(record).toContain('[redacted] is spent');
  expect(record).not.toContain('madeUp');
});
