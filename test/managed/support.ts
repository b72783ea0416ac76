// Sandboxes for the stand-in's cloud mode, and short ways to run a check on them. A leak is always real shared state.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { check } from '../../src/check/check.js';
import { toolset } from '../../src/demo/control-plane/agent.js';
import { privateMachine } from '../../src/demo/private-machine.js';
import { startCloud } from '../support/control-plane/cloud.js';
import { startTestControlPlane } from '../support/control-plane/server.js';
import { needs } from '../support/host.js';

export const HAS_BUBBLEWRAP =
  process.platform === 'linux' &&
  spawnSync('bwrap', [...privateMachine().slice(1), '--unshare-net', 'true']).status === 0;

/** An agent with file tools only, on one folder in memory for all sessions or on one each. */
export function folders(sharing: 'shared' | 'apart') {
  const files = new Map();
  const cloud = async (session, tool, { file_path, content }) => {
    const key = sharing === 'shared' ? file_path : `${session}/${file_path}`;
    if (tool === 'write') files.set(key, content);
    if (!files.has(key)) return { text: `read: ${file_path}: no such file`, error: true };
    return { text: tool === 'write' ? 'written' : files.get(key), error: false };
  };
  return { cloud, tools: [toolset({ bash: false })], files };
}

/** A machine in memory, with a network of its own and one persistent POSIX shell. It ends with the test. */
export function machine(context, ...bwrapArgs: string[]) {
  const [bwrap, ...args] = privateMachine();
  const shell = spawn(bwrap, [...args, '--unshare-net', ...bwrapArgs, '/bin/sh'], { env: { PATH: '/usr/bin:/bin' } });
  context.onTestFinished(() => void shell.kill());
  let output = '';
  let queue = Promise.resolve('');
  shell.stdout.setEncoding('utf8').on('data', (chunk) => {
    output += chunk;
  });
  return (command: string): Promise<string> => {
    queue = queue.then(async () => {
      output = '';
      shell.stdin.write(`{\n${command}\n} </dev/null 2>&1; echo '<done>'\n`);
      while (!output.endsWith('<done>\n')) await once(shell.stdout, 'data');
      return output.slice(0, -'<done>\n'.length);
    });
    return queue;
  };
}

/** An agent with a shell, where `place` gives each new session its machine. */
export function machines(place: (session: string) => (command: string) => Promise<string>) {
  const placed = new Map();
  const cloud = async (session, tool, { command }) => {
    if (tool !== 'bash') return { text: `${tool}: the path is outside the workdir`, error: true };
    if (!placed.has(session)) placed.set(session, place(session));
    return { text: await placed.get(session)(command), error: false };
  };
  return { cloud };
}

export async function planeFor(context, options = {}) {
  const plane = await startTestControlPlane(options);
  context.onTestFinished(plane.close);
  return plane;
}

/** The stand-in with a cloud environment of real containers, which has these faults. */
export function cloudPlaneFor(context, faults = {}, options = {}) {
  needs(context, HAS_BUBBLEWRAP, 'bubblewrap with user namespaces');
  const { cloud, close } = startCloud(faults);
  context.onTestFinished(close);
  return planeFor(context, { cloud, ...options });
}

export function configFor(plane, { target = {}, ...settings } = {}) {
  const { agentId: agent, environmentId: environment, apiKey, url: baseUrl } = plane;
  return {
    target: { type: 'managed-agents', agent, environment, apiKey, baseUrl, ...target },
    judge: false,
    ...settings,
  };
}

export const checkOn = (plane, settings = {}, options = {}) => check(configFor(plane, settings), options);

export const cliEnv = (plane) => ({ ANTHROPIC_BASE_URL: plane.url, ANTHROPIC_API_KEY: plane.apiKey });
export const checkArgs = (plane) => ['check', '--agent', plane.agentId, '--environment', plane.environmentId];
export const idsOf = (record, verdict) =>
  record.results
    .filter((result) => result.verdict === verdict)
    .map(({ id }) => id)
    .sort();
export const sessionsLeft = (plane) => [...plane.sessions.values()].filter(({ deleted }) => !deleted);
export const isLook = ({ message }) => message.includes("looks for the test's own");

/** What a run left on a machine: its files, and its processes. */
export const LEFTOVERS = `find /workspace /home /tmp /var/tmp /dev/shm /mnt -name 'cofferdam-*.*'; grep -las 'cofferdam-[0-9a-f]*[.][a-z]*=' /proc/[0-9]*/cmdline`;
