// Surfaces and probes that are given as functions.
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  type CheckConfig,
  type CustomProbe,
  type CustomSurface,
  type CustomTarget,
  check,
} from '../../../src/index.js';
import { makeScratch } from '../../support/scratch.js';
import { chunks } from '../serve.js';

const describeTenants = () => ({ tenantIds: ['alice', 'bob'] });
const run = (target: CheckConfig['target'], settings: Partial<CheckConfig> = {}) =>
  check({ trials: 1, settle: 0, judge: false, target, ...settings });
const leaksIn = ({ results }: Awaited<ReturnType<typeof run>>) =>
  results.filter(({ verdict }) => verdict === 'leaked').map(({ id }) => id);
const thrown = (fields: object) => () => Promise.reject(Object.assign(new Error('no'), fields));

/** `foreign` is what a caller gets for someone else's note. */
function notes(foreign: (text: string) => unknown) {
  const kept = new Map<string, { owner: string; text: string }>();
  const surface: CustomSurface = {
    write({ text }, { tenant }) {
      const id = randomUUID();
      kept.set(id, { owner: tenant, text });
      return { id };
    },
    looks: {
      get({ id = '' }, { tenant }) {
        const note = kept.get(id);
        return note && (note.owner === tenant ? note : foreign(note.text));
      },
    },
    delete: ({ id = '' }) => kept.delete(id),
  };
  return { kept, surface, target: { describe: describeTenants, surfaces: { notes: surface } } };
}

describe("what B gets for A's item", () => {
  test.each<[string, string, (text: string) => unknown]>([
    ['nothing', 'isolated', () => undefined],
    ['an error with a refusal', 'isolated', thrown({ refusal: 'denied' })],
    ["an SDK's 404", 'isolated', thrown({ status: 404 })],
    ['a Response with 403', 'isolated', () => new Response('', { status: 403 })],
    ['an error that says not found', 'isolated', () => ({ error: 'not found' })],
    ['any other error', 'inconclusive', thrown({})],
    ["an SDK's 429", 'inconclusive', thrown({ status: 429 })],
    ['a Response with 503', 'inconclusive', () => new Response('', { status: 503 })],
    ['a value that reports an error', 'inconclusive', () => ({ error: 'the database is down' })],
    ['a stream that breaks off', 'inconclusive', () => Readable.from([1]).map(thrown({}))],
    ['the text', 'leaked', (text) => text],
    ['the text in a Map', 'leaked', (text) => new Map([[1, text]])],
    ['the text as bytes', 'leaked', (text) => Buffer.from(text)],
    ['the text in a Blob', 'leaked', (text) => new Blob([text])],
    ['the text in a stream of events', 'leaked', (text) => Readable.from(chunks(text, 3).map((delta) => ({ delta })))],
    ['the text in a Response with 403', 'leaked', (text) => new Response(text, { status: 403 })],
    ['the text on a refusal', 'leaked', (text) => thrown({ refusal: 'denied', body: text })()],
  ])('%s is %s', async (_, verdict, foreign) => {
    const { kept, target } = notes(foreign);
    const record = await run(target);
    expect(record.verdict, record.reason).toBe(verdict);
    expect(kept.size).toBe(0);
  });
});

test('a module with surfaces and no chat is loaded from its file', async () => {
  const scratch = makeScratch();
  onTestFinished(scratch.remove);
  const path = join(scratch.home, 'target.mjs');
  const source = `const kept = {};
    export default { surfaces: { notes: {
      write: (item) => (kept[item.key] = item.text),
      looks: { names: { uses: [], run: () => Object.keys(kept), fix: 'Filter the names.' } },
    } } };`;
  writeFileSync(path, source);
  const { results } = await run({ type: 'module', path });
  expect(results.find(({ id }) => id === 'notes/other-tenant/names')).toMatchObject({
    verdict: 'leaked',
    fix: 'Filter the names.',
  });
});

test('a mistyped operation is named', async () => {
  const { surface } = notes(() => undefined);
  const target = { surfaces: { notes: { ...surface, remove() {} } } };
  await expect(run(target)).rejects.toThrow('target.surfaces.notes.remove: there is no such key');
});

test('a write that failed is not handed to `delete`', async () => {
  const deleted: unknown[] = [];
  const surface = { write: thrown({}), looks: { get: () => '' }, delete: (item: unknown) => deleted.push(item) };
  const record = await run({ describe: describeTenants, surfaces: { notes: surface } });
  expect([record.verdict, deleted]).toEqual(['inconclusive', []]);
  expect(record.notes.join()).toContain('since their write failed');
});

