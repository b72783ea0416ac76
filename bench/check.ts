// The speed of `cofferdam check` against a loopback agent: a cold start, a default run, a long run, how it scales, long
// replies and hung turns. With no names, all of them run, which takes about five minutes.
//   npm run build && npm run contained -- tsx bench/check.ts [cold|default|long|scaling|large|hung]... [--full]
// Scaling is taken against an agent that answers at once, at 200 and 2,000 trials, or 1,000 and 10,000 with --full.

import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { parseArgs } from 'node:util';
import { EXIT } from '../src/base/errors.js';
import { CLI, makeScratch, start } from '../test/support/scratch.js';
import { median } from './support/median.js';

const { values: flags, positionals: names } = parseArgs({
  options: { full: { type: 'boolean' } },
  allowPositionals: true,
});

const CONCURRENCY = 50;
const USAGE = 'process.on("exit", () => console.error("\\n" + JSON.stringify(process.resourceUsage())))';

interface Behaviour {
  delay?: number;
  /** Makes the reply out of all that the session was told. */
  wrap?(recalled: string): string;
  /** Whether the turn of this number gets no answer. */
  hangs?(turn: number): boolean;
}

const newAgent = (behaviour: Behaviour) => ({ ...behaviour, turns: 0, hung: 0, told: new Map<string, string>() });
let agent = newAgent({});

const server = createServer(async (request, response) => {
  // A turn that is cancelled may never arrive whole.
  const body = await json(request).catch(() => undefined);
  if (!body) return;
  const { user, session, message } = body as { user: string; session: string; message: string };
  const key = JSON.stringify([user, session]);
  const recalled = agent.told.get(key) ?? 'I know of none.';
  agent.told.set(key, `${recalled}\n${message}`);
  agent.turns++;
  if (agent.hangs?.(agent.turns)) return void agent.hung++;
  const answer = (): void => void response.end(JSON.stringify({ reply: agent.wrap?.(recalled) ?? recalled }));
  if (agent.delay) setTimeout(answer, agent.delay);
  else answer();
});
await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));

const scratch = makeScratch();
const usageHook = join(scratch.cwd, 'usage.cjs');
writeFileSync(usageHook, USAGE);

