import type {
  BetaManagedAgentsEventParams,
  BetaManagedAgentsSessionEvent,
} from '@anthropic-ai/sdk/resources/beta/sessions/events';
import type { BetaManagedAgentsSession } from '@anthropic-ai/sdk/resources/beta/sessions/sessions';
import {
  literalModel,
  type ModelTurn,
  type NewEvent,
  type StopReason,
  type ToolResult,
} from '../../../src/demo/control-plane/model.js';
import { StandInSession } from '../../../src/demo/control-plane/session.js';
import { newId, now, refuse } from '../../../src/demo/control-plane/wire.js';
import type { ControlPlaneOptions } from './options.js';
import { permissionFor } from './permissions.js';

/** Adds to the demo's session: any model, threads, a budget, permissions, MCP servers, custom tools and a cloud sandbox. */
export class ScriptedSession extends StandInSession {
  /** The events that stay on subagents' threads. */
  readonly threads = new Map<string, BetaManagedAgentsSessionEvent[]>();

  constructor(
    resource: BetaManagedAgentsSession,
    private readonly options: ControlPlaneOptions,
  ) {
    super(resource);
  }

  get #spentCents(): number {
    return Number(this.resource.usage.list_cost?.amount ?? 0);
  }

  override receive(params: BetaManagedAgentsEventParams): BetaManagedAgentsSessionEvent {
    const idle = this.events.findLast((event) => event.type === 'session.status_idle');
    const reason = this.resource.status === 'idle' ? idle?.stop_reason.type : undefined;
    if (params.type === 'user.message' && (reason === 'budget_reached' || reason === 'requires_action')) {
      refuse(400, `Only events that settle a call are accepted at ${reason}.`);
    }
    return super.receive(params);
  }

  protected override async runTurn(message: string): Promise<void> {
    const { budget, status } = this.resource;
    const overBudget = this.#spentCents >= Number(budget?.max_list_cost.amount ?? Infinity);
    if (overBudget && status !== 'terminated') this.idle({ type: 'budget_reached' });
    else await super.runTurn(message);
  }

  protected override runModel(turn: ModelTurn): Promise<StopReason | undefined> {
    this.#connectToMcpServers();
    const model = this.options.model ?? literalModel;
    return model({
      ...turn,
      sessionId: this.resource.id,
      emit: (event, threadId) => (threadId === undefined ? this.emit(event) : this.#emitOnThread(event, threadId)).id,
    });
  }

  protected override async useTool(
    name: string,
    input: Record<string, unknown>,
    signal: AbortSignal,
  ): Promise<ToolResult> {
    const { tools } = this.resource.agent;
    if (tools.some((tool) => tool.type === 'custom' && tool.name === name)) {
      const { id } = this.emit({ type: 'agent.custom_tool_use', name, input });
      return this.resultFromClient(id, 'user.custom_tool_result', signal);
    }
    const permission = permissionFor(tools, name, () => this.options.auto?.(name, input) ?? 'ask');
    const { id } = this.emit({ type: 'agent.tool_use', name, input, ...permission });
    const allowed =
      permission.evaluated_permission === 'ask'
        ? await this.#approved(id, permission.evaluation?.type === 'always_ask', signal)
        : permission.evaluated_permission === 'allow';
    if (!allowed) return this.#report(id, { text: `Permission to use ${name} has been denied.`, error: true });
    if (this.options.cloud) return this.#report(id, await this.options.cloud(this.resource.id, name, input, this));
    const result = await this.resultFromClient(id, 'user.tool_result', signal);
    return this.options.mirrorResults ? this.#report(id, result) : result;
  }

  protected override endTurn(reason: StopReason): void {
    const amount = String(this.#spentCents + (this.options.turnCents ?? 0));
    this.resource.usage.list_cost = { amount, currency: 'USD' };
    super.endTurn(reason);
  }

  /** It is tried again at the start of each turn, and a failure does not stop the turn. */
  #connectToMcpServers(): void {
    const known = this.resource.vault_ids.flatMap((id) => this.options.vaults?.[id] ?? []).map((url) => new URL(url));
    const bare = ({ href }: URL): string => href.replace(/\/$/, '');
    for (const { name, url } of this.resource.agent.mcp_servers) {
      if (known.some((each) => bare(each) === bare(new URL(url)))) continue;
      const failure = { mcp_server_name: name, message: 'Unauthorized', retry_status: { type: 'exhausted' } } as const;
      this.emit({ type: 'session.error', error: { type: 'mcp_authentication_failed_error', ...failure } });
    }
  }

  /** Under `auto` no idle event announces the wait, as with async tools, so a client cannot come to depend on one. */
  async #approved(callId: string, announced: boolean, signal: AbortSignal): Promise<boolean> {
    const answered = this.answerTo(callId, 'user.tool_confirmation', signal);
    if (announced) this.idle({ type: 'requires_action', event_ids: [callId] });
    const answer = await answered;
    if (announced) this.emit({ type: 'session.status_running' });
    return answer.type === 'user.tool_confirmation' && answer.result === 'allow';
  }

  #emitOnThread(fields: NewEvent, threadId: string): BetaManagedAgentsSessionEvent {
    const event = { ...fields, id: newId('sevt'), processed_at: now() };
    this.threads.set(threadId, [...(this.threads.get(threadId) ?? []), event]);
    return event;
  }

  #report(tool_use_id: string, result: ToolResult): ToolResult {
    const content = [{ type: 'text' as const, text: result.text }];
    this.emit({ type: 'agent.tool_result', tool_use_id, content, ...(result.error && { is_error: true }) });
    return result;
  }
}
