import { EventEmitter, once } from 'node:events';
import type {
  BetaManagedAgentsEventParams,
  BetaManagedAgentsSessionEvent,
  BetaManagedAgentsSessionStatusIdleEvent,
} from '@anthropic-ai/sdk/resources/beta/sessions/events';
import type { BetaManagedAgentsSession } from '@anthropic-ai/sdk/resources/beta/sessions/sessions';
import { messageOf } from '../../base/errors.js';
import { permissionFor } from './agent.js';
import { literalModel, type NewEvent, type StopReason, type ToolResult } from './model.js';
import type { ControlPlaneOptions } from './options.js';
import { newId, now, refuse } from './wire.js';

type SessionEvent = BetaManagedAgentsSessionEvent;

const textOf = (content: readonly { type: string; text?: string }[] = []): string =>
  content.map((block) => block.text ?? '').join('\n');

/** One session: its event log, and the loop that gives each user message to the model. */
export class StandInSession {
  readonly events: SessionEvent[] = [];
  /** The events that stay on subagents' threads. */
  readonly threads = new Map<string, SessionEvent[]>();
  /** Emits `event` for each new event, and `end` when the session is gone. */
  readonly feed = new EventEmitter().setMaxListeners(0);
  /** What the model knows: the user messages of this session. */
  readonly messages: string[] = [];
  deleted = false;
  #turns: Promise<void> = Promise.resolve();
  #turn: AbortController | undefined;
  /** The call that waits for a client, and the type of event that it waits for. */
  readonly #awaited = new Map<string, SessionEvent['type']>();

  constructor(
    readonly resource: BetaManagedAgentsSession,
    private readonly options: ControlPlaneOptions,
  ) {}

  get inTurn(): boolean {
    return this.#turn !== undefined && !this.#ended();
  }

  /** Takes an event from a client. */
  receive(params: BetaManagedAgentsEventParams): SessionEvent {
    if (this.resource.status === 'terminated') refuse(400, 'The session has ended.');
    if (params.type === 'user.define_outcome') refuse(400, 'The stand-in has no outcomes.');
    if ('tool_use_id' in params || 'custom_tool_use_id' in params) {
      const callId = 'tool_use_id' in params ? params.tool_use_id : params.custom_tool_use_id;
      if (this.#awaited.get(callId) !== params.type) refuse(400, `${callId} does not wait for a ${params.type}.`);
      this.#awaited.delete(callId);
      const event = this.emit(params);
      this.feed.emit(callId, params);
      return event;
    }
    const event = this.emit(params);
    if (params.type === 'user.interrupt') this.#turn?.abort();
    if (params.type === 'user.message') this.#turns = this.#turns.then(() => this.#runTurn(textOf(params.content)));
    return event;
  }

  emit(fields: NewEvent, threadId?: string): SessionEvent {
    const event: SessionEvent = { ...fields, id: newId('sevt'), processed_at: now() };
    if (threadId !== undefined) {
      this.threads.set(threadId, [...(this.threads.get(threadId) ?? []), event]);
      return event;
    }
    if (event.type === 'session.status_running') this.resource.status = 'running';
    if (event.type === 'session.status_idle') this.resource.status = 'idle';
    if (event.type === 'session.status_terminated') this.resource.status = 'terminated';
    this.events.push(event);
    this.feed.emit('event', event);
    return event;
  }

  end(how: 'deleted' | 'archived'): void {
    this.emit({ type: how === 'deleted' ? 'session.deleted' : 'session.status_terminated' });
    this.resource.status = 'terminated';
    if (how === 'deleted') this.deleted = true;
    else this.resource.archived_at = now();
    this.#turn?.abort();
    this.feed.emit('end');
  }

  #ended(): boolean {
    return this.resource.status === 'terminated';
  }

