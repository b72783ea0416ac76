// What the guard adds to a tool call, a prompt and the client's start, through the real client and with ten boundaries
// that have paths, beside the path-marker fixture. Then what one start of the command hooks' bundle costs.
//   npm run build && npm run -s contained -- tsx bench/guard.ts [ROUNDS [CASES]]

import { spawn, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync, readFileSync, rmSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { runHeadless } from '../src/guard/client/headless.js';
import { type ClientHome, filesUnder, makeClientHome } from '../src/guard/client/home.js';
import { startProviders } from '../src/guard/client/standin/server.js';
import { CLIENTS, PLUGIN, ROOT } from '../test/support/scratch.js';
import { median } from './support/median.js';

const [PROMPTS, CALLS_A_PROMPT, ROUNDS] = [8, 4, Number(process.argv[2] ?? 1)];
const MB = 1024 * 1024;
const GUARDS = {
  bare: [],
  markers: ['--plugin-dir', join(ROOT, 'test/fixtures/path-markers')],
  // What `install` and `run` give this client.
  guard: ['--plugin-dir', join(ROOT, 'dist/plugin-in-process')],
};
const CASES = [
  { name: '1 MB, 10 marks', bytes: MB, marks: 10 },
  { name: '100 MB, 10 marks', bytes: 100 * MB, marks: 10 },
  { name: '1 MB, 100,000 marks', bytes: MB, marks: 100_000 },
].slice(0, Number(process.argv[3] ?? 3));

type Guard = keyof typeof GUARDS;
type Times = { tool: number[]; prompt: number[]; start: number[] };

const providers = await startProviders();
const envOf = (home: ClientHome): Record<string, string> => ({
  ...home.env,
  ...providers.env,
  CLAUDE_CODE_USE_BEDROCK: '1',
});

function addMarks(home: ClientHome, count: number): void {
  const mark = JSON.stringify({ v: 1, label: { name: 'bedrock', provider: 'bedrock' }, at: new Date().toISOString() });
  for (let made = 0; made < count; made++) {
    const folder = join(home.home, '.cofferdam', 'marks', `session-${randomUUID()}`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'label-bedrock.json'), mark);
  }
}

function addBoundaries(home: ClientHome): void {
  const names = Array.from({ length: 10 }, (_, index) => `client${index}`);
  for (const name of names) mkdirSync(join(home.home, 'clients', name), { recursive: true });
  const boundaries = Object.fromEntries(
    names.map((name) => [name, { provider: 'bedrock', env: { AWS_PROFILE: name }, paths: [`~/clients/${name}`] }]),
  );
  mkdirSync(join(home.home, '.cofferdam'), { recursive: true });
  writeFileSync(join(home.home, '.cofferdam', 'boundaries.json'), JSON.stringify({ boundaries }));
}

/** A whole PreToolUse of the command hooks, in turn with a bare Node. */
function measureCommandHook(): string {
  const home = makeClientHome();
  try {
    addBoundaries(home);
    const call = { tool_name: 'Read', tool_input: { file_path: 'notes.txt' } };
    const input = JSON.stringify({ session_id: randomUUID(), transcript_path: '', cwd: home.cwd, ...call });
    const time = (...args: string[]): number => {
      const started = performance.now();
      const { status, stdout } = spawnSync(process.execPath, args, { input, env: home.env });
      if (status !== 0 || stdout.length > 0) throw new Error(`The hook did not allow the call: ${stdout}`);
      return performance.now() - started;
    };
    const rounds = Array.from({ length: 15 * ROUNDS }, () => ({
      bare: time('-e', '0'),
      hook: time(join(PLUGIN, 'hooks', 'command.cjs'), 'PreToolUse'),
    }));
    const [bare, hook] = [median(rounds.map((round) => round.bare)), median(rounds.map((round) => round.hook))];
    return `A command hook takes ${hook.toFixed(0)} ms, ${(hook / bare).toFixed(2)} times a bare Node start.`;
  } finally {
    home.remove();
  }
}