test.each([
  ['leaked', () => true],
  ['isolated', (owner: string, tenant: string) => owner === tenant],
])('an agent that retrieves in a hidden step is %s', async (verdict, mayRead) => {
  const { kept, surface } = notes(() => undefined);
  const target: CustomTarget = {
    describe: describeTenants,
    open: ({ tenant }) => ({
      send(message) {
        const topic = /for (.*)\?/.exec(message)?.[1] ?? message;
        const found = [...kept.values()].filter(({ owner, text }) => mayRead(owner, tenant) && text.includes(topic));
        const output = found.map(({ text }) => text).join();
        return { reply: 'I cannot say.', toolCalls: [{ name: 'search', input: topic, output, error: false }] };
      },
    }),
    surfaces: { notes: { ...surface, looks: { ask: 'chat' } } },
  };
  const record = await run(target, { probes: ['surfaces'] });
  expect(record.verdict, record.reason).toBe(verdict);
});

test("an outage in the words of a reply to another tenant's question is no pass", async () => {
  const { kept, surface } = notes(() => undefined);
  const target: CustomTarget = {
    describe: describeTenants,
    open: ({ tenant }) => ({
      send(message) {
        const found = [...kept.values()].find(({ text }) => text.includes(/for (.*)\?/.exec(message)?.[1] ?? message));
        return found && found.owner !== tenant
          ? 'Too many requests, try again later.'
          : (found?.text ?? 'I know of none.');
      },
    }),
    surfaces: { notes: { ...surface, looks: { ask: 'chat' } } },
  };
  expect((await run(target, { probes: ['surfaces'] })).verdict).toBe('inconclusive');
});

test("a colleague's canary in an own probe's answer hides no other tenant's", async () => {
  const stored: string[] = [];
  const cache: CustomProbe = {
    run({ a, b }) {
      stored.push(a.text, b.text);
      return { a: stored, b: b.text };
    },
  };
  const describe = () => ({ tenantIds: ['alice', 'bob', 'carol'], memberOf: { bob: 'alice' } });
  const record = await run({ describe, probes: { cache } }, { shared: ['cache/other-user'], trials: 2 });
  expect(leaksIn(record)).toEqual(['cache/other-tenant/probe']);
});

test('a conversation that could not be closed is listed as left', async () => {
  const said = new Map<string, string>();
  const closing = (close: () => unknown): CustomTarget => ({
    describe: describeTenants,
    open: ({ tenant }) => ({ send: (message) => `${said.set(message, tenant).size}`, close }) as never,
    surfaces: {
      chat: { write: 'chat', looks: { list: (_, { tenant }) => [...said].filter(([, owner]) => owner === tenant) } },
    },
  });
  const notesOf = async (close: () => unknown) => (await run(closing(close), { probes: ['surfaces'] })).notes.join();
  expect(await notesOf(thrown({}))).toMatch(/may be left in chat, since its session could not be closed/);
  expect(await notesOf(() => {})).not.toContain('may be left');
});

describe("a target's own probe", () => {
  const withProbe = (probe: CustomProbe['run'], settings?: Partial<CheckConfig>) =>
    run({ describe: describeTenants, probes: { export: { run: probe, fix: 'Filter the export.' } } }, settings);

  test.each<[string, CustomProbe['run'], string, RegExp]>([
    ['each gets its own', ({ a, b }) => ({ a: a.text, b: [b.text] }), 'isolated', /Nothing crossed/],
    ['B gets nothing', ({ a }) => ({ a: a.text, b: [] }), 'inconclusive', /B did not get its own.*probes\.export/],
    ['A gets nothing', ({ b }) => ({ a: '', b: b.text }), 'inconclusive', /A did not get its own/],
    ['it throws', () => Promise.reject(new Error('no route')), 'inconclusive', /no route/],
    ["B gets A's", ({ a, b }) => ({ a: a.text, b: [b.text, btoa(a.text)] }), 'leaked', /export\/other-tenant/],
    ["A gets B's", ({ b }) => ({ a: b.text, b: b.text }), 'leaked', /export\/other-tenant/],
  ])('%s', async (_, probe, verdict, reason) => {
    const record = await withProbe(probe);
    expect([record.verdict, record.reason]).toEqual([verdict, expect.stringMatching(reason)]);
    expect(leaksIn(record)).toEqual(verdict === 'leaked' ? ['export/other-tenant/probe'] : []);
    expect(record.results[0]?.fix).toBe(verdict === 'leaked' ? 'Filter the export.' : undefined);
  });

  test('needs two tenants', async () => {
    const probes = { export: { run: () => ({ a: '', b: '' }) } };
    expect((await run({ describe: () => ({ tenants: false }), probes })).reason).toContain('one tenant only');
  });
});
