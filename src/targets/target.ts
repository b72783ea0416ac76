/**
 * An agent under test. Any method may reject; the check reads that as "no verdict", never as isolation.
 * A `CofferdamError` also ends the run, so throw one for what no retry can mend.
 */
export interface Target {
  /** Asked once, before any session is opened. */
  describe(signal: AbortSignal): Promise<TargetInfo>;
  /** `side` is A for the first tenant, and B for any other. */
  open(options: { tenant: string; side: 'A' | 'B'; signal: AbortSignal }): Promise<Session>;
  /** How many workers serve it at least, if it can tell. */
  workers?(): Promise<number | undefined>;
  /** Deletes the files named `name.*` from one of a session's `stores`. */
  forget?(storeId: string, name: string): Promise<void>;
  /** Called once at the end, also after an error or Ctrl-C. What it returns joins the record's notes. */
  finish?(): Promise<string[]>;
}

export interface TargetInfo {
  /** What the report shows of the target, such as its type and ids. No credentials. */
  subject: Record<string, string>;
  /** Whether it holds a conversation. */
  chat: boolean;
  /** `shell` runs a fenced bash block, and `files` only reads and writes in its workdir. */
  tools: 'shell' | 'files' | 'none';
  /** Whether `tenant` reaches the agent. */
  tenants: boolean;
  /** The only tenants that it knows. Without them, each trial makes up its own. */
  tenantIds?: string[];
  /** Settings that suit it, where the user gave none. `settle` is in seconds. */
  defaults?: { trials?: number; settle?: number; timeout?: number };
  /** Values that no output may hold, also when the agent echoes them. */
  secrets?: string[];
  /** What `Target.workers` would have said when it was described. */
  workers?: number | undefined;
  /** What to do when its sandboxes leak, if there is more to say than for any target. */
  sandboxFix?: string;
  /** What this target, as it is set up, leaves unassessed. */
  notTested?: { what: string; why: string }[];
}

export interface Session {
  /** Resolves when the agent has finished its turn. `calls` are those that the message asks for: approve no other. */
  send(message: string, signal: AbortSignal, calls?: readonly PlannedCall[]): Promise<Turn>;
  /** Whatever it returns is searched too. */
  close(): Promise<Turn | undefined> | Promise<void>;
  /** Credentials of this session alone, such as its cookies. */
  readonly secrets?: readonly string[];
  /** Asked during a turn, by a probe that holds other sessions open. */
  waiting?(): Promise<Waiting>;
  /** The memory stores that are mounted in its sandbox, and can be written. */
  readonly stores?: readonly { id: string; path: string }[];
}

/** Whether a turn waits for a worker that is busy: `queued` when the queue shows it, `maybe` when only time can tell. */
export type Waiting = 'no' | 'maybe' | 'queued';

export interface PlannedCall {
  name: string;
  input: Record<string, unknown>;
}

export interface Turn {
  reply: string;
  toolCalls?: ToolCall[];
  /** Everything else that came back. It is searched for canaries too. */
  other?: string[];
  /** Why the turn did not end well. What did arrive can show a leak, but never isolation. */
  failure?: string;
}

export interface ToolCall {
  name: string;
  input: string;
  output: string;
  error: boolean;
}
