import type { BetaManagedAgentsAgent } from '@anthropic-ai/sdk/resources/beta/agents/agents';
import type { MessageCreateParams } from '@anthropic-ai/sdk/resources/messages';
import type { ModelTurn, NewEvent, StopReason, ToolResult } from '../../../src/demo/control-plane/model.js';
import type { Fault, StreamFaults } from './faults.js';
import type { AutoOutcome } from './permissions.js';
import type { ScriptedSession } from './session.js';
import type { Vaults } from './vault-routes.js';

/** Runs a built-in tool for a session of a cloud environment. */
export type CloudSandbox = (
  sessionId: string,
  name: string,
  input: Record<string, unknown>,
  session: ScriptedSession,
) => Promise<ToolResult>;

export interface ScriptedTurn extends ModelTurn {
  sessionId: string;
  /** Adds any event to the session, or to a subagent's thread alone. Returns its id. */
  emit(event: NewEvent, threadId?: string): string;
}

export interface ControlPlaneOptions {
  /**
   * The default, `literalModel`, runs the block that it is given and otherwise repeats the user.
   * A turn that returns no reason ends with `end_turn`.
   */
  model?: (turn: ScriptedTurn) => Promise<StopReason | undefined>;
  /** Makes the environment a cloud one. Without it the environment is self-hosted and needs a worker. */
  cloud?: CloudSandbox;
  /** The agent's tools. The default is the whole built-in toolset, always allowed. */
  tools?: BetaManagedAgentsAgent['tools'];
  /** Serves as Bedrock does. The tools run in `cloud`. */
  bedrock?: boolean;
  /** Decides each call under the `auto` policy. The default asks, which is the harder case for a client. */
  auto?: (name: string, input: Record<string, unknown>) => AutoOutcome;
  /** The agent's MCP servers, by name. Each fails to authenticate unless a vault of the session has its URL. */
  mcpServers?: Record<string, string>;
  vaults?: Vaults;
  /** Makes the agent a coordinator, with one subagent that has these tools. */
  subagentTools?: BetaManagedAgentsAgent['tools'];
  /** The agent's skills: name, then path, then content. */
  skills?: Record<string, Record<string, string>>;
  /** Memory stores that a session may attach: id, then path (such as `/notes.md`), then content. */
  memoryStores?: Record<string, Record<string, string>>;
  /** Answers `/v1/messages`: with text, or with the input of a call to the request's first tool. */
  judge?: (request: MessageCreateParams) => string | Record<string, unknown>;
  /** With `false`, work items carry no secret of their own. */
  workSecrets?: boolean;
  /** Repeats each `user.tool_result` as an `agent.tool_result`, which the service may or may not do. */
  mirrorResults?: boolean;
  /** What each turn costs, in cents. */
  turnCents?: number;
  /** The most items in one page of any list. */
  pageSize?: number;
  faults?: Fault[];
  stream?: StreamFaults;
}
