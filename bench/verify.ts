// The wall time of `cofferdam verify` against its goals, and beside one `claude -p` of the same client.
//   npm run build && npm run contained -- tsx bench/verify.ts [--ten]
// With --ten it runs the default set ten times in place of --all, and fails if the verdicts differ.
import { availableParallelism } from 'node:os';
import type { VerifyRecord } from '../src/evidence/record.js';
import { findClient } from '../src/guard/client/find.js';
import { runHeadless } from '../src/guard/client/headless.js';
import { makeClientHome } from '../src/guard/client/home.js';
import { startProviders } from '../src/guard/client/standin/server.js';
import { CLIENTS, cofferdam, makeScratch } from '../test/support/scratch.js';

const CLIENT = CLIENTS['2.1.358'];

async function timed<T>(work: () => Promise<T>): Promise<[seconds: number, result: T]> {
  const began = performance.now();
  const result = await work();
  return [(performance.now() - began) / 1000, result];
}

/** The median of five. */
async function onePrompt(): Promise<number> {
  const [home, providers] = [makeClientHome(), await startProviders()];
  const launch = {
    ...findClient(CLIENT),
    args: ['-p', 'Hello.'],
    cwd: home.cwd,
    env: { ...home.env, ...providers.env },
  };
  const times: number[] = [];
  while (times.length < 5) times.push((await timed(() => runHeadless(launch)))[0]);
  home.remove();
  await providers.close();
  return times.sort((a, b) => a - b)[2] ?? Number.NaN;
}

const unit = await onePrompt();
console.log(`${availableParallelism()} cores; one claude -p takes ${unit.toFixed(2)} s`);

/** Prints one line, and returns the outcomes. */
async function measure(name: string, args: string[], goal: number): Promise<string> {
  const scratch = makeScratch();
  const [seconds, { stdout, stderr }] = await timed(() =>
    cofferdam(scratch, ['verify', '--claude', CLIENT, '--json', ...args]),
  );
  scratch.remove();
  if (stdout === '') throw new Error(stderr);
  const { results, reason }: VerifyRecord = JSON.parse(stdout);
  if (results.some(({ outcome }) => outcome === 'not-run')) throw new Error(`The time would mean nothing: ${reason}`);
  const each = seconds / (2 * results.length) / unit;
  console.log(
    `${name}: ${results.length} routes and their controls in ${seconds.toFixed(1)} s, ` +
      `${(seconds / goal).toFixed(2)} of the ${goal} s goal; ${each.toFixed(1)} times one claude -p for each`,
  );
  return results.map(({ id, unguarded, outcome }) => `${id} ${unguarded} ${outcome}`).join();
}

if (process.argv.includes('--ten')) {
  const seen = new Set<string>();
  for (let run = 1; run <= 10; run++) seen.add(await measure(`default set, run ${run}`, [], 30));
  console.log(seen.size === 1 ? 'Ten runs gave the same verdicts.' : `The verdicts differed:\n${[...seen].join('\n')}`);
  process.exitCode = seen.size === 1 ? 0 : 1;
} else {
  await measure('default set', [], 30);
  await measure('--all', ['--all'], 240);
}
