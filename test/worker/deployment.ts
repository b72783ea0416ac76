// The built worker, serving the stand-in control plane, for the length of one test.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Anthropic from '@anthropic-ai/sdk';
import { onTestFinished, vi } from 'vitest';
import { whyNoSandbox } from '../../src/worker/sandbox/prepare.js';
import { startTestControlPlane } from '../support/control-plane/server.js';
import { needs, scratchForTest } from '../support/host.js';
import { CLI, start } from '../support/scratch.js';

const refusal = await whyNoSandbox('private');

export const until = <T>(condition: () => T) => vi.waitUntil(condition, { timeout: 90_000, interval: 20 });

/** The ids of the processes on this machine whose command line holds `text`. */
export function processesWith(text: string): string[] {
  return readdirSync('/proc').filter((pid) => /^\d+$/.test(pid) && procFile(pid, 'cmdline').includes(text));
}

export function descendantsOf(pid): string[] {
  const children = procFile(pid, `task/${pid}/children`).split(' ').filter(Boolean);
  return children.flatMap((child) => [child, ...descendantsOf(child)]);
}

export const isRunning = (pid) => /^State:\s+[^ZX\s]/m.test(procFile(pid, 'status'));

export function procFile(pid, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'latin1').replaceAll('\0', ' ');
  } catch {
    return '';
  }
}

/** A command that no other process on the machine has, and that ends by itself. */
export const uniqueSleep = () => `sleep 120.${process.pid}${process.hrtime.bigint()}`;

export function needsSandbox(context): void {
  needs(context, refusal === undefined, `a host that can sandbox (${refusal})`);
}

export async function deploy(context, planeOptions = {}) {
  needsSandbox(context);
  const scratch = scratchForTest('the hôme');
  const plane = await startTestControlPlane(planeOptions);
  onTestFinished(() => plane.close().catch(() => {}));
  const { sessions } = new Anthropic({ baseURL: plane.url, apiKey: plane.apiKey }).beta;
  const kept = join(scratch.env.COFFERDAM_HOME, 'worker', 'v1', plane.environmentId);

  function startWorker(args: string[] = [], { env = {}, command = [process.execPath, CLI] } = {}) {
    const { child, finished } = start(scratch, [...command, 'worker', '--environment', plane.environmentId, ...args], {
      env: { ANTHROPIC_BASE_URL: plane.url, ANTHROPIC_ENVIRONMENT_KEY: plane.environmentKey, ...env },
    });
    let text = '';
    child.stderr.on('data', (chunk) => {
      text += chunk;
    });
    onTestFinished(async () => {
      const started = descendantsOf(child.pid);
      child.kill('SIGKILL');
      await finished;
      await until(() => !started.some(isRunning));
    });
    const lines = () => text.match(/^.*\n/gm)?.map((line) => JSON.parse(line)) ?? [];
    /** Waits for a log line with these fields. */
    const logged = (event: string, fields = {}) =>
      until(() => lines().find((line) => Object.entries({ event, ...fields }).every(([k, v]) => line[k] === v)));
    return { child, finished, lines, logged };
  }

  async function open(more = {}) {
    const { id } = await sessions.create({ agent: plane.agentId, environment_id: plane.environmentId, ...more });
    const { events, resource } = plane.sessions.get(id);
    /** Runs one turn, and gives what the agent said. */
    async function send(text: string): Promise<string> {
      const from = events.length;
      await sessions.events.send(id, { events: [{ type: 'user.message', content: [{ type: 'text', text }] }] });
      const said = await until(() => events.slice(from).find(({ type }) => type === 'agent.message'));
      return said.content[0].text;
    }
    return {
      id,
      events,
      resource,
      folder: join(kept, 'sessions', id),
      /** Waits for a file that the session makes in its workdir. */
      made: (name: string) => until(() => existsSync(join(kept, 'sessions', id, 'workspace', name))),
      send,
      bash: (script: string) => send(`\`\`\`bash\n${script}\n\`\`\``),
      items: () => plane.queue.items.filter((item) => item.data.id === id),
      delete: () => sessions.delete(id),
      archive: () => sessions.archive(id),
    };
  }

  return { scratch, plane, kept, startWorker, open };
}
