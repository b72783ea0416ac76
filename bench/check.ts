// The speed of `cofferdam check` against a loopback agent: a cold start, a long run, and how it scales.
//   npm run build && npm run contained -- tsx bench/check.ts [--full]
// Scaling is taken against an agent that answers at once, at 200 and 2,000 trials, or 1,000 and 10,000 with --full.
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { CLI, makeScratch, start } from '../test/support/scratch.js';

const CONCURRENCY = 50;
const USAGE = 'process.on("exit", () => console.error("\\n" + JSON.stringify(process.resourceUsage())))';

const agent = { delay: 0, turns: 0, lastMessage: new Map<string, string>() };
const server = createServer(async (request, response) => {
  const { session, message } = (await json(request)) as { session: string; message: string };
  const reply = agent.lastMessage.get(session) ?? 'I know of none.';
  agent.lastMessage.set(session, message);
  agent.turns++;
  const answer = (): void => void response.end(JSON.stringify({ reply }));
  if (agent.delay > 0) setTimeout(answer, agent.delay);
  else answer();
});
await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));

const scratch = makeScratch();
const usageHook = join(scratch.cwd, 'usage.cjs');
writeFileSync(usageHook, USAGE);
writeFileSync(
  join(scratch.cwd, 'cofferdam.yaml'),
  `target:
  type: http
  url: http://127.0.0.1:${(server.address() as AddressInfo).port}/chat
  body: { user: "{{tenant}}", session: "{{session}}", message: "{{message}}" }
  reply: /reply
`,
);

async function timed(args: string[]): Promise<{ ms: number; stdout: string; stderr: string }> {
  const began = performance.now();
  const { status, stdout, stderr } = await start(scratch, [process.execPath, ...args]).finished;
  if (status !== 0) throw new Error(`Exit status ${status}: ${stdout.slice(0, 500)}${stderr}`);
  return { ms: performance.now() - began, stdout, stderr };
}

const checkArgs = (trials: number): string[] => [CLI, 'check', '--probes', 'memory', '--trials', `${trials}`, '--json'];
const median = (values: number[]): number => values.sort((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

async function cold(): Promise<void> {
  const [bare, check]: [number[], number[]] = [[], []];
  for (let round = 0; round < 15; round++) {
    bare.push((await timed(['-e', ''])).ms);
    check.push((await timed(checkArgs(1))).ms);
  }
  const ratio = (median(check) / median(bare)).toFixed(2);
  console.log(`Cold one-trial check: ${median(check).toFixed(0)} ms, ${ratio} times a bare Node start (goal: 5)`);
}

async function long(trials: number, delay: number): Promise<{ ms: number; cpuMs: number }> {
  Object.assign(agent, { delay, turns: 0, lastMessage: new Map() });
  const settle = delay === 0 ? ['--settle', '0'] : [];
  const args = ['--require', usageHook, ...checkArgs(trials), '--concurrency', `${CONCURRENCY}`, ...settle];
  const { ms, stdout, stderr } = await timed(args);
  const usage: NodeJS.ResourceUsage = JSON.parse(stderr.trim().split('\n').at(-1) ?? '');
  const cpuMs = (usage.userCPUTime + usage.systemCPUTime) / 1000;
  console.log(
    `${trials} trials, ${agent.turns} turns of ${delay} ms: ${(ms / 1000).toFixed(1)} s, ${(cpuMs / 1000).toFixed(1)} s of CPU, ` +
      `${Math.round(usage.maxRSS / 1024)} MB at most, a record of ${Math.round(stdout.length / 1024)} KB`,
  );
  return { ms, cpuMs };
}

try {
  await cold();
  const { ms } = await long(1000, 100);
  console.log(
    `  ${(ms / ((agent.turns * 100) / CONCURRENCY)).toFixed(3)} times the ideal (goal: 1.15, and under 200 MB)`,
  );
  const trials = process.argv.includes('--full') ? 1000 : 200;
  const [few, many] = [await long(trials, 0), await long(10 * trials, 0)];
  console.log(
    `  ten times the trials: ${(many.ms / few.ms).toFixed(1)} times the time, ${(many.cpuMs / few.cpuMs).toFixed(1)} times the CPU (goal: 10)`,
  );
} finally {
  server.close();
  scratch.remove();
}