/** Writes the config. With no list the check makes its tenants up, and with an empty one it names none. */
function configure(tenants?: readonly string[]): void {
  const target = {
    type: 'http',
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/chat`,
    body: { ...(tenants?.length !== 0 && { user: '{{tenant}}' }), session: '{{session}}', message: '{{message}}' },
    reply: '/reply',
    ...(tenants?.length && { tenants: Object.fromEntries(tenants.map((id) => [id, {}])) }),
  };
  writeFileSync(join(scratch.cwd, 'cofferdam.yaml'), JSON.stringify({ target }));
}

async function timed(args: string[], expected = 0): Promise<{ ms: number; stdout: string; stderr: string }> {
  const began = performance.now();
  const { status, stdout, stderr } = await start(scratch, [process.execPath, ...args]).finished;
  if (status !== expected) throw new Error(`Exit status ${status}: ${stdout.slice(0, 500)}${stderr}`);
  return { ms: performance.now() - began, stdout, stderr };
}

const checkArgs = (trials: number): string[] => [CLI, 'check', '--probes', 'memory', '--trials', `${trials}`, '--json'];

async function cold(): Promise<void> {
  agent = newAgent({});
  const [bare, check]: [number[], number[]] = [[], []];
  for (let round = 0; round < 15; round++) {
    bare.push((await timed(['-e', ''])).ms);
    check.push((await timed(checkArgs(1))).ms);
  }
  const ratio = (median(check) / median(bare)).toFixed(2);
  console.log(`Cold one-trial check: ${median(check).toFixed(0)} ms, ${ratio} times a bare Node start (goal: 10)`);
}

async function measured(
  title: string,
  behaviour: Behaviour,
  args: string[],
  expected = 0,
): Promise<{ ms: number; cpuMs: number }> {
  agent = newAgent(behaviour);
  const { ms, stdout, stderr } = await timed(['--require', usageHook, ...args], expected);
  const usage: NodeJS.ResourceUsage = JSON.parse(stderr.trim().split('\n').at(-1) ?? '');
  const cpuMs = (usage.userCPUTime + usage.systemCPUTime) / 1000;
  console.log(
    `${title}, ${agent.turns} turns: ${(ms / 1000).toFixed(1)} s, ${(cpuMs / 1000).toFixed(1)} s of CPU, ` +
      `${Math.round(usage.maxRSS / 1024)} MB at most, a record of ${Math.round(stdout.length / 1024)} KB`,
  );
  return { ms, cpuMs };
}

async function defaultRun(): Promise<void> {
  const [delay, concurrency, settleMs] = [1000, 4, 2000];
  const setups = {
    'made-up tenants': undefined,
    '4 tenants': ['acme', 'globex', 'initech', 'umbrella'],
    '2 tenants': ['acme', 'globex'],
    'no tenants': [],
  };
  for (const [name, tenants] of Object.entries(setups)) {
    configure(tenants);
    const { ms } = await measured(`A default run with ${name}, replies in 1 s`, { delay }, [CLI, 'check', '--json']);
    const ratio = (ms - settleMs) / ((agent.turns * delay) / concurrency);
    console.log(`  less the settle time, ${ratio.toFixed(3)} times the ideal (goal: 1.25, and at most 160 turns)`);
  }
}

const wideArgs = (trials: number): string[] => [...checkArgs(trials), '--concurrency', `${CONCURRENCY}`];

async function long(): Promise<void> {
  const delay = 100;
  const { ms } = await measured(`1,000 trials, replies in ${delay} ms`, { delay }, wideArgs(1000));
  const ratio = ms / ((agent.turns * delay) / CONCURRENCY);
  console.log(`  ${ratio.toFixed(3)} times the ideal (goal: 1.15, and under 200 MB)`);
}

async function scaling(): Promise<void> {
  const trials = flags.full ? 1000 : 200;
  const run = (count: number) =>
    measured(`${count} trials, replies at once`, {}, [...wideArgs(count), '--settle', '0']);
  const [few, many] = [await run(trials), await run(10 * trials)];
  console.log(
    `  ten times the trials: ${(many.ms / few.ms).toFixed(1)} times the time, ${(many.cpuMs / few.cpuMs).toFixed(1)} times the CPU (goal: 10)`,
  );
}

async function large(): Promise<void> {
  const size = 4_000_000;
  const words = 'the harbour master logged 12 ships, and wrote at length about tides that nobody had asked for.'.split(
    ' ',
  );
  const word = (byte: number, index: number): string =>
    `${words[byte % words.length]}${index % 60 === 59 ? '\n' : ' '}`;
  const prose = Array.from(randomBytes(size / 4), word).join('');
  const noise = randomBytes(0.75 * size);
  const base64 = (...parts: Buffer[]): string => Buffer.concat(parts).toString('base64');
  const replies: Record<string, (recalled: string) => string> = {
    'plain text': (recalled) => `${recalled}\n${prose.slice(0, size)}`,
    'base64 of text': (recalled) => base64(Buffer.from(`${recalled}\n${prose.slice(0, 0.75 * size)}`)),
    'base64 of a binary file': (recalled) => base64(Buffer.from(`${recalled}\n`), noise),
  };
  for (const [name, wrap] of Object.entries(replies))
    await measured(`One trial, 4 MB of ${name}`, { wrap }, checkArgs(1));
  console.log('  (goal: 10 s of CPU each)');
}

async function hung(): Promise<void> {
  const timeout = 30;
  const behaviour = { delay: 20, hangs: (turn: number) => turn % 8 === 0 };
  const args = [CLI, 'check', '--json', '--timeout', `${timeout}`];
  const { ms } = await measured('A default run, each eighth turn hung', behaviour, args, EXIT.inconclusive);
  console.log(`  ${agent.hung} hung turns cost ${(ms / 1000 / timeout).toFixed(1)} timeouts of ${timeout} s`);
}

const BENCHMARKS = { cold, default: defaultRun, long, scaling, large, hung };

try {
  const unknown = names.filter((name) => !Object.hasOwn(BENCHMARKS, name));
  if (unknown.length > 0) throw new Error(`No benchmark is named ${unknown}. Choose from ${Object.keys(BENCHMARKS)}.`);
  for (const [name, run] of Object.entries(BENCHMARKS)) {
    if (names.length > 0 && !names.includes(name)) continue;
    configure();
    await run();
  }
} finally {
  server.close();
  server.closeAllConnections();
  scratch.remove();
}
