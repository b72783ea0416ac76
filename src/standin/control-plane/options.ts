import type { BetaManagedAgentsAgent } from '@anthropic-ai/sdk/resources/beta/agents/agents';
import type { MessageCreateParams } from '@anthropic-ai/sdk/resources/messages';
import type { Fault, StreamFaults } from './faults.js';
import type { Model, ToolResult } from './model.js';

/** Runs a built-in tool for a session of a cloud environment. */
export type CloudSandbox = (sessionId: string, name: string, input: Record<string, unknown>) => Promise<ToolResult>;

export interface ControlPlaneOptions {
  /** The default, `literalModel`, runs the block that it is given and otherwise repeats the user. */
  model?: Model;
  /** Makes the environment a cloud one. Without it the environment is self-hosted and needs a worker. */
  cloud?: CloudSandbox;
  /** The agent's tools. The default is the whole built-in toolset, always allowed. */
  tools?: BetaManagedAgentsAgent['tools'];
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
  leaseSeconds?: number;
  /** Repeats each `user.tool_result` as an `agent.tool_result`, which the service may or may not do. */
  mirrorResults?: boolean;
  /** What each turn costs, in cents. */
  turnCents?: number;
  pageSize?: number;
  faults?: Fault[];
  stream?: StreamFaults;
  /** The default is a free port on 127.0.0.1. */
  listen?: { hostname?: string; port?: number };
}
