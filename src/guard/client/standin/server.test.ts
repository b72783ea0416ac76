import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { connect } from 'node:tls';
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import Anthropic from '@anthropic-ai/sdk';
import { expect, onTestFinished, test } from 'vitest';
import { callTools } from './model.js';
import { startProviders } from './server.js';

async function started() {
  const providers = await startProviders();
  onTestFinished(providers.close);
  return providers;
}

test('the SDK reads a streamed tool call, with the ids of the provider', async () => {
  const providers = await started();
  providers.script = callTools({ name: 'Read', input: { path: 'a' } });
  const sdk = new Anthropic({ apiKey: 'made-up', baseURL: `${providers.origin}/mantle` });
  const tools = [{ name: 'Read', input_schema: { type: 'object' as const } }];
  const stream = sdk.messages.stream({
    model: 'any',
    max_tokens: 9,
    tools,
    messages: [{ role: 'user', content: 'hi' }],
  });
  expect(await stream.finalMessage()).toMatchObject({
    id: expect.stringMatching(/^msg_bdrk_/),
    content: [{ type: 'tool_use', name: 'Read', input: { path: 'a' } }],
  });
  expect(providers.requests).toMatchObject([{ side: 'mantle', model: { prompt: 'hi', tools: ['Read'] } }]);
});

test.each([
  ['gzip', gzipSync('hello'), false],
  ['deflate', deflateSync('hello'), false],
  ['deflate', deflateRawSync('hello'), false],
  ['gzip, br', brotliCompressSync(gzipSync('hello')), false],
  ['gzip', Buffer.from('hello'), true],
  ['unheard-of', Buffer.from('hello'), true],
])('a body in %s is decoded, or marked unreadable', async (encoding, body, unreadable) => {
  const providers = await started();
  await fetch(`${providers.origin}/anthropic/x`, { method: 'POST', headers: { 'content-encoding': encoding }, body });
  expect(providers.requests).toMatchObject([{ text: 'hello', unreadable }]);
});

test('what arrived of a request that was cut off is recorded', async () => {
  const providers = await started();
  const sending = request(`${providers.origin}/anthropic/x`, { method: 'POST', headers: { 'content-length': 100 } });
  sending.on('error', () => {}).write('the start', () => sending.socket?.end());
  await expect.poll(() => providers.requests[0], { timeout: 30_000 }).toMatchObject({ text: 'the start' });
});

test('the sink reads proxied HTTP and HTTPS, and forwards neither', async () => {
  const providers = await started();
  let reached = 0;
  const host = createServer().on('connection', () => reached++);
  await once(host.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void host.close());
  const target = `127.0.0.1:${(host.address() as AddressInfo).port}`;

  await once(
    request(providers.origin, { method: 'POST', path: `http://${target}/bedrock/x` }).end('plain'),
    'response',
  );
  const [, socket] = await once(request(providers.origin, { method: 'CONNECT', path: target }).end(), 'connect');
  const secure = connect({ socket, host: '127.0.0.1', ca: readFileSync(providers.env.NODE_EXTRA_CA_CERTS) });
  secure.write(`POST /bedrock/x HTTP/1.1\r\nhost: ${target}\r\ncontent-length: 6\r\n\r\nsecure`);
  await once(secure, 'data');

  expect(providers.requests).toMatchObject([
    { side: 'sink', url: `http://${target}/bedrock/x`, text: 'plain' },
    { side: 'sink', method: 'CONNECT' },
    { side: 'sink', url: `https://${target}/bedrock/x`, text: 'secure' },
  ]);
  expect(reached).toBe(0);
});
