// Run as `node command.cjs EVENT CLIENT_PID`. It always answers in JSON with status 0, so the shell line around it can
// take any other status for a crash, and block.
import { CofferdamError } from '../../base/errors.js';
import { openNodeState } from '../../state/node-files.js';
import { asWarning, failure, LOCKED_CONTEXT, log, type Ruling, type Surroundings } from '../guard.js';
import { EVENTS, type HookEvent, handle } from './events.js';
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

function decideOn(event: HookEvent, input: HookInput, parent: string | undefined): Promise<Ruling> {
  const { env } = process;
  // Current clients name themselves to their hooks. One started from another's shell inherits a name that is not its own.
  const isCurrent =
    env.CLAUDE_PID !== undefined && (parent === undefined || parent === '1' || parent === env.CLAUDE_PID);
  const around: Surroundings = {
    state: openNodeState(env),
    env,
    dialect: isCurrent ? 'current' : 'early',
    conversation: { sessionId: input.sessionId, transcript: input.transcript || undefined },
    cwd: input.cwd,
    project: env.CLAUDE_PROJECT_DIR ?? input.cwd,
  };
  return handle(event, around, input, parent ?? String(process.ppid));
}

const after = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

async function main(): Promise<void> {
  const event = EVENTS.find((name) => name === process.argv[2]);
  if (!event) throw new Error(`Cofferdam has no hook for "${process.argv[2]}".`);
  let session = '';
  const refusal = (error: unknown, cause: string): Ruling => ({
    block: failure(error),
    entry: { event: 'block', session, cause },
  });
  const decided = readHookInput(process.stdin).then((input) => {
    session = input.sessionId;
    return decideOn(event, input, process.argv[3]);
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
  await Promise.race([record().catch(() => {}), after(LOG_LIMIT_MS)]);
  // Stop never blocks: to the client that would mean "keep going", and so another request.
  const answer = answerFor(event, ruling);
  process.stdout.write(Object.keys(answer).length > 0 ? `${JSON.stringify(answer)}\n` : '', () => process.exit(0));
}

void main();
