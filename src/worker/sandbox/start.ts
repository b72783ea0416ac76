import { type ChildProcess, spawn } from 'node:child_process';
import { statSync } from 'node:fs';
import type { Server, Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { type LimitPlan, ulimitCommands } from '../limits/host.js';
import { LimitWatch } from '../limits/watch.js';
import { SessionPipes, type SessionProcess } from '../session-process.js';
import type { SandboxSettings } from '../settings.js';
import { etcFiles, folderArgs, namespaceArgs, SANDBOX_ENV } from './layout.js';
import { clearMountPoints } from './mounts.js';
import { type NetworkHelper, OutboundNetwork } from './outbound.js';
import { KEPT_FOLDERS } from './paths.js';
import { handTo, relayAddress, relayTo } from './relay.js';
import { NODE, PROGRAM, type SystemView } from './system-view.js';

/** What was found out about the host once, for every sandbox. */
export interface SandboxRecipe {
  settings: SandboxSettings;
  bubblewrap: string;
  /** Options that only newer releases of bubblewrap have. */
  hardening: string[];
  seccomp: Buffer;
  system: SystemView;
  helper: NetworkHelper | undefined;
  plan?: LimitPlan | undefined;
}

const FD = { ipc: 3, info: 4, setUp: 5, seccomp: 6, firstFile: 7 };
const START_LIMIT_MS = 60_000;

/**
 * Process 1 of a sandbox, which reaps orphans while the program runs. When it ends the kernel kills all else in the
 * sandbox, and only then does bubblewrap exit.
 */
const INIT = [
  // Short of memory, the kernel is to pick a session's process before the supervisor.
  'echo 1000 >/proc/self/oom_score_adj',
  `echo >&${FD.setUp}`,
  // A descriptor that the supervisor inherited would be open in every sandbox, on something of the host's.
  `for fd in /proc/self/fd/*; do fd=\${fd##*/}; ((fd > ${FD.ipc})) && exec {fd}>&-; done`,
  '"$@"',
  'exit $?',
];

/** Starts the session's program in a new sandbox, and resolves when it is ready for its job. */
export async function startSandbox(
  recipe: SandboxRecipe,
  sessionFolder?: string,
  proxy?: (socket: Socket) => void,
): Promise<SessionProcess> {
  const { settings, helper, plan } = recipe;
  if (sessionFolder) clearMountPoints(sessionFolder, settings.mounts);
  const roots = settings.mounts.filter(({ source }) => statSync(source).isDirectory()).map(({ target }) => target);
  const watch = plan && new LimitWatch(plan, recipe.bubblewrap, sessionFolder);
  const files = etcFiles(settings);
  const contents = Object.values(files);
  const command = [...commandLine(recipe, Object.keys(files), sessionFolder), ...listenAddress(settings, !!proxy)];
  // Detached, so that Ctrl-C in a terminal reaches only the supervisor, which drains.
  const child = spawn(recipe.bubblewrap, command, {
    stdio: ['pipe', 'pipe', 'pipe', 'ipc', 'pipe', 'pipe', 'pipe', ...contents.map(() => 'pipe' as const)],
    env: { ...SANDBOX_ENV, ...recipe.system.env },
    detached: true,
  });
  const pipes = new SessionPipes(child);
  // A sandbox that dies as it starts never finishes a step, and `ready` then rejects with what it said.
  const unlessEnded = <T>(step: Promise<T>): Promise<T> => Promise.race([step, pipes.ready.then(() => step)]);

  let init: number | undefined;
  let outbound: OutboundNetwork | undefined;
  const kill = (): void => killSandbox(child, init);
  const serve = (server: Server): (() => void) => (proxy ? handTo(proxy, server) : relayTo(settings.baseUrl, server));
  const relay = pipes.ready.then((server) => server && serve(server));
  const gone = pipes.exited.then(async () => {
    const closeRelay = await relay.catch(() => undefined);
    closeRelay?.();
    for (const stream of child.stdio ?? []) stream?.destroy();
    await Promise.all([outbound?.close(), watch?.close()]);
  });
  relay.catch(() => {});

  const timer = setTimeout(kill, START_LIMIT_MS);
  try {
    pipe(child, FD.seccomp).end(recipe.seccomp);
    const [, initPid] = await unlessEnded(readUntil(pipe(child, FD.info), /"child-pid": (\d+)\D/));
    init = Number(initPid);
    // bubblewrap cannot finish setting up before it has read the files.
    watch?.enclose(init);
    if (helper) outbound = new OutboundNetwork(init);
    for (const [index, text] of contents.entries()) pipe(child, FD.firstFile + index).end(text);
    await unlessEnded(readUntil(pipe(child, FD.setUp), /\n/));
    await Promise.all([helper && outbound?.start(helper), relay, watch?.countKeptFiles()]);
  } catch (error) {
    kill();
    await gone;
    throw error;
  } finally {
    clearTimeout(timer);
  }
  const view = {
    workdir: KEPT_FOLDERS.workspace,
    roots: [KEPT_FOLDERS.outputs, KEPT_FOLDERS.tmp, ...roots],
    journal: `${KEPT_FOLDERS.journal}/calls`,
  };
  return { view, send: pipes.send, onReport: pipes.onReport, limits: watch, kill, gone };
}

function commandLine(
  { settings, hardening, system, plan }: SandboxRecipe,
  files: string[],
  sessionFolder?: string,
): string[] {
  const init = [...(plan ? ulimitCommands(plan, sessionFolder) : []), ...INIT].join('; ');
  return [
    ...namespaceArgs(settings),
    ...hardening,
    ...['--info-fd', String(FD.info), '--seccomp', String(FD.seccomp)],
    ...system.args,
    ...files.flatMap((path, index) => ['--file', String(FD.firstFile + index), path]),
    ...folderArgs(settings, sessionFolder),
    ...['--as-pid-1', '--', '/bin/bash', '--norc', '-c', init, 'init', NODE, PROGRAM],
  ];
}

/** On the host's network the control plane needs no relay, and its port may be taken. */
function listenAddress({ network, baseUrl }: SandboxSettings, isProxied: boolean): string[] {
  if (network !== 'host') return relayAddress(baseUrl);
  return isProxied ? ['127.0.0.1', '0'] : [];
}

function pipe(child: ChildProcess, descriptor: number): Duplex {
  return child.stdio.at(descriptor) as Duplex;
}

function readUntil(stream: Duplex, pattern: RegExp): Promise<RegExpExecArray> {
  let text = '';
  return new Promise((resolve) => {
    stream.setEncoding('utf8').on('data', (more: string) => {
      text += more;
      const match = pattern.exec(text);
      if (match) resolve(match);
    });
  });
}

/** Kills process 1 where it is known: bubblewrap's exit then proves that nothing in the sandbox still runs. */
function killSandbox(bubblewrap: ChildProcess, init: number | undefined): void {
  if (bubblewrap.exitCode !== null || bubblewrap.signalCode !== null) return;
  if (init === undefined) {
    bubblewrap.kill('SIGKILL');
    return;
  }
  try {
    process.kill(init, 'SIGKILL');
  } catch {
    // It has just ended by itself.
  }
}
