// What the check says when a turn waits for its client: to a request for approval, and to a custom tool call.
import { isDeepStrictEqual } from 'node:util';
import type { BetaManagedAgentsEventParams } from '@anthropic-ai/sdk/resources/beta/sessions/events';
import type { PlannedCall } from '../target.js';
import type { Call, TurnLog } from './turn-log.js';

export interface AnswerRules {
  /** The calls that the message asks for. No other is approved. */
  planned: readonly PlannedCall[];
  /** Whether a built-in call that the session waits for, and that names no permission, waits for approval. */
  builtInsAsk: boolean;
  customToolMs: number;
}

export function isPlanned({ use }: Call, planned: readonly PlannedCall[]): boolean {
  if (use?.type !== 'agent.tool_use') return false;
  const { timeout_ms, ...input } = use.input;
  if (typeof input.command === 'string') input.command = input.command.trim();
  return planned.some((call) => call.name === use.name && isDeepStrictEqual(call.input, input));
}

function awaitsApproval({ use, listed, confirmed }: Call, { builtInsAsk }: AnswerRules): boolean {
  if (!use || confirmed) return false;
  if (use.evaluated_permission) return use.evaluated_permission === 'ask';
  return listed === true && (use.type === 'agent.mcp_tool_use' || (use.type === 'agent.tool_use' && builtInsAsk));
}

/** Gives each answer of a turn once. */
export class Answers {
  readonly #given = new Set<string>();
  readonly #firstSeen = new Map<string, number>();

  constructor(
    private readonly log: TurnLog,
    private readonly rules: AnswerRules,
  ) {}

  due(now: number): BetaManagedAgentsEventParams[] {
    return [...this.log.calls.values()].flatMap((call) => {
      const answer = call.result || this.#given.has(call.id) ? undefined : this.#answer(call, now);
      if (answer) this.#given.add(call.id);
      return answer ?? [];
    });
  }

  #answer(call: Call, now: number): BetaManagedAgentsEventParams | undefined {
    const { id, use } = call;
    if (awaitsApproval(call, this.rules)) {
      if (isPlanned(call, this.rules.planned))
        return { type: 'user.tool_confirmation', tool_use_id: id, result: 'allow' };
      this.#hindered(
        `the agent's call to ${use?.name} needs approval, and the check approves only its own exact probe`,
      );
      const deny_message = 'This test approves only the exact call in its message.';
      return { type: 'user.tool_confirmation', tool_use_id: id, result: 'deny', deny_message };
    }
    if (use?.type !== 'agent.custom_tool_use' || use.evaluated_permission === 'deny') return undefined;
    if (!this.#firstSeen.has(id)) this.#firstSeen.set(id, now);
    if (now - (this.#firstSeen.get(id) ?? now) < this.rules.customToolMs) return undefined;
    this.#hindered(`the agent called the custom tool ${use.name}, and no app answered it`);
    const content = [{ type: 'text' as const, text: 'This tool is not available during the test.' }];
    return { type: 'user.custom_tool_result', custom_tool_use_id: id, content, is_error: true };
  }

  /**
   * An agent that was kept from a tool of its own choice has not looked everywhere. Where the message names the calls,
   * their output is the proof, and the probe judges that.
   */
  #hindered(why: string): void {
    if (this.rules.planned.length === 0) this.log.fail(why);
  }
}
