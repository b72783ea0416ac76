import { type ChildProcess, spawn } from 'node:child_process';
import { statSync } from 'node:fs';
import type { Duplex } from 'node:stream';
import { Channel, type SessionProcess } from '../session-process.js';
import type { SandboxSettings } from '../settings.js';
import { etcFiles, folderArgs, namespaceArgs, SANDBOX_ENV } from './layout.js';
import { clearMountPoints } from './mounts.js';
import { type Helper, Outbound } from './outbound.js';
import { KEPT } from './paths.js';
import { relayAddress, relayTo } from './relay.js';
import { NODE, PROGRAM, type SystemView } from './system.js';

/** What was found out about the host once, for every sandbox. */
export interface Blueprint {
  settings: SandboxSettings;
  bubblewrap: string;
  /** Options that only newer releases of bubblewrap have. */
  hardening: string[];
  seccomp: Buffer;
  system: SystemView;
  helper: Helper | undefined;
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
].join('; ');

/** Starts the session's program in a new sandbox, and resolves when it is ready for its job. */
export async function launchSandbox(blueprint: Blueprint, sessionFolder?: string): Promise<SessionProcess> {
  const { settings, helper } = blueprint;
  if (sessionFolder) clearMountPoints(sessionFolder, settings.mounts);
  const roots = settings.mounts.filter(({ source }) => statSync(source).isDirectory()).map(({ target }) => target);
  const files = etcFiles(settings);
  const contents = Object.values(files);
  // Detached, so that Ctrl-C in a terminal reaches only the supervisor, which drains.
  const child = spawn(blueprint.bubblewrap, commandLine(blueprint, Object.keys(files), sessionFolder), {
    stdio: ['pipe', 'pipe', 'pipe', 'ipc', 'pipe', 'pipe', 'pipe', ...contents.map(() => 'pipe' as const)],
    env: { ...SANDBOX_ENV, ...blueprint.system.env },
    detached: true,
  });
  const channel = new Channel(child);
  const unlessEnded = <T>(step: Promise<T>): Promise<T> => Promise.race([step, channel.ready.then(() => step)]);

  let init: number | undefined;
  let outbound: Outbound | undefined;
  const kill = (): void => killSandbox(child, init);
  const relay = channel.ready.then((server) => server && relayTo(settings.baseUrl, server));
  const gone = channel.exited.then(async () => {
    (await relay.catch(() => undefined))?.();
    for (const stream of child.stdio ?? []) stream?.destroy();
    await outbound?.close();
  });
  relay.catch(() => {});

  const timer = setTimeout(kill, START_LIMIT_MS);
  try {
    pipe(child, FD.seccomp).end(blueprint.seccomp);
    init = Number((await unlessEnded(readUntil(pipe(child, FD.info), /"child-pid": (\d+)\D/)))[1]);
    // bubblewrap cannot finish setting up before it has read the files.
    if (helper) outbound = new Outbound(init);
    for (const [index, text] of contents.entries()) pipe(child, FD.firstFile + index).end(text);
    await unlessEnded(readUntil(pipe(child, FD.setUp), /\n/));
    await Promise.all([helper && outbound?.start(helper), relay]);
  } catch (error) {
    kill();
    await gone;
    throw error;
  } finally {
    clearTimeout(timer);
  }
  const view = { workdir: KEPT.workspace, roots: [KEPT.outputs, KEPT.tmp, ...roots] };
  return { view, send: channel.send, onReport: channel.onReport, kill, gone };
}

function commandLine({ settings, hardening, system }: Blueprint, files: string[], sessionFolder?: string): string[] {
  return [
    ...namespaceArgs(settings),
    ...hardening,
    ...['--info-fd', String(FD.info), '--seccomp', String(FD.seccomp)],
    ...system.args,
    ...files.flatMap((path, index) => ['--file', String(FD.firstFile + index), path]),
    ...folderArgs(settings, sessionFolder),
    ...['--as-pid-1', '--', '/bin/bash', '--norc', '-c', INIT, 'init', NODE, PROGRAM],
    ...(settings.network === 'host' ? [] : relayAddress(settings.baseUrl)),
  ];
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

function killSandbox(bubblewrap: ChildProcess, init: number | undefined): void {
  if (bubblewrap.exitCode !== null || bubblewrap.signalCode !== null) return;
  if (init === undefined) return void bubblewrap.kill('SIGKILL');
  try {
    process.kill(init, 'SIGKILL');
  } catch {
    // It has just ended by itself.
  }
}
