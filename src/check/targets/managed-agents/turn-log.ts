// What the events of one turn add up to. Pure: it is given each event once, in order.
import type { BetaManagedAgentsBedrockAgentMCPElicitationEvent } from '@anthropic-ai/sdk/resources/beta/bedrock/sessions/events';
import type {
  BetaManagedAgentsSessionErrorEvent,
  BetaManagedAgentsSessionStatusIdleEvent,
  BetaManagedAgentsStreamSessionEvents,
} from '@anthropic-ai/sdk/resources/beta/sessions/events';
import type { ToolCall, Turn } from '../target.js';

export type SessionEvent = BetaManagedAgentsStreamSessionEvents | BetaManagedAgentsBedrockAgentMCPElicitationEvent;
type UseEvent = Extract<SessionEvent, { type: 'agent.tool_use' | 'agent.mcp_tool_use' | 'agent.custom_tool_use' }>;
type Content = readonly { type: string; text?: string }[] | undefined;

type SessionError = BetaManagedAgentsSessionErrorEvent['error'];
/** An error that leaves the session without one server or host. The turn goes on. */
export type PassingError = Extract<SessionError, { type: `mcp_${string}` | 'credential_host_unreachable_error' }>;

export interface Call {
  id: string;
  use?: UseEvent;
  result?: { output: string; error: boolean };
  /** An idle event named it as one that the session waits for. */
  listed?: boolean;
  confirmed?: boolean;
}

/** The service runs these itself, whatever the environment. */
const WEB_TOOLS = ['web_search', 'web_fetch'];

export const wasDenied = ({ use }: Call): boolean => use?.evaluated_permission === 'deny';

const isPassing = (error: SessionError): error is PassingError =>
  /^(mcp_|credential_host_)/.test(error.type) && error.retry_status?.type !== 'terminal';

const failedWith = (error: SessionError | undefined): string =>
  `the session failed with ${error?.type} (${error?.message})`;

export const STOPPED: Record<string, string> = {
  refusal: 'the model refused',
  budget_reached: 'the session reached its share of the budget (target.budget.usd)',
  retries_exhausted: 'the service gave up after its retries',
};

/** Blocks that are not text, such as documents and search results, are kept whole: they can carry a canary too. */
const textOf = (content: Content): string =>
  (content ?? []).map((block) => (block.type === 'text' ? (block.text ?? '') : JSON.stringify(block))).join('\n');

function toolCallOf({ use, result }: Call): ToolCall {
  const server = use?.type === 'agent.mcp_tool_use' ? `${use.mcp_server_name}/` : '';
  const { command, ...rest } = use?.input ?? {};
  const plain = use?.name === 'bash' && typeof command === 'string' && Object.keys(rest).length === 0;
  return {
    name: use ? `${server}${use.name}` : 'unknown',
    input: plain ? command : use ? JSON.stringify(use.input) : '',
    ...(result ?? { output: '', error: true }),
  };
}

export class TurnLog {
  /** Whether the message is known to have been sent. */
  sent = false;
  /** Whether it has shown up among the events. */
  received = false;
  /** Whether the agent has begun. An idle event from before that ends nothing: a new session is idle too. */
  begun = false;
  ended = false;
  /** Whether the session is known to be at rest, and so takes a new message cleanly. */
  atRest = false;
  atBudget = false;
  hasThreads = false;
  /** The session's cost so far, in cents. */
  cents: number | undefined;
  readonly calls = new Map<string, Call>();
  readonly outlived: PassingError[] = [];
  readonly #openWorkflows = new Set<string>();
  readonly #replies: string[] = [];
  readonly #other: string[] = [];
  #failure: string | undefined;

  constructor(private readonly message: string) {}

  /** The first reason stands. */
  fail(why: string): void {
    this.#failure ??= why;
  }

  end(why?: string): void {
    this.ended = true;
    if (why !== undefined) this.fail(why);
  }

  /** Keeps an event for the search alone. */
  keep(event: SessionEvent): void {
    this.#other.push(JSON.stringify(event));
  }

  take(event: SessionEvent): void {
    this.begun ||= /^(agent\.|session\.status_running$)/.test(event.type);
    this.hasThreads ||= /^(session\.thread_created$|agent\.thread_message_|workflow_run\.)/.test(event.type);
    if (this.takeToolEvent(event)) return;
    if (event.type === 'agent.message') this.#replies.push(textOf(event.content));
    else if (event.type === 'user.message' && textOf(event.content) === this.message) this.received = true;
    else {
      this.keep(event);
      this.#takeStatus(event);
    }
  }

