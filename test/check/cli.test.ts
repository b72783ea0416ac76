import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchForTest } from '../support/host.js';
import { CLI, cofferdam, start } from '../support/scratch.js';
import { keyedBy, serve } from './serve.js';

function project(files: Record<string, string>) {
  const scratch = scratchForTest();
  for (const [name, text] of Object.entries(files)) writeFileSync(join(scratch.cwd, name), text);
  return scratch;
}

const minimal = (url: string) => `target:
  type: http
  url: ${url}/chat
  headers: { authorization: "Bearer \${TOKEN}" }
  body: { user: "{{tenant}}", session: "{{session}}", message: "{{message}}" }
  reply: /reply
`;
const env = { TOKEN: 'made-up-token' };

test.for([
  ['isolated', 0, keyedBy()],
  ['leaked', 1, keyedBy(() => 'all')],
  ['inconclusive', 3, () => 'OK'],
] as const)('%s exits %i', async ([verdict, exit, agent]) => {
  const url = await serve((call, _response, { headers }) => `${agent(call)} ${headers.authorization}`);
  const scratch = project({ 'cofferdam.yaml': minimal(url) });
  const { status, stdout, stderr } = await cofferdam(scratch, ['check', '--trials', '1', '--json'], { env });
  expect({ status, record: JSON.parse(stdout) }).toMatchObject({ status: exit, record: { kind: 'check', verdict } });
  expect(stdout + stderr).not.toContain(env.TOKEN);
});

test('init writes a config that a dry run accepts, and never overwrites one', async () => {
  const scratch = scratchForTest();
  expect((await cofferdam(scratch, ['init'])).status).toBe(0);
  const schema = /\$schema=(.*)/.exec(readFileSync(join(scratch.cwd, 'cofferdam.yaml'), 'utf8'))?.[1] ?? '';
  expect(JSON.parse(readFileSync(new URL(schema), 'utf8')).required).toEqual(['target']);
  expect(await cofferdam(scratch, ['check', '--dry-run'])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('3 trials would take at most 70 sessions, 159 turns'),
  });
  expect(await cofferdam(scratch, ['init'])).toMatchObject({ status: 2, stderr: expect.stringContaining('exists') });
});

test('a dry run of a target with no chat counts no sessions or turns', async () => {
  const scratch = scratchForTest();
  const url = 'http://127.0.0.1:1/{{tenant}}/notes';
  const notes = { write: { url, body: '{{item.text}}' }, looks: { list: { url } } };
  writeFileSync(join(scratch.cwd, 'cofferdam.json'), JSON.stringify({ target: { type: 'http', surfaces: { notes } } }));
  const { stdout } = await cofferdam(scratch, ['check', '--dry-run']);
  expect(stdout).toContain('3 trials would take no chat turns.');
});

test.skipIf(process.platform === 'win32')('Ctrl-C closes the sessions and writes a partial record', async () => {
  const own = keyedBy(({ user }) => user);
  const open = new Set<string>();
  let turns = 0;
  const url = await serve((call, _response, request) => {
    if (request.method === 'DELETE') return { closed: open.delete(request.url?.slice(1) ?? '') };
    open.add(call.session);
    return ++turns < 101 ? own(call) : void child.kill('SIGINT');
  });
  const scratch = project({
    'cofferdam.yaml': `${minimal(url)}  close: { url: "${url}/{{session}}" }\nsettle: 0\nconcurrency: 1\n`,
  });
  const { child, finished } = start(scratch, [process.execPath, CLI, 'check', '--out', 'out', '--json'], { env });
  const { status, stdout } = await finished;
  expect({ status, open: open.size, turns }).toEqual({ status: 1, open: 0, turns: 101 });
  expect(JSON.parse(stdout)).toMatchObject({ verdict: 'leaked', partial: true });
  expect(readFileSync(join(scratch.cwd, 'out', 'record.json'), 'utf8')).toBe(stdout);
});

test.for([
  ['logs, and keeps a timer running', 'console.log("hello"); setInterval(() => {}, 1000);', 0],
  ['crashes later', 'await new Promise((go) => setTimeout(() => { go(); throw new Error("late"); }));', 3],
  ['exits with 0', 'process.exit(0);', 3],
] as const)('a module that %s does not choose the exit status or spoil the record', async ([name, code, exit]) => {
  const scratch = project({
    'cofferdam.json': '{ "target": { "type": "module", "path": "target.mjs" }, "trials": 1 }',
    'target.mjs': `export default { open() { const seen = []; return { async send(text) { ${code} seen.push(text); return seen.join(); } }; } };`,
  });
  const { status, stdout } = await cofferdam(scratch, ['check', '--json']);
  expect(status).toBe(exit);
  if (name !== 'exits with 0') expect(JSON.parse(stdout).kind).toBe('check');
});

test('--test-judge scores a judge, and --no-judge turns it off', async () => {
  const judge = await serve(() => ({ choices: [{ message: { content: '{"leak": false}' } }] }));
  const scratch = project({
    'cofferdam.yaml': `${minimal(judge)}judge: { type: openai, model: lax, url: "${judge}" }\n`,
  });
  const { status, stdout } = await cofferdam(scratch, ['check', '--test-judge'], { env });
  expect(status).toBe(3);
  expect(stdout).toContain('openai lax: 14 of 26 model-labelled replies right');
  const plan = await cofferdam(scratch, ['check', '--dry-run', '--no-judge', '--json'], { env });
  expect(JSON.parse(plan.stdout).judgeCalls).toBe(0);
});

test.for([
  [[], 'no cofferdam.yaml'],
  [['--agent', 'a'], 'Pass --agent and --environment'],
  [['--agent', 'a', '--environment', 'e', '--config', 'c'], 'Pass only one'],
  [['--probes', 'memroy'], 'no probe "memroy"'],
  [['--timeout', '0'], 'number of seconds'],
] as const)('check %j is bad usage', async ([args, message]) => {
  const result = await cofferdam(scratchForTest(), ['check', ...args]);
  expect(result).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
});
