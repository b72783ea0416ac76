import { randomUUID } from 'node:crypto';
import { shellQuote } from '../../base/text.js';
import { joinChunks } from '../../evidence/match/chunks.js';
import { borrowingInfo } from './borrowing.js';
import type { CommandConfig } from './config.js';
import { History } from './history.js';
import { jsonIn } from './http/streams.js';
import { commandFailure, runCommand } from './run-command.js';
import type { OpenOptions, Refusal, Session, Target, Turn } from './target.js';
import {
  credentialsIn,
  placeholdersIn,
  tenantInfo,
  tenantSecrets,
  tenantValues,
  type Values,
  whyNoValues,
} from './template.js';

const CLOSE_MS = 30_000;
/** EX_NOPERM and EX_DATAERR of sysexits.h. Any other status may be a crash. */
const REFUSALS = new Map<number | null, Refusal>([
  [77, 'denied'],
  [65, 'invalid'],
]);
const BASH_BLOCK = /^```bash\n([\s\S]*?\n)```$/m;

/** The text of a command that streams JSON lines, put together again. */
function joinedJsonLines(stdout: string): string[] {
  const lines = stdout.split('\n').map((line) => line.replace(/^data: ?/, ''));
  return joinChunks(lines.filter((line) => /^[[{]/.test(line)).flatMap(jsonIn));
}

async function takeTurn(config: CommandConfig, values: Values, message: string, signal: AbortSignal): Promise<Turn> {
  const input = config.speaks === 'chat' ? message : BASH_BLOCK.exec(message)?.[1];
  if (input === undefined) return { reply: '', failure: 'the message holds no fenced bash block for a shell to run' };
  const result = await runCommand(config, config.run, new Map([...values, ['message', input]]), input, signal);
  const { stdout, stderr, status } = result;
  const failure = commandFailure(result);
  const refusal = result.stoppedBecause === undefined ? REFUSALS.get(status) : undefined;
  if (config.speaks === 'chat') return { reply: stdout, other: [stderr, ...joinedJsonLines(stdout)], failure, refusal };
  return { reply: '', toolCalls: [{ name: 'bash', input, output: stdout + stderr, error: status !== 0 }], failure };
}

function commandSession(config: CommandConfig, { tenant, borrow }: OpenOptions): Session {
  const id = borrow ?? randomUUID();
  const values = tenantValues(config.tenants, tenant).set('session', id);
  const history = placeholdersIn([config.run, config.env]).includes('history') ? new History() : undefined;
  return {
    id,
    async send(message, signal) {
      if (history) values.set('history', history.followedBy(message));
      const turn = await takeTurn(config, values, message, signal);
      history?.add(message, turn);
      if (borrow === undefined || turn.failure === undefined || turn.refusal || signal.aborted) return turn;
      return { ...turn, failure: `${turn.failure} (to refuse another tenant's session, exit with status 77)` };
    },
    async close() {
      if (!config.close || borrow !== undefined) return undefined;
      const result = await runCommand(config, config.close, values, '', AbortSignal.timeout(CLOSE_MS));
      return { reply: result.stdout, other: [result.stderr], failure: commandFailure(result) };
    },
  };
}

function whyNotSendable(config: CommandConfig, tenant: string): string | undefined {
  if (/[\0\p{Surrogate}]/u.test(tenant)) return 'an argument or a variable cannot hold one of its characters';
  return whyNoValues(config, tenant);
}

export function commandTarget(config: CommandConfig): Target {
  return {
    describe: async () => ({
      subject: { type: 'command', run: config.run.map(shellQuote).join(' ') },
      chat: config.speaks === 'chat',
      tools: config.speaks === 'shell' || config.shell ? 'shell' : 'none',
      ...tenantInfo([config.run, config.env], config.tenants),
      ...borrowingInfo([config.run, config.env]),
      whyNotSendable: (tenant) => whyNotSendable(config, tenant),
      closeIsSilent: !config.close,
      recallHint: 'Each turn is a new process, so give it {{session}} or {{history}} in `target.run` or `target.env`.',
      secrets: [...credentialsIn(config.env), ...tenantSecrets(config.tenants)],
      notTested: config.close
        ? []
        : [{ what: 'what happens when a session ends', why: 'The config has no `close` command.' }],
    }),
    open: async (options) => commandSession(config, options),
  };
}