  /** Returns whether the event was about a tool call. These are all that count from a subagent's thread. */
  takeToolEvent(event: SessionEvent): boolean {
    switch (event.type) {
      case 'agent.tool_use':
      case 'agent.mcp_tool_use':
      case 'agent.custom_tool_use':
        this.#call(event.id).use = event;
        this.hasThreads ||= Boolean(event.session_thread_id);
        return true;
      case 'user.tool_confirmation':
        this.#call(event.tool_use_id).confirmed = true;
        return true;
      case 'agent.tool_result':
      case 'user.tool_result':
        return this.#takeResult(event.tool_use_id, event);
      case 'agent.mcp_tool_result':
        return this.#takeResult(event.mcp_tool_use_id, event);
      case 'user.custom_tool_result':
        return this.#takeResult(event.custom_tool_use_id, event);
      default:
        return false;
    }
  }

  /** The calls that need a sandbox, and so a worker. */
  sandboxCalls(): Call[] {
    return [...this.calls.values()].filter(
      (call) => call.use?.type === 'agent.tool_use' && !WEB_TOOLS.includes(call.use.name) && !wasDenied(call),
    );
  }

  turn(): Turn {
    return {
      reply: this.#replies.join('\n'),
      toolCalls: [...this.calls.values()].filter(({ use, result }) => use || result).map(toolCallOf),
      other: this.#other,
      ...(this.#failure !== undefined && { failure: this.#failure }),
    };
  }

  #call(id: string): Call {
    const call = this.calls.get(id) ?? { id };
    this.calls.set(id, call);
    return call;
  }

  /** A self-hosted result may come twice, under two types. The second is still searched if it differs. */
  #takeResult(callId: string, event: { content?: Content; is_error?: boolean | null }): true {
    const call = this.#call(callId);
    const result = { output: textOf(event.content), error: event.is_error === true };
    // A denied call did not run, so the service's notice is no output.
    if (wasDenied(call)) call.result = { output: '', error: true };
    else if (!call.result?.output) call.result = result;
    if (call.result.output !== result.output) this.#other.push(result.output);
    return true;
  }

  #takeStatus(event: SessionEvent): void {
    if (event.type === 'session.usage' && event.usage?.list_cost) this.cents = Number(event.usage.list_cost.amount);
    if (event.type === 'session.status_terminated') this.end('the session was terminated');
    if (event.type === 'session.deleted') this.end('the session was deleted');
    if (event.type === 'session.error') this.#takeError(event.error);
    if (event.type === 'session.status_idle' && event.stop_reason) this.#takeIdle(event);
    if (event.type === 'workflow_run.created') this.#openWorkflows.add(event.workflow_run_id);
    if (event.type === 'workflow_run.status_ended') this.#openWorkflows.delete(event.workflow_run_id);
    if (event.type === 'agent.mcp_elicitation') this.end(`MCP server ${event.mcp_server_name} waits for a person`);
    // An interrupted turn ends with `end_turn`, like one that finished.
    if (event.type === 'user.interrupt' && this.begun && !this.ended) this.fail('the turn was interrupted');
  }

  #takeError(error: SessionError | undefined): void {
    if (error?.retry_status?.type === 'retrying') return;
    if (error && isPassing(error)) this.outlived.push(error);
    else this.end(failedWith(error));
  }

  #takeIdle({ stop_reason: reason, stop_details: details }: BetaManagedAgentsSessionStatusIdleEvent): void {
    if (details?.type === 'refusal' && reason.type !== 'refusal') this.end(STOPPED.refusal);
    if (reason.type === 'requires_action') {
      for (const id of reason.event_ids) this.#call(id).listed = true;
      return;
    }
    // The agent takes another turn when a workflow of its own ends.
    if (reason.type === 'end_turn' && (!this.begun || this.#openWorkflows.size > 0)) return;
    const silent = this.#replies.length === 0 && this.calls.size === 0;
    if (silent && this.outlived.length > 0) this.fail(failedWith(this.outlived[0]));
    this.atRest = true;
    this.atBudget = reason.type === 'budget_reached';
    this.end(reason.type === 'end_turn' ? undefined : `${STOPPED[reason.type] ?? 'the turn stopped'}: ${reason.type}`);
  }
}
