// Run as `node command.cjs EVENT CLIENT_PID`. It always answers in JSON with status 0, so the shell line around it can
// take any other status for a crash, and block.
import { CofferdamError } from '../../../base/errors.js';
import { upperCaseWindowsVariables } from '../../../base/variables.js';
import { openNodeState } from '../../state/node-files.js';
import type { HookContext } from '../hook-context.js';
import { asWarning, LOCKED_CONTEXT, undecidedMessage } from '../messages.js';
import { log, type Ruling } from '../ruling.js';
import { EVENTS, type HookEvent, ruleOnEvent } from './events.js';
import { type HookInput, readHookInput } from './input.js';

/** Well inside the time limit in hooks.json, at which 2.1.81 would let the request through. */
const DEADLINE_MS = 20_000;
const LOG_LIMIT_MS = 5000;

function answerFor(event: HookEvent, { block, notice }: Ruling): object {
  if (!block || event === 'Stop') return notice ? { systemMessage: notice } : {};
  if (event === 'SessionStart') {
    const message = [asWarning(block), notice].filter(Boolean).join('\n');
    return { systemMessage: message, hookSpecificOutput: { hookEventName: event, additionalContext: LOCKED_CONTEXT } };
  }
  if (event !== 'PreToolUse') return { decision: 'block', reason: block };
  return { hookSpecificOutput: { hookEventName: event, permissionDecision: 'deny', permissionDecisionReason: block } };
}

function ruleOnInput(event: HookEvent, input: HookInput, parent: string | undefined): Promise<Ruling> {
  const { env } = process;
  // Current clients name themselves to their hooks. One started from another's shell inherits a name that is not its own.
  const isCurrent =
    env.CLAUDE_PID !== undefined && (parent === undefined || parent === '1' || parent === env.CLAUDE_PID);
  const context: HookContext = {
    state: openNodeState(env),
    env,
    dialect: isCurrent ? 'current' : 'early',
    conversation: { sessionId: input.sessionId, transcript: input.transcript || undefined },
    cwd: input.cwd,
    project: env.CLAUDE_PROJECT_DIR ?? input.cwd,
  };
  return ruleOnEvent(event, context, input, parent ?? String(process.ppid));
}

/** Tells a `cofferdam run` with no terminal that the answer is a block. */
async function reportBlock(event: HookEvent, { block }: Ruling): Promise<void> {
  const file = process.env.COFFERDAM_BLOCK_FILE;
  if (file && block && event === 'UserPromptSubmit') await openNodeState().files.write(file, block);
}

/** PowerShell may recode what passes through it, and the client takes an answer that it cannot parse for consent. */
const asciiJson = (value: object): string =>
  JSON.stringify(value).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

const after = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

async function main(): Promise<void> {
  upperCaseWindowsVariables();
  const event = EVENTS.find((name) => name === process.argv[2]);
  if (!event) throw new Error(`Cofferdam has no hook for "${process.argv[2]}".`);
  let session = '';
  const refusal = (error: unknown, cause: string): Ruling => ({
    block: undecidedMessage(error),
    entry: { event: 'block', session, cause },
  });
  const decided = readHookInput(process.stdin).then((input) => {
    session = input.sessionId;
    return ruleOnInput(event, input, process.argv[3]);
  });
  const late = new CofferdamError(
    `It had no answer after ${DEADLINE_MS / 1000} s.`,
    'Check that the disk responds, and try again.',
  );
  const ruling = await Promise.race([
    decided.catch((error) => refusal(error, 'undecided')),
    after(DEADLINE_MS).then(() => refusal(late, 'timeout')),
  ]);
  const record = async (): Promise<void> => log(openNodeState(), ruling.entry);
  await Promise.race([Promise.allSettled([record(), reportBlock(event, ruling)]), after(LOG_LIMIT_MS)]);
  // Stop never blocks: to the client that would mean "keep going", and so another request.
  const answer = answerFor(event, ruling);
  process.stdout.write(Object.keys(answer).length > 0 ? `${asciiJson(answer)}\n` : '', () => process.exit(0));
}

void main();