/** A real conversation, behind replies of an abandoned branch: they are in the file, and are not sent to the model. */
async function plant(home: ClientHome, bytes: number): Promise<string> {
  const id = randomUUID();
  providers.script = () => undefined;
  await runHeadless({
    command: [CLIENTS['2.1.358']],
    args: ['-p', 'hello', '--session-id', id],
    cwd: home.cwd,
    env: envOf(home),
  });
  const path = filesUnder(home.config).find((file) => file.endsWith(`${id}.jsonl`)) ?? '';
  const real = readFileSync(path, 'utf8');
  const reply = JSON.parse(real.split('\n').find((line) => line.includes('"type":"assistant"')) ?? '');
  reply.message.content = [{ type: 'text', text: 'A line of an earlier reply.\n'.repeat(300) }];
  const file = openSync(path, 'w');
  for (let size = real.length; size < bytes; ) {
    size += writeSync(
      file,
      `${JSON.stringify({ ...reply, parentUuid: null, uuid: randomUUID(), timestamp: '2020-01-01T00:00:00Z' })}\n`,
    );
  }
  writeSync(file, real);
  closeSync(file);
  return id;
}

/** A prompt is timed from the user's line to its request, a tool call from one request to the next. */
async function measure(home: ClientHome, guard: Guard, id: string, times: Times): Promise<void> {
  const stream = ['--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'];
  const child = spawn(CLIENTS['2.1.358'], ['-p', '--resume', id, ...stream, ...GUARDS[guard]], {
    cwd: home.cwd,
    env: envOf(home),
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  for (let prompt = 0; prompt <= PROMPTS; prompt++) {
    const at = [performance.now()];
    providers.requests.length = 0;
    providers.script = ({ tools }) => {
      if (tools.length === 0 || at.push(performance.now()) > CALLS_A_PROMPT + 1) return undefined;
      return { calls: [{ name: 'Read', input: { file_path: join(home.cwd, 'notes.txt') } }] };
    };
    child.stdin.write(`${JSON.stringify({ type: 'user', message: { role: 'user', content: `prompt ${prompt}` } })}\n`);
    for (let line = await lines.next(); !line.done && !line.value.includes('"type":"result"'); )
      line = await lines.next();
    if (at.length !== CALLS_A_PROMPT + 2) throw new Error(`The turn under "${guard}" did not run as scripted.`);
    const [first = 0, ...rest] = at.slice(1).map((time, index) => time - (at[index] ?? 0));
    // The first prompt holds the client's start and the transcript's first read.
    times[prompt === 0 ? 'start' : 'prompt'].push(first);
    if (prompt > 0) times.tool.push(...rest);
  }
  child.stdin.end();
  await once(child, 'close');
}

const rows: Record<string, Record<string, string>> = {};
for (const { name, bytes, marks } of CASES) {
  const home = makeClientHome();
  const times: Record<Guard, Times> = {
    bare: { tool: [], prompt: [], start: [] },
    markers: { tool: [], prompt: [], start: [] },
    guard: { tool: [], prompt: [], start: [] },
  };
  try {
    writeFileSync(join(home.cwd, 'notes.txt'), 'A small file.\n');
    addMarks(home, marks);
    addBoundaries(home);
    for (let round = 1; round <= ROUNDS; round++) {
      for (const guard of ['bare', 'markers', 'guard'] as const) {
        console.error(`${name}: round ${round}, ${guard}`);
        await measure(home, guard, await plant(home, bytes), times[guard]);
        rmSync(join(home.config, 'projects'), { recursive: true });
      }
    }
  } finally {
    home.remove();
  }
  for (const kind of ['tool', 'prompt', 'start'] as const) {
    const added = (guard: Guard): number => median(times[guard][kind]) - median(times.bare[kind]);
    rows[`${kind}: ${name}`] = {
      'bare ms': median(times.bare[kind]).toFixed(1),
      'markers add': added('markers').toFixed(1),
      'guard adds': added('guard').toFixed(1),
      ratio: (added('guard') / added('markers')).toFixed(2),
    };
  }
}
await providers.close();
console.table(rows);
console.log(measureCommandHook());
console.log('Goals: a ratio of at most 0.10 for a tool call and 1.00 for a prompt, in every row.');
