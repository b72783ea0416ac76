// Run as `node command.cjs EVENT CLIENT_PID`. It always answers in JSON with status 0, so the shell line around it can
// take any other status for a crash, and block.
import { CofferdamError } from '../../base/errors.js';
import { openNodeState } from '../../state/node-files.js';
import { asWarning, failure, LOCKED_CONTEXT, log, openSession, type Ruling } from '../guard.js';
import { EVENTS, type HookEvent, handle } from './events.js';
import { readHookInput } from './input.js';

/** Well inside the time limit in hooks.json, at which 2.1.81 would let the request through. */
const DEADLINE_MS = 20_000;

function answerFor(event: HookEvent, { block, notice }: Ruling): object {
  if (!block || event === 'Stop') return notice ? { systemMessage: notice } : {};
  if (event === 'SessionStart') {
    const message = [asWarning(block), notice].filter(Boolean).join('\n');
    return { systemMessage: message, hookSpecificOutput: { hookEventName: event, additionalContext: LOCKED_CONTEXT } };
  }
  if (event !== 'PreToolUse') return { decision: 'block', reason: block };
  return { hookSpecificOutput: { hookEventName: event, permissionDecision: 'deny', permissionDecisionReason: block } };
}

async function decideOn(event: HookEvent, parent: string | undefined): Promise<Ruling> {
  const { env } = process;
  const input = await readHookInput(process.stdin);
  const state = openNodeState(env);
  // Current clients name themselves to their hooks. One started from another's shell inherits a name that is not its own.
  const isCurrent =
    env.CLAUDE_PID !== undefined && (parent === undefined || parent === '1' || parent === env.CLAUDE_PID);
  try {
    const session = await openSession({
      state,
      env,
      dialect: isCurrent ? 'current' : 'early',
      conversation: { sessionId: input.sessionId, transcript: input.transcript || undefined },
      cwd: input.cwd,
      project: env.CLAUDE_PROJECT_DIR ?? input.cwd,
    });
    const ruling = await handle(event, session, input, parent ?? String(process.ppid));
    await log(state, ruling.entry);
    return ruling;
  } catch (error) {
    await log(state, { event: 'block', session: input.sessionId, cause: 'undecided' });
    throw error;
  }
}

async function main(): Promise<void> {
  const event = EVENTS.find((name) => name === process.argv[2]);
  if (!event) throw new Error(`Cofferdam has no hook for "${process.argv[2]}".`);
  const deadline = new Promise<never>((_, reject) => {
    const late = new CofferdamError(
      `It had no answer after ${DEADLINE_MS / 1000} s.`,
      'Check that the disk responds, and try again.',
    );
    setTimeout(() => reject(late), DEADLINE_MS);
  });
  const ruling = await Promise.race([decideOn(event, process.argv[3]), deadline]).catch(
    (error): Ruling => ({ block: failure(error) }),
  );
  // Stop never blocks: to the client that would mean "keep going", and so another request.
  const answer = answerFor(event, ruling);
  process.stdout.write(Object.keys(answer).length > 0 ? `${JSON.stringify(answer)}\n` : '', () => process.exit(0));
}

void main();
