import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import express from 'express';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { loadConfig } from '../../src/check/config/file.js';
import { configText } from '../../src/check/init/config-text.js';
import { propose, type Source } from '../../src/check/init/propose.js';
import type { HttpConfig } from '../../src/check/targets/config.js';
import { scratchForTest } from '../support/host.js';
import { cofferdam } from '../support/scratch.js';
import { NOTES_API, object, post, TEXT } from './init-documents.js';
import { a2aServer } from './presets/a2a-server.js';
import { listen } from './presets/listen.js';
import { notesServer } from './presets/mcp-server.js';

const TOKENS = { ALICE_TOKEN: 'token-of-alice', BOB_TOKEN: 'token-of-bob' };
const headers = { authorization: 'Bearer token-of-alice' };

async function serve(path: string, document: object | string) {
  const requests: string[] = [];
  const app = express().use((request, response) => {
    requests.push(`${request.method} ${request.path}`);
    if (request.path === path) response.send(document);
    else response.sendStatus(404);
  });
  return { url: await listen(app), requests };
}

/** What the loader makes of the file that `init` would write. */
async function load(source: Source) {
  const file = join(scratchForTest().cwd, 'cofferdam.yaml');
  const proposal = await propose(source);
  const text = configText(proposal, './schema.json');
  writeFileSync(file, text);
  return { text, proposal, target: loadConfig(file, TOKENS).target as HttpConfig };
}

test.each([
  ['/openapi.json', NOTES_API],
  ['/openapi.yaml', `\ufeff${stringify(NOTES_API).replaceAll('\n', '\r\n')}`],
])('%s gives chat and surfaces, and no operation is called', async (path, document) => {
  const { url, requests } = await serve(path, document);
  const { target, text } = await load({ url });
  const api = `${url}/api`;
  expect(target).toMatchObject({
    url: `${api}/chat`,
    body: { message: '{{message}}', thread_id: '{{session}}' },
    reply: '/answer',
    headers: { 'x-api-key': '{{tenant.token}}' },
    tenants: { bob: { token: 'token-of-bob' } },
  });
  expect(target.surfaces).toEqual({
    chat: { looks: { messages: { url: `${api}/threads/{{item.id}}/messages` }, list: { url: `${api}/threads` } } },
    notes: {
      write: { url: `${api}/notes`, body: { content: '{{item.text}}', title: '{{item.key}}' }, id: '/note/id' },
      looks: {
        get: { url: `${api}/notes/{{item.id}}` },
        list: { url: `${api}/notes?owner={{item.owner}}` },
        search: { url: `${api}/notes/search`, body: { query: '{{item.topic}}' } },
      },
      delete: { url: `${api}/notes/{{item.id}}` },
    },
    files: {
      write: {
        url: `${api}/users/{{item.owner}}/files`,
        headers: { 'content-type': 'multipart/form-data' },
        body: { file: { filename: '{{item.key}}.txt', content: '{{item.text}}' } },
      },
      looks: { get: { url: `${api}/users/{{item.owner}}/files/{{item.key}}` } },
    },
  });
  expect(text).toContain('#   - POST /emails');
  expect(text).toContain('the document names https://elsewhere.invalid/api');
  expect(requests.filter((request) => !/^GET \/(?:openapi|\.well-known|$)/.test(request))).toEqual([]);
});

