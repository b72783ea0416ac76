// The first program inside a seal. It opens the ports that lead out, hands them to the launcher, and starts the real
// program. It decides nothing: the program could take it over, and would gain no more than it has.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type Server, type Socket } from 'node:net';
import { codeOf, messageOf } from '../../../base/errors.js';
import { authorityOf, type Endpoint } from '../../policy/hosts.js';
import { connectTo, joinStreams } from '../network/tunnel.js';
import { listeningPorts } from './listening.js';
import type { ToInside, ToLauncher } from './messages.js';
import { endOthers } from './others.js';

const LOOK_EVERY_MS = 250;
/** The terminal or the launcher gives these to the program itself, and we end when it does. */
const LEFT_TO_PROGRAM = ['SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGHUP', 'SIGUSR1', 'SIGUSR2'] as const;

const launcherGone = once(process, 'disconnect');

/** Node holds a message back until the launcher has taken the last listener, so wait for this before an exit. */
function tell(message: ToLauncher, listener?: Server): Promise<unknown> {
  return Promise.race([launcherGone, new Promise((sent) => process.send?.(message, listener, {}, sent))]);
}

async function fail(message: string, hint: string): Promise<never> {
  await tell({ kind: 'failed', message, hint });
  process.exit(1);
}

async function handOver(door: Endpoint, index: number): Promise<void> {
  const listener = createServer().listen(door);
  await once(listener, 'listening').catch((error: unknown) =>
    fail(
      `The seal could not open ${authorityOf(door)} (${codeOf(error) ?? messageOf(error)}).`,
      'Give the base URL and the "hosts" on this machine ports from 1024 to 61079.',
    ),
  );
  await tell({ kind: 'door', index }, listener);
  listener.close();
}

function reportServers(doors: readonly Endpoint[]): void {
  let reported = '';
  setInterval(() => {
    const ports = [...listeningPorts().keys()].filter((port) => !doors.some((door) => door.port === port)).sort();
    if (String(ports) !== reported) void tell({ kind: 'listening', ports });
    reported = String(ports);
  }, LOOK_EVERY_MS);
}

let isEnding = false;

function end(): void {
  isEnding = true;
  endOthers();
}

async function start({ line: [program = '', ...args], env, doors }: ToInside & { kind: 'start' }): Promise<void> {
  for (const [index, door] of doors.entries()) await handOver(door, index);
  if (!process.connected || isEnding) process.exit(1);
  for (const signal of LEFT_TO_PROGRAM) process.on(signal, () => {});
  process.on('SIGCHLD', () => tell({ kind: 'changed' }));
  const child = spawn(program, args, { env, stdio: 'inherit' });
  const told = child.pid && tell({ kind: 'started', pid: child.pid });
  child.on('error', (error) =>
    fail(
      `Could not start ${program} (${codeOf(error) ?? error.message}).`,
      'Check the program, and that it does not lie in a folder that the seal hides.',
    ),
  );
  child.on('exit', async (status, signal) => {
    // What it leaves running would have no network, and a later session might find such a daemon and use it.
    if (doors.length > 0) endOthers();
    await told;
    if (signal) await tell({ kind: 'killed', signal });
    process.exit(status ?? 1);
  });
  // With the launcher go the network and the watch over hidden folders.
  process.on('disconnect', endOthers);
  if (doors.length > 0) reportServers(doors);
}

function letIn(port: number, visitor: Socket): void {
  visitor.allowHalfOpen = true;
  visitor.on('error', () => visitor.destroy());
  connectTo({ host: listeningPorts().get(port) ?? '127.0.0.1', port }).then(
    (server) => joinStreams(visitor.setNoDelay(), server),
    () => visitor.destroy(),
  );
}

process.on('message', (message: ToInside, visitor) => {
  if (message.kind === 'start') void start(message);
  else if (message.kind === 'end') end();
  else if (visitor) letIn(message.port, visitor as Socket);
});
