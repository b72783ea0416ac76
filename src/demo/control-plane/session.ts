import { EventEmitter, once } from 'node:events';
import type {
  BetaManagedAgentsEventParams,
  BetaManagedAgentsSessionEvent,
  BetaManagedAgentsSessionStatusIdleEvent,
} from '@anthropic-ai/sdk/resources/beta/sessions/events';
import type { BetaManagedAgentsSession } from '@anthropic-ai/sdk/resources/beta/sessions/sessions';
import { messageOf } from '../../base/errors.js';
import { literalModel, type ModelTurn, type NewEvent, type StopReason, type ToolResult } from './model.js';
import { newId, now, refuse } from './wire.js';

type SessionEvent = BetaManagedAgentsSessionEvent;

const textOf = (content: readonly { type: string; text?: string }[] = []): string =>
  content.map((block) => block.text ?? '').join('\n');

/**
 * One session: its event log, and the loop that gives each user message to the model. The model is the literal one,
 * and every tool call goes to a worker. A subclass can change either through the protected methods.
 */
export class StandInSession {
  readonly events: SessionEvent[] = [];
  /** Emits `event` for each new event, and `end` when the session is gone. */
  readonly feed = new EventEmitter().setMaxListeners(0);
  /** What the model knows: the user messages of this session. */
  readonly messages: string[] = [];
  deleted = false;
  #turns: Promise<void> = Promise.resolve();
  #turn: AbortController | undefined;
  /** The call that waits for a client, and the type of event that it waits for. */
  readonly #awaited = new Map<string, SessionEvent['type']>();

  constructor(readonly resource: BetaManagedAgentsSession) {}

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
    if (params.type === 'user.message') this.#turns = this.#turns.then(() => this.runTurn(textOf(params.content)));
    return event;
  }

  emit(fields: NewEvent): SessionEvent {
    const event: SessionEvent = { ...fields, id: newId('sevt'), processed_at: now() };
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

  protected async runTurn(message: string): Promise<void> {
    if (this.#ended()) return;
    this.#turn = new AbortController();
    const { signal } = this.#turn;
    this.messages.push(message);
    this.emit({ type: 'session.status_running' });
    let reason: StopReason | undefined;
    try {
      const model = this.runModel({
        message,
        messages: this.messages,
        use: async (name, input) => {
          signal.throwIfAborted();
          return this.useTool(name, input, signal);
        },
        say: (text) => {
          if (!signal.aborted) this.emit({ type: 'agent.message', content: [{ type: 'text', text }] });
        },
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
    if (!this.#ended()) this.endTurn(reason ?? 'end_turn');
  }

  protected runModel(turn: ModelTurn): Promise<StopReason | undefined> {
    return literalModel(turn);
  }

  protected useTool(name: string, input: Record<string, unknown>, signal: AbortSignal): Promise<ToolResult> {
    const { id } = this.emit({ type: 'agent.tool_use', name, input, evaluated_permission: 'allow' });
    return this.resultFromClient(id, 'user.tool_result', signal);
  }

  protected endTurn(reason: StopReason): void {
    this.resource.usage.list_cost ??= { amount: '0', currency: 'USD' };
    this.emit({ type: 'session.usage', usage: { list_cost: this.resource.usage.list_cost } });
    this.idle({ type: reason });
  }

  protected idle(stop_reason: BetaManagedAgentsSessionStatusIdleEvent['stop_reason']): void {
    this.emit({ type: 'session.status_idle', stop_reason, stop_details: null });
  }

  protected async answerTo(
    callId: string,
    type: SessionEvent['type'],
    signal: AbortSignal,
  ): Promise<BetaManagedAgentsEventParams> {
    this.#awaited.set(callId, type);
    const [answer] = await once(this.feed, callId, { signal });
    return answer;
  }

  protected async resultFromClient(
    callId: string,
    type: SessionEvent['type'],
    signal: AbortSignal,
  ): Promise<ToolResult> {
    const answered = this.answerTo(callId, type, signal);
    this.idle({ type: 'requires_action', event_ids: [callId] });
    const answer = await answered;
    this.emit({ type: 'session.status_running' });
    return {
      text: 'content' in answer ? textOf(answer.content) : '',
      error: 'is_error' in answer && !!answer.is_error,
    };
  }
}