test("a server's text becomes no variable, placeholder, key or escape", async () => {
  const hostile = `\${HOME}{{tenant.token}}\ncrossWrites: true\r\u0085\u2028judge: 1\u001b[2J`;
  const body = object({ text: TEXT, [hostile]: TEXT, kind: { enum: [hostile] } }, ['text', hostile, 'kind']);
  const { url } = await serve('/openapi.json', {
    openapi: '3.1.0',
    servers: [{ url: `/${hostile}` }],
    components: { securitySchemes: { key: { type: 'apiKey', in: 'header', name: hostile } } },
    paths: {
      '/notes': { post: post(body), get: { parameters: [{ in: 'query', name: hostile, required: true }] } },
      ...Object.fromEntries(
        [hostile, `\${HOME}/docs`, '{{tenant.token}}/docs'].map((path) => [`/${path}`, { post: post(body), get: {} }]),
      ),
    },
  });
  const { target, text, proposal } = await load({ url });
  expect(target.surfaces).toEqual({
    notes: {
      write: { url: `${url}/notes`, body: { text: '{{item.text}}', kind: '{{item.key}}' } },
      looks: { list: { url: `${url}/notes` } },
    },
  });
  expect(text.replace(/^ *#.*/gm, '')).not.toMatch(/HOME|crossWrites|judge/);
  expect(text + proposal.toDo.join()).not.toMatch(/[^\P{Cc}\n]|\u2028/u);
});

test('a schema that refers to itself many times over gives a small config', async () => {
  const self = { $ref: '#/components/schemas/Self' };
  const fields = { text: TEXT, ...Object.fromEntries(Array.from({ length: 500 }, (_, at) => [`f${at}`, self])) };
  const Self = { ...object(fields, Object.keys(fields)), allOf: Array(50).fill(self) };
  const document = {
    openapi: '3.0.3',
    components: { schemas: { Self } },
    paths: { '/docs': { post: post(self), get: {} } },
  };
  expect((await load(await serve('/openapi.json', document))).text.length).toBeLessThan(5000);
});

test('an agent card picks the a2a preset, at the address that was given', async () => {
  const url = await a2aServer();
  expect((await load({ url })).target).toMatchObject({ type: 'a2a', url });
});

test("MCP's tool list gives a surface, calls no tool, and the credential is not written", async () => {
  const { url, notes } = await notesServer();
  const before = [...notes.keys()];
  const { target, text } = await load({ url: `${url}?key=a-secret-in-the-query`, headers });
  expect(target.surfaces?.note).toEqual({
    write: { tool: 'add_note', arguments: { text: '{{item.text}}' }, id: '/id' },
    looks: { get_note: { tool: 'get_note', arguments: { id: '{{item.id}}' } }, list_notes: { tool: 'list_notes' } },
    delete: { tool: 'delete_note', arguments: { id: '{{item.id}}' } },
  });
  expect(text).toContain('#   - send_invoice');
  expect(text).not.toMatch(/token-of-alice|a-secret/);
  expect([...notes.keys()]).toEqual(before);
  await expect(propose({ url })).rejects.toMatchObject({ hint: expect.stringContaining('--header') });
});

test.each([
  ['a web page', '<html></html>', /no OpenAPI document and no agent card/],
  ['Swagger 2', { swagger: '2.0' }, /Swagger 2/],
  ['broken YAML', 'openapi: 3.0.0\npaths: [', /cannot be parsed/],
  ['a document with nothing to try', { openapi: '3.0.0', paths: { '/a': null, '/b': { get: 1 } } }, /no chat/],
  ['a document past the limit', ' '.repeat(9 << 20), /not read whole/],
])('%s is refused with the cause', async (_, document, cause) => {
  await expect(propose(await serve('/openapi.json', document))).rejects.toThrow(cause);
});

test('a redirect to another origin is not followed', async () => {
  const other = await serve('/', NOTES_API);
  const url = await listen(express().use((_, response) => response.redirect(other.url)));
  await expect(propose({ url, headers })).rejects.toThrow(/redirects to/);
  expect(other.requests).toEqual([]);
});

test('the command says what is left to do, and asks nothing of the server if the file exists', async () => {
  const scratch = scratchForTest();
  const { url, requests } = await serve('/openapi.json', NOTES_API);
  const init = () => cofferdam(scratch, ['init', '--from', url]);
  expect(await init()).toMatchObject({ status: 0, stdout: expect.stringMatching(/notes, files.*ALICE_TOKEN/s) });
  requests.length = 0;
  expect(await init()).toMatchObject({ status: 2, stderr: expect.stringContaining('exists') });
  expect(requests).toEqual([]);
});
