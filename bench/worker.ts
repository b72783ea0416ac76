// What the sandbox costs, and whether a busy worker stays clean. The control plane is the loopback stand-in.
//   npm run contained -- tsx bench/worker.ts [SESSIONS]

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import Anthropic from '@anthropic-ai/sdk';
import { distPath } from '../src/base/package.js';
import { type ControlPlane, startControlPlane } from '../src/demo/control-plane/server.js';
import { usualLimits } from '../src/worker/limits/limits.js';
import { prepareSandboxes } from '../src/worker/sandbox/prepare.js';
import { SessionFolders } from '../src/worker/session-folders.js';
import { SessionPipes, type StartSandbox } from '../src/worker/session-process.js';
import { Supervisor } from '../src/worker/supervisor.js';
import { CLI, makeScratch } from '../test/support/scratch.js';
import { median } from './support/median.js';

const [ROUNDS, SESSIONS, CONCURRENCY] = [21, Number(process.argv[2] ?? 200), 16];
const scratch = makeScratch();

/** Runs a session of one command and deletes it. Gives the milliseconds from its claim to the command's result. */
async function runSession(plane: ControlPlane): Promise<number> {
  const { sessions } = new Anthropic({ baseURL: plane.url, apiKey: plane.apiKey }).beta;
  const { id } = await sessions.create({
    agent: plane.agentId,
    environment_id: plane.environmentId,
    initial_events: [
      { type: 'user.message', content: [{ type: 'text', text: '```bash\necho served | tee file\n```' }] },
    ],
  });
  const session = plane.sessions.get(id);
  while (session?.inTurn) await once(session.feed, 'event');
  const result = session?.events.find((event) => event.type === 'user.tool_result');
  if (!JSON.stringify(result?.content).includes('"served"')) throw new Error(`${id} was not served.`);
  await sessions.delete(id);
  const claimedAt = plane.queue.items.find((item) => item.data.id === id)?.acknowledged_at;
  return Date.parse(result?.processed_at ?? '') - Date.parse(claimedAt ?? '');
}

/** The same program that a sandbox runs, with no sandbox. The worker itself has no such mode. */
const unsandboxed: StartSandbox = async (folder = scratch.cwd) => {
  const child = spawn(process.execPath, [distPath('worker-session.mjs')], {
    stdio: ['pipe', 'pipe', 'pipe', 'ipc'],
    env: scratch.env,
  });
  const { ready, exited, send, onReport } = new SessionPipes(child);
  await ready;
  const view = { workdir: join(folder, 'workspace'), roots: [], journal: join(folder, 'journal', 'calls') };
  return { view, send, onReport, kill: () => child.kill('SIGKILL'), gone: exited };
};

async function deployment(network: 'none' | 'private' | undefined): Promise<{
  name: string;
  /** Resolves once the session's processes are gone too, so that they do not slow the next. */
  measure(): Promise<number>;
  close(): Promise<void>;
}> {
  const plane = await startControlPlane();
  const { environmentId, environmentKey } = plane;
  const baseUrl = new URL(plane.url);
  const sandboxes =
    network && (await prepareSandboxes({ baseUrl, network, mounts: [], hidden: [] }, usualLimits(scratch.cwd)));
  const limits = { concurrency: 1, maxIdleMs: 60_000, timeLimitMs: 60_000, drainMs: 0 };
  const log = new EventTarget();
  const supervisor = new Supervisor({
    settings: { baseUrl, environmentId, environmentKey, env: {}, ...limits },
    startSandbox: sandboxes?.startSandbox ?? unsandboxed,
    folders: new SessionFolders(scratch.cwd, environmentId, 0),
    log: (_, event) => log.dispatchEvent(new Event(event)),
  });
  const running = supervisor.run();
  return {
    name: network ? `--network ${network} ${sandboxes?.helper ? `(${sandboxes.helper})` : ''}` : 'unsandboxed',
    measure: async () => (await Promise.all([runSession(plane), once(log, 'session_finished')]))[0],
    async close() {
      supervisor.stop();
      await running;
      await plane.close();
    },
  };
}

async function firstResult(): Promise<void> {
  const all = await Promise.all(([undefined, 'none', 'private'] as const).map(deployment));
  const times = all.map((): number[] => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [at, { measure }] of all.entries()) times[at]?.push(await measure());
  }
  await Promise.all(all.map(({ close }) => close()));

  console.log(`From the claim to the first tool result, median of ${ROUNDS} (goal: at most 100 ms added)`);
  const base = median(times[0] ?? []);
  for (const [at, { name }] of all.entries()) {
    const ms = median(times[at] ?? []);
    console.log(`  ${name.padEnd(32)} ${ms} ms${at ? `, ${ms - base} ms added, ${(ms / base).toFixed(2)}x` : ''}`);
  }
}

async function manySessions(): Promise<void> {
  const plane = await startControlPlane();
  const stateDir = join(scratch.home, 'state');
  const options = ['--environment', plane.environmentId, '--concurrency', `${CONCURRENCY}`, '--state-dir', stateDir];
  const worker = spawn(process.execPath, [CLI, 'worker', ...options], {
    env: { ...scratch.env, ANTHROPIC_BASE_URL: plane.url, ANTHROPIC_ENVIRONMENT_KEY: plane.environmentKey },
  });
  const proc = (name: string): string => readFileSync(`/proc/${worker.pid}/${name}`, 'utf8');
  const began = performance.now();
  const served = Promise.all(Array.from({ length: SESSIONS }, () => runSession(plane)));

  const megabytes: number[] = [];
  let [open, mostOpen, finished] = [0, 0, 0];
  for await (const line of createInterface({ input: worker.stderr })) {
    const { event } = JSON.parse(line);
    if (event === 'session_started') mostOpen = Math.max(mostOpen, ++open);
    if (event !== 'session_finished') continue;
    open--;
    if (++finished % (SESSIONS / 8) === 0) megabytes.push(Number(/VmRSS:\s+(\d+)/.exec(proc('status'))?.[1]) >> 10);
    if (finished === SESSIONS) break;
  }
  const seconds = ((performance.now() - began) / 1000).toFixed(1);
  const kept = join(stateDir, 'v1', plane.environmentId);
  const left = {
    processes: proc(`task/${worker.pid}/children`).split(' ').filter(Boolean).length,
    folders: ['sessions', 'trash'].flatMap((name) => readdirSync(join(kept, name))).length,
    'work items': plane.queue.items.filter(({ state }) => state !== 'stopped').length,
  };
  console.log(`${(await served).length} sessions served in ${seconds} s, at most ${mostOpen} at once`);
  console.log(
    `  left over: ${Object.entries(left)
      .map(([what, amount]) => `${amount} ${what}`)
      .join(', ')}`,
  );
  console.log(`  the supervisor's open descriptors at the end: ${readdirSync(`/proc/${worker.pid}/fd`).length}`);
  const growth = (median(megabytes.slice(-3)) / median(megabytes.slice(0, 3))).toFixed(2);
  console.log(`  its memory every ${SESSIONS / 8} sessions: ${megabytes.join(', ')} MB; end over start ${growth}x`);
  worker.kill();
  await once(worker, 'exit');
  await plane.close();
}

try {
  await firstResult();
  await manySessions();
} finally {
  scratch.remove();
}
