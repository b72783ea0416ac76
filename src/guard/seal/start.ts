// Starts any program sealed: this process, then bubblewrap, then a helper inside, then the program.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import type { Server, Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { CofferdamError, messageOf } from '../../base/errors.js';
import { distPath } from '../../base/package.js';
import type { Env } from '../policy/provider.js';
import { namespaceArguments } from './bubblewrap.js';
import { watchFragile } from './files/foreign.js';
import { mountArguments, type Rule, realPath } from './files/mounts.js';
import { viewOf } from './files/view.js';
import type { ToInside, ToLauncher } from './inside/messages.js';
import { type Network, openNetwork } from './network/network.js';
import { sshRules, writeFetchPreload } from './network/relays.js';
import type { SealPlan } from './plan.js';
import { openRefusals } from './refusals.js';
import { FETCH_PRELOAD, REFUSALS, sealedEnvironment } from './variables.js';

/** Bubblewrap would die of these at once, and we would end before the program has. Node restores them inside. */
const IGNORING_SIGNALS = 'trap "" INT QUIT TERM HUP USR1 USR2; exec "$@"';

export interface Ending {
  status: number | null;
  signal: NodeJS.Signals | null;
}

export interface SealedProgram {
  /** The program's own, which takes signals as any process does. */
  pid: number;
  /** Set with `pipesOutput`. */
  stdout: ChildProcess['stdout'];
  /** Resolves once the seal is taken down and the host log is complete. */
  ended: Promise<Ending>;
  kill(signal: NodeJS.Signals): void;
}

export interface SealedStart {
  line: readonly string[];
  env: Env;
  pipesOutput: boolean;
  /** Called when the program has stopped or gone on, as SIGCHLD tells of a child. */
  changed(): void;
}

function filesOnlyInside(scratch: string, hasProxy: boolean): Rule[] {
  const ssh = sshRules(scratch, hasProxy);
  if (!hasProxy) return ssh;
  writeFetchPreload(join(scratch, 'fetch.cjs'));
  return [
    ...ssh,
    { path: FETCH_PRELOAD, access: 'fixed', source: join(scratch, 'fetch.cjs') },
    { path: REFUSALS, access: 'write', source: join(scratch, 'refusals') },
  ];
}

/** A helper that has ended needs to hear nothing. */
function tell(wrapper: ChildProcess, message: ToInside, socket?: Socket): void {
  wrapper.send(message, socket, () => {});
}

/** Resolves to the program's process id, once it runs, and to how it ended. */
function converse(
  wrapper: ChildProcess,
  network: Network | undefined,
  { line, env, changed }: SealedStart,
): { started: Promise<number>; ended: Promise<Ending> } {
  let killedBy: NodeJS.Signals | undefined;
  // The last message may arrive after the exit.
  const ended = Promise.all([once(wrapper, 'exit'), once(wrapper, 'disconnect')]).then(
    ([[status, signal]]): Ending => ({ status, signal: killedBy ?? signal }),
  );
  const started = new Promise<number>((resolve, reject) => {
    wrapper.on('message', (message: ToLauncher, listener) => {
      if (message.kind === 'door') network?.adopt(message.index, listener as Server);
      else if (message.kind === 'started') resolve(message.pid);
      else if (message.kind === 'failed') reject(new CofferdamError(message.message, message.hint));
      else if (message.kind === 'changed') changed();
      else if (message.kind === 'killed') killedBy = message.signal;
      else if (message.kind === 'listening')
        network?.serve(message.ports, (port, socket) => tell(wrapper, { kind: 'visitor', port }, socket));
    });
    const hint = 'Bubblewrap gives the cause above. `cofferdam doctor` checks what a seal needs.';
    const notMade = (): void => reject(new CofferdamError('The seal could not be made, so nothing was started.', hint));
    ended.then(notMade, notMade);
  });
  tell(wrapper, { kind: 'start', line, env, doors: network?.doors ?? [] });
  return { started, ended };
}

/** Resolves once the program runs inside the seal. If it rejects, nothing was started. */
export async function startSealed(plan: SealPlan, start: SealedStart): Promise<SealedProgram> {
  const { boundary } = plan.place;
  const scratch = mkdtempSync(join(tmpdir(), 'cofferdam-seal-'));
  const undo: (() => unknown)[] = [() => rmSync(scratch, { recursive: true, force: true })];
  const takeDown = async (): Promise<void> => {
    for (const step of undo.reverse()) {
      try {
        await step();
      } catch (error) {
        plan.say(messageOf(error));
      }
    }
  };
  try {
    const refusals = openRefusals(join(scratch, 'refusals'), plan.say);
    undo.push(refusals.close);
    const view = viewOf(plan, start.line, start.env, scratch, filesOnlyInside(scratch, boundary !== undefined));
    const network = boundary && (await openNetwork(plan, boundary, refusals.add));
    if (network) undo.push(network.close);

    const inside = [realPath(process.execPath), realPath(distPath('seal-inside.js'))];
    const options = [...namespaceArguments(boundary !== undefined), ...mountArguments(view.rules)];
    const line = [plan.bubblewrap, ...options, '--chdir', realPath(plan.cwd), '--', ...inside];
    const wrapper = spawn('/bin/sh', ['-c', IGNORING_SIGNALS, 'sh', ...line], {
      env: {},
      stdio: ['inherit', start.pipesOutput ? 'pipe' : 'inherit', 'inherit', 'ipc'],
    });
    const endSession = (path: string): void => {
      tell(wrapper, { kind: 'end' });
      undo.unshift(() => plan.say(`${path} was made anew and the seal no longer hid it, so the session was ended.`));
    };
    undo.push(watchFragile(view.fragile, endSession));
    const { started, ended } = converse(wrapper, network, { ...start, env: sealedEnvironment(plan, start.env) });
    // Node drops what nobody is reading when a child ends, and a quick program may end before we return.
    const stdout = wrapper.stdout?.pipe(new PassThrough()) ?? null;
    stdout?.on('close', () => wrapper.stdout?.destroy());
    const pid = await started;
    return { pid, stdout, ended: ended.finally(takeDown), kill: (signal) => signalProgram(pid, signal) };
  } catch (error) {
    await takeDown();
    throw error;
  }
}

function signalProgram(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has ended.
  }
}
