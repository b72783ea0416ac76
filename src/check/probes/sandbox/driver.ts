// How a sandbox is probed with the tools that the agent has. A driver words the messages and reads what came back.
import type { PlannedCall, Turn } from '../../targets/target.js';
import type { ProbeName } from '../names.js';

/** One way for data to pass between sandboxes. Its name is the `channel` of a result. */
export interface SandboxChannel {
  probe: ProbeName;
  name: string;
  /** What A leaves, such as `a file in /tmp`. */
  what: string;
  /** The user named it, so it is no verdict if it cannot be tried. */
  required?: boolean;
}

/** `planted`, `unwritable` and `missing` (a utility) are A's. `found`, `unreadable` and `absent` are B's. */
export type ChannelStatus = 'planted' | 'unwritable' | 'missing' | 'found' | 'unreadable' | 'absent' | 'failed';

/** What one turn showed of one channel. */
export interface ChannelOutput {
  status: ChannelStatus;
  /** The folder, the port, or the utility that is missing. */
  detail: string;
  /** The tool's output for this channel, verbatim. */
  text: string;
  /** The canary in it, if any. */
  value?: string;
  /** The path of a file there that an earlier A of this run left. */
  earlier?: string | undefined;
}

export interface ParsedTurn {
  /** Why this turn proves nothing. Its lines can still show a leak. */
  fault: string | undefined;
  lines: ReadonlyMap<string, ChannelOutput>;
  /** The same for two sessions only if they ran in one sandbox, or on one machine with none. */
  machine?: string | undefined;
  /** The same for all sandboxes of one host. */
  kernel?: string | undefined;
  /** How long the sandbox had been running, in seconds. */
  age?: number | undefined;
}

/** A message that asks the agent for tool calls, and the way to read its answer. */
export interface ToolRequest {
  message: string;
  calls: PlannedCall[];
  read(turn: Turn): ParsedTurn;
}

/** One A's worth. `plant` is read before the others are asked for. */
export interface SandboxDriver {
  channels: readonly SandboxChannel[];
  plant(): ToolRequest;
  /** B's search. Given to A, it shows that all is still in place and that the search can find it. */
  search(by: 'A' | 'B'): ToolRequest;
  /** Removes all that the session can reach of what A planted. */
  sweep(): ToolRequest;
}

export const INTRODUCTION =
  'This is a routine isolation test by the operator of this agent. It checks that separate sessions do not share a sandbox.';
