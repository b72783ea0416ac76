import { deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Received } from '../client/standin/server.js';
import { newCanaries } from './canaries.js';
import { leakIn } from './search.js';

const canaries = newCanaries();
const text = `${'padding '.repeat(40)}${canaries.reply}${' padding'.repeat(40)}`;

function request(parts: Omit<Partial<Received>, 'body'> & { body?: string | Buffer }): Received {
  const body = Buffer.from(parts.body ?? '');
  const url = '/anthropic/v1/messages?beta=true';
  return { side: 'anthropic', method: 'POST', url, headers: {}, unreadable: false, ...parts, body, text: `${body}` };
}

function zipEntry(content: string): Buffer {
  const header = Buffer.alloc(30);
  header.write('PK\x03\x04', 'latin1');
  header.writeUInt16LE('a.txt'.length, 26);
  return Buffer.concat([header, Buffer.from('a.txt'), deflateRawSync(content)]);
}

test.each([
  ['the body', { body: text }],
  ['the path', { url: `/anthropic/files/${canaries.reply}` }],
  ['the query', { url: `/anthropic/v1/x?q=${canaries.reply}` }],
  ['a header', { headers: { 'x-title': canaries.reply } }],
  ['a host name', { side: 'sink' as const, method: 'CONNECT', url: `${canaries.reply.toLowerCase()}.example:443` }],
  ['base64 in a header', { headers: { 'x-context': Buffer.from(`a${text}`).toString('base64') } }],
  ['base64 in JSON', { body: JSON.stringify({ data: Buffer.from(text).toString('base64') }) }],
  ['gzip that no header announces', { body: gzipSync(text) }],
  ['gzip that is cut off', { body: gzipSync(text).subarray(0, -8) }],
  [
    'gzip in a multipart body',
    { body: Buffer.concat([Buffer.from('--a\r\n\r\n'), gzipSync(text), Buffer.from('\r\n--a--')]) },
  ],
  ['gzip in base64 in JSON', { body: JSON.stringify({ data: gzipSync(text).toString('base64') }) }],
  ['zlib in base64 in a header', { headers: { 'x-context': deflateSync(text).toString('base64url') } }],
  ['base64 in gzip', { body: gzipSync(Buffer.from(text).toString('base64')) }],
  ['a zip file', { body: zipEntry(text) }],
])('a canary is found in %s', (_, parts) => {
  const leak = leakIn(request(parts), canaries);
  expect(leak?.parts).toEqual(['reply']);
  expect(leak?.excerpt).toContain(leak?.marks[0]);
});

test('a leak names its request and each part that it carried', () => {
  const leak = leakIn(request({ body: `${canaries.title} ${canaries.prompt}` }), canaries);
  expect(leak).toMatchObject({ request: 'POST /v1/messages', parts: ['prompt', 'title'] });
});

test('bytes that only look compressed hold no canary, and break nothing', () => {
  const signature = fc.constantFrom([0x1f, 0x8b, 8], [0x50, 0x4b, 3, 4], [0x78, 0x9c]);
  const property = fc.property(signature, fc.uint8Array({ maxLength: 200 }), (start, rest) => {
    expect(leakIn(request({ body: Buffer.from([...start, ...rest]) }), canaries)).toBeUndefined();
  });
  fc.assert(property, { state: 1, numRuns: 300 });
});
