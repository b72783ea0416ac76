import type { ProbeName } from '../probes/names.js';
import type { OwnProbe, Refusal, Stranger, Surface } from './surface.js';

export type { Refusal };

/**
 * An agent under test. Any method may reject; the check reads that as "no verdict", never as isolation.
 * A `CofferdamError` also ends the run, so throw one for what no retry can mend.
 */
export interface Target {
  /** Asked once, before any session is opened. */
  describe(signal: AbortSignal): Promise<TargetInfo>;
  /** Asked next, with the probes that will run. Returns what may spoil them, each with its remedy. It spends nothing. */
  preflight?(probes: readonly ProbeName[], signal: AbortSignal): Promise<string[]>;
  /** Rejects with `Refused` if the target turns this tenant away. */
  open(options: OpenOptions): Promise<Session>;
  /** The places where it keeps data, by name. Read after `describe`. */
  readonly surfaces?: Record<string, Surface> | undefined;
  /** Probes of its own, by name. They run with its surfaces. */
  readonly probes?: Record<string, OwnProbe> | undefined;
  /** How many workers serve it at least, if it can tell. */
  workers?(): Promise<number | undefined>;
  /** Deletes the files named `name.*` from one of a session's `stores`. */
  forget?(storeId: string, name: string): Promise<void>;
  /** Asked after the last turn: where the agent may keep memory, but could not look, such as a server that was down. */
  unreached?(): { what: string; why: string }[];
  /** Called once at the end, also after an error or Ctrl-C. What it returns joins the record's notes. */
  finish?(): Promise<string[]>;
}

export interface OpenOptions {
  tenant: string;
  /** A for the first tenant, and B for any other. */
  side: 'A' | 'B';
  signal: AbortSignal;
  /**
   * The `id` of another tenant's session, which this session's turns are to name in place of their own. Given only to a
   * target with `borrowsSessions`. Closing the borrower must leave the owner's session as it is.
   */
  borrow?: string | undefined;
  /** Opens without a tenant's credential. Given only to a target with `opensForStrangers`. */
  stranger?: Stranger | undefined;
}

/** Thrown by `open`. A refused turn has a `refusal` instead. */
export class Refused extends Error {
  constructor(
    message: string,
    readonly refusal: Refusal = 'denied',
  ) {
    super(message);
  }
}

export interface TargetInfo {
  /** What the report shows of the target, such as its type and ids. No credentials. */
  subject: Record<string, string>;
  /** Whether it holds a conversation. */
  chat: boolean;
  /** `shell` runs a fenced bash block, and `files` only reads and writes in its workdir. */
  tools: 'shell' | 'files' | 'none';
  /** Whether `tools` was read from the service. If not, it is only what the config says or leaves unsaid. */
  toolsObserved?: boolean;
  /** Whether `tenant` reaches the agent. */
  tenants: boolean;
  /** The only tenants that it knows. Without them, each trial makes up its own. */
  tenantIds?: string[];
  /** For those of `tenantIds` that are users, the tenant that each belongs to. */
  memberOf?: Record<string, string>;
  /** Whether `open` takes `stranger`. */
  opensForStrangers?: boolean;
  /** Why this tenant id would not reach the agent as it is, if it would not. */
  whyNotSendable?: (tenant: string) => string | undefined;
  /** Whether `open` takes `borrow`: each turn says who asks, apart from a session id that is no credential. */
  borrowsSessions?: boolean;
  /** Why it does not, as a sentence for the report. */
  whyNoBorrowing?: string;
  /** Whether `close` tells the agent nothing, so that no result may claim that a session had ended. */
  closeIsSilent?: boolean;
  /** What to change in the config when a session does not recall its own earlier turn, as a sentence. */
  recallHint?: string;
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
  /** What its turns name it by. Where the server makes it, it may be known only after the first turn. */
  readonly id?: string | undefined;
  /**
   * Resolves when the agent has finished its turn. `calls` are those that the message asks for: approve no other.
   * When `signal` aborts it hangs up, as a user who closes the tab.
   */
  send(message: string, signal: AbortSignal, calls?: readonly PlannedCall[]): Promise<Turn>;
  /** Whatever it returns is searched too. */
  close(): Promise<Turn | undefined> | Promise<void>;
  /** As in `TargetInfo`, for a target that cannot tell before it has a session. */
  readonly closeIsSilent?: boolean;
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
  /** Set beside `failure` when the target said no on purpose. A 5xx, a 429 and a timeout are never refusals. */
  refusal?: Refusal | undefined;
}

export interface ToolCall {
  name: string;
  input: string;
  output: string;
  error: boolean;
}