  async #runTurn(message: string): Promise<void> {
    if (this.#ended()) return;
    const spent = Number(this.resource.usage.list_cost?.amount ?? 0);
    if (spent >= Number(this.resource.budget?.max_list_cost.amount ?? Infinity))
      return this.#idle({ type: 'budget_reached' });
    this.#turn = new AbortController();
    const { signal } = this.#turn;
    this.messages.push(message);
    this.emit({ type: 'session.status_running' });
    let reason: StopReason | undefined;
    try {
      const model = (this.options.model ?? literalModel)({
        sessionId: this.resource.id,
        message,
        messages: this.messages,
        use: (name, input) => this.#use(name, input, signal),
        say: (text) => void (signal.aborted || this.emit({ type: 'agent.message', content: [{ type: 'text', text }] })),
        emit: (event, threadId) => this.emit(event, threadId).id,
      });
      reason = await Promise.race([model, once(signal, 'abort').then(() => undefined)]);
    } catch (error) {
      if (!signal.aborted) {
        reason = 'retries_exhausted';
        const retry_status = { type: 'exhausted' } as const;
        this.emit({ type: 'session.error', error: { type: 'unknown_error', message: messageOf(error), retry_status } });
      }
    }
    this.#awaited.clear();
    this.#turn = undefined;
    if (this.#ended()) return;
    this.resource.usage.list_cost = { amount: String(spent + (this.options.turnCents ?? 0)), currency: 'USD' };
    this.emit({ type: 'session.usage', usage: { list_cost: this.resource.usage.list_cost } });
    this.#idle({ type: reason ?? 'end_turn' });
  }

  #idle(stop_reason: BetaManagedAgentsSessionStatusIdleEvent['stop_reason']): void {
    this.emit({ type: 'session.status_idle', stop_reason, stop_details: null });
  }

  async #use(name: string, input: Record<string, unknown>, signal: AbortSignal): Promise<ToolResult> {
    signal.throwIfAborted();
    const { tools } = this.resource.agent;
    if (tools.some((tool) => tool.type === 'custom' && tool.name === name)) {
      const { id } = this.emit({ type: 'agent.custom_tool_use', name, input });
      return this.#resultFromClient(id, 'user.custom_tool_result', signal);
    }
    const permission = permissionFor(tools, name);
    const { id } = this.emit({ type: 'agent.tool_use', name, input, evaluated_permission: permission });
    // No idle event announces a confirmation: the SDK says that it may never come.
    const answer = permission === 'ask' ? await this.#answerTo(id, 'user.tool_confirmation', signal) : undefined;
    if (permission === 'deny' || (answer?.type === 'user.tool_confirmation' && answer.result === 'deny')) {
      return this.#report(id, { text: 'Permission to use the tool was denied.', error: true });
    }
    if (this.options.cloud) return this.#report(id, await this.options.cloud(this.resource.id, name, input));
    const result = await this.#resultFromClient(id, 'user.tool_result', signal);
    return this.options.mirrorResults ? this.#report(id, result) : result;
  }

  #report(tool_use_id: string, result: ToolResult): ToolResult {
    const content = [{ type: 'text' as const, text: result.text }];
    this.emit({ type: 'agent.tool_result', tool_use_id, content, ...(result.error && { is_error: true }) });
    return result;
  }

  async #answerTo(
    callId: string,
    type: SessionEvent['type'],
    signal: AbortSignal,
  ): Promise<BetaManagedAgentsEventParams> {
    this.#awaited.set(callId, type);
    const [answer] = await once(this.feed, callId, { signal });
    return answer;
  }

  async #resultFromClient(callId: string, type: SessionEvent['type'], signal: AbortSignal): Promise<ToolResult> {
    const answered = this.#answerTo(callId, type, signal);
    this.#idle({ type: 'requires_action', event_ids: [callId] });
    const answer = await answered;
    this.emit({ type: 'session.status_running' });
    return {
      text: 'content' in answer ? textOf(answer.content) : '',
      error: 'is_error' in answer && !!answer.is_error,
    };
  }
}
