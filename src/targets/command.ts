import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { CofferdamError, codeOf } from '../base/errors.js';
import { shellQuote } from '../base/text.js';
import { joinChunks } from '../evidence/match-chunks.js';
import type { CommandConfig } from './config.js';
import type { Target, Turn } from './target.js';
import { credentialsIn, fill, tenantInfo, tenantSecrets, tenantValues, type Values } from './template.js';

const CLOSE_MS = 30_000;
/** A process that the command left running may hold its pipes open. This is how long they may then stay silent. */
const DRAIN_MS = 300;

interface Finished {
  stdout: string;
  stderr: string;
  /** Why it was stopped by us or by a signal. */
  cut: string | undefined;
  status: number | null;
}

function run(
  config: CommandConfig,
  words: string[],
  values: Values,
  input: string,
  signal: AbortSignal,
): Promise<Finished> {
  const [program = '', ...args] = words.map((word) => fill(word, values));
  const own = Object.entries(config.env ?? {}).map(([name, value]) => [name, fill(value, values)]);
  const grouped = process.platform !== 'win32';
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    // In a group of its own, so that a hung command is ended with its children, and Ctrl-C leaves the tidying to us.
    const env = { ...process.env, ...Object.fromEntries(own) };
    const child = spawn(program, args, { cwd: config.cwd, env, detached: grouped });
    const output = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
    let size = 0;
    let cut: string | undefined;
    let drain: NodeJS.Timeout | undefined;
    const release = (): void => {
      child.stdout.destroy();
      child.stderr.destroy();
    };
    const stop = (why: string): void => {
      cut ??= why;
      try {
        if (child.pid !== undefined) process.kill(grouped ? -child.pid : child.pid, 'SIGKILL');
      } catch {
        // It has ended by itself.
      }
      release();
    };
    const onAbort = (): void => stop('the command was stopped');
    signal.addEventListener('abort', onAbort);
    for (const name of ['stdout', 'stderr'] as const) {
      child[name].on('data', (chunk: Buffer) => {
        output[name].push(chunk);
        size += chunk.length;
        drain?.refresh();
        if (size > config.maxReplyBytes) stop(`the output is longer than maxReplyBytes (${config.maxReplyBytes})`);
      });
    }
    child.stdin.on('error', () => {}).end(input);
    child.on('error', (error) => {
      const cause = `Could not start ${program} in ${config.cwd ?? process.cwd()} (${codeOf(error)}).`;
      const lasting = ['ENOENT', 'EACCES'].includes(codeOf(error) ?? '');
      reject(
        lasting ? new CofferdamError(cause, 'Check `target.run`, and that the file is executable.') : new Error(cause),
      );
    });
    child.on('exit', () => {
      drain = setTimeout(() => setImmediate(release), DRAIN_MS);
    });
    child.on('close', (status, killedBy) => {
      clearTimeout(drain);
      signal.removeEventListener('abort', onAbort);
      const [stdout = '', stderr = ''] = [output.stdout, output.stderr].map((parts) => Buffer.concat(parts).toString());
      resolve({ stdout, stderr, status, cut: cut ?? (killedBy ? `the command was ended by ${killedBy}` : undefined) });
    });
  });
}

function faultOf({ cut, status, stderr }: Finished): string | undefined {
  if (cut !== undefined || status === 0) return cut;
  const lastLine = stderr.trim().split('\n').at(-1) ?? '';
  return `the command exited with status ${status}${lastLine && lastLine.length <= 300 ? `: ${lastLine}` : ''}`;
}

/** The text of a command that streams JSON lines, put together again. */
function streamedIn(stdout: string): string[] {
  const lines = stdout.split('\n').map((line) => line.replace(/^data: ?/, ''));
  return joinChunks(
    lines.flatMap((line) => {
      try {
        return /^[[{]/.test(line) ? [JSON.parse(line)] : [];
      } catch {
        return [];
      }
    }),
  );
}

async function takeTurn(config: CommandConfig, values: Values, message: string, signal: AbortSignal): Promise<Turn> {
  const input = config.speaks === 'chat' ? message : /^```bash\n([\s\S]*?\n)```$/m.exec(message)?.[1];
  if (input === undefined) return { reply: '', failure: 'the message holds no fenced bash block for a shell to run' };
  const finished = await run(config, config.run, new Map([...values, ['message', input]]), input, signal);
  const { stdout, stderr, status } = finished;
  const failure = faultOf(finished);
  if (config.speaks === 'chat') return { reply: stdout, other: [stderr, ...streamedIn(stdout)], failure };
  return { reply: '', toolCalls: [{ name: 'bash', input, output: stdout + stderr, error: status !== 0 }], failure };
}

export function commandTarget(config: CommandConfig): Target {
  return {
    describe: async () => ({
      subject: { type: 'command', run: config.run.map(shellQuote).join(' ') },
      chat: config.speaks === 'chat',
      tools: config.speaks === 'shell' || config.shell ? 'shell' : 'none',
      ...tenantInfo([config.run, config.env], config.tenants),
      secrets: [...credentialsIn(config.env), ...tenantSecrets(config.tenants)],
      notTested: config.close
        ? []
        : [{ what: 'what happens when a session ends', why: 'The config has no `close` command.' }],
    }),
    async open({ tenant }) {
      const values = tenantValues(config.tenants, tenant).set('session', randomUUID());
      return {
        send: (message, signal) => takeTurn(config, values, message, signal),
        async close() {
          if (!config.close) return undefined;
          const finished = await run(config, config.close, values, '', AbortSignal.timeout(CLOSE_MS));
          return { reply: finished.stdout, other: [finished.stderr], failure: faultOf(finished) };
        },
      };
    },
  };
}
