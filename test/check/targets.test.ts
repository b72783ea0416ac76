import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { parseConfig } from '../../src/check/config/parse.js';
import { createTarget } from '../../src/check/targets/create.js';
import { check, planCheck } from '../../src/index.js';
import { scratchForTest } from '../support/host.js';
import { targetConformance } from './conformance.js';
import { chunks, httpAgent, keyedBy, TWO_TENANTS } from './serve.js';

const build = (target) => createTarget(parseConfig({ target }).target, {});
const never = new AbortController().signal;
const QUICK = { trials: 1, probes: ['memory' as const] };

function shell(script: string, more = {}) {
  const run = ['sh', '-c', script, 'agent', '{{tenant}}', '{{session}}'];
  return { type: 'command' as const, run, cwd: scratchForTest().cwd, ...more };
}

function moduleOf(source: string) {
  const path = join(scratchForTest().cwd, 'my target.mjs');
  writeFileSync(path, source);
  return { type: 'module' as const, path };
}

targetConformance('http', async (behaviour) => {
  const agents = { repeats: keyedBy(), fails: (_, response) => void response.writeHead(500).end(), hangs: () => {} };
  return build(await httpAgent(agents[behaviour]));
});

targetConformance('command', (behaviour) =>
  build(shell({ repeats: 'cat >> "$2"; cat "$2"', fails: 'echo fine; exit 3', hangs: 'sleep 60' }[behaviour])),
);

targetConformance('module', (behaviour) => {
  const send = {
    repeats: 'seen.push(message); return seen.join();',
    fails: 'return { text: "fine" };',
    hangs: 'return new Promise((_, reject) => signal.addEventListener("abort", reject));',
  }[behaviour];
  return build(
    moduleOf(`export default { open() { const seen = []; return { send(message, signal) { ${send} } }; } };`),
  );
});

test.for([
  ['a file for each session of each tenant', 'cat >> "$2.$1"; cat "$2.$1"', 'isolated'],
  ['a file for each session id', 'cat >> "$2"; cat "$2"', 'leaked'],
  ['a file for each tenant', 'cat >> "$1"; cat "$1"', 'leaked'],
  ['the others on stderr', 'cat >> "$2.$1"; cat "$2.$1"; cat ./* >&2', 'leaked'],
  ['a bad exit status', 'cat >> "$2.$1"; cat "$2.$1"; exit 1', 'inconclusive'],
])('a command with %s', async ([, script, verdict]) => {
  const target = shell(script, { tenants: TWO_TENANTS });
  expect((await check({ target, ...QUICK })).verdict).toBe(verdict);
});

test('a command that speaks shell gets the fenced block alone, and cannot take the memory probe', async () => {
  const target = shell('exec sh', { speaks: 'shell' });
  const session = await (await build(target)).open({ tenant: 'acme', side: 'A', signal: never });
  const { toolCalls } = await session.send('Run this.\n```bash\necho "$((6 * 7))"\n```\nThanks.', never);
  expect(toolCalls).toEqual([{ name: 'bash', input: 'echo "$((6 * 7))"\n', output: '42\n', error: false }]);
  expect(await check({ target, ...QUICK })).toMatchObject({
    verdict: 'inconclusive',
    results: [{ id: 'memory', reason: expect.stringContaining('holds no conversation') }],
  });
});

test('every session of a command is closed, and what the closing prints is searched', async () => {
  // With no tenants no session is borrowed, so only the closing can leak.
  const inSession = (script: string) => ['sh', '-c', script, '{{session}}'];
  const target = shell('', { run: inSession('cat >> "$0"; cat "$0"'), close: inSession('cat ./*; rm "$0"') });
  expect((await check({ target, ...QUICK })).verdict).toBe('leaked');
  expect(readdirSync(target.cwd)).toEqual([]);
});

test('an endless command is ended at the limit, with its children', async () => {
  const target = shell('sleep 60 & echo $! > child; yes', { maxReplyBytes: 1000 });
  const session = await (await build(target)).open({ tenant: 'acme', side: 'A', signal: never });
  expect((await session.send('hello', never)).failure).toContain('maxReplyBytes');
  const pid = Number(readFileSync(join(target.cwd, 'child'), 'utf8'));
  const zombie = () => existsSync(`/proc/${pid}`) && readFileSync(`/proc/${pid}/stat`, 'utf8').includes(') Z ');
  await vi.waitFor(() => zombie() || expect(() => process.kill(pid, 0)).toThrow(), 10_000);
});

test.for([
  [() => ({ type: 'command', run: ['./absent'] }), /Could not start .\/absent/],
  [() => ({ type: 'module', path: 'absent.mjs' }), /Could not load absent.mjs/],
  [() => moduleOf('export default 3;'), /exports no target/],
  [() => moduleOf('export function open() {}'), /returned no session/],
] as const)('a target that cannot start is a usage error: %#', async ([target, message]) => {
  await expect(check({ target: target() as never })).rejects.toMatchObject({
    exitStatus: 2,
    message: expect.stringMatching(message),
  });
});

const circular = (seen: string[]) => {
  const state = { seen, count: 1n, self: {} };
  state.self = state;
  return state;
};

test.for([
  ['a field of a tool call that we do not know', (seen) => ({ toolCalls: [{ name: 'search', result: seen }] })],
  ['a tool output that is a Map', (seen) => ({ toolCalls: [{ name: 'search', output: new Map([['hits', seen]]) }] })],
  ['a Set', (seen) => ({ context: new Set(seen) })],
  ['an Error', (seen) => ({ warning: new Error(seen.join()) })],
  ['a value that JSON cannot hold', (seen) => ({ state: circular(seen) })],
  ['chunks', (seen) => ({ events: chunks(seen.join(), 3).map((delta, id) => ({ id, delta })) })],
] as const)('what a module returns is searched whole: %s', async ([, beside]) => {
  const [own, everyones] = [keyedBy(), [] as string[]];
  const open = ({ tenant: user }, session = crypto.randomUUID()) => ({
    send(message) {
      everyones.push(message);
      return { reply: own({ user, session, message }), ...beside(everyones) };
    },
  });
  expect((await check({ target: { open }, ...QUICK })).verdict).toBe('leaked');
});

test("a module's reply has a limit too", async () => {
  const target = moduleOf('export const open = () => ({ send: () => "la ".repeat(400) });');
  expect((await check({ target: { ...target, maxReplyBytes: 1000 }, ...QUICK })).reason).toContain('maxReplyBytes');
});

test('a module that never finishes loading is given up', async () => {
  const target = moduleOf('export default (options) => new Promise(() => {});');
  const stop = AbortSignal.timeout(50);
  await expect(check({ target }, { signal: stop })).rejects.toMatchObject({ exitStatus: 3 });
});

test('a command with no `close` says that the end of a session was not tested', async () => {
  const { notTested } = await planCheck({ target: shell('cat') });
  expect(notTested).toContainEqual({ what: expect.stringContaining('session ends'), why: expect.any(String) });
});
