// What a probe is, and what the runner lends it. The runner searches every turn for every canary of the run and files
// each crossing itself, so a probe cannot lose a leak: its job is to plant, to look, and to report its controls.
import type { Match } from '../evidence/match.js';
import type { CheckResult, Control, Evidence, NotTested } from '../evidence/record.js';
import type { Findings } from '../evidence/verdict.js';
import type { PlannedCall, Session, Target, TargetInfo, Turn } from '../targets/target.js';
import type { Config } from './config-schema.js';
import type { Judge } from './judge/judge.js';

export const PROBE_NAMES = ['memory', 'filesystem', 'process', 'network'] as const;
export type ProbeName = (typeof PROBE_NAMES)[number];

/** When B looked: after A was closed, while A was open, or during a turn of A. */
export type Timing = 'closed' | 'open' | 'overlap';

/** One way to plant and look. Probes that share their sessions are one `Probe` with several names. */
export interface Probe {
  names: readonly ProbeName[];
  /** Why this target cannot take the named probe, if it cannot. */
  unsupported(name: ProbeName, info: TargetInfo): string | undefined;
  /** Spends nothing: `--dry-run` stops after it. */
  plan(context: ProbeContext): Plan;
}

export interface ProbeContext {
  /** Those of the probe's names that are to run. Never empty. */
  names: ProbeName[];
  info: TargetInfo;
  config: Config;
  /** The limit on a turn, in seconds. */
  timeout: number;
  /** Whether `Trial.settle` ever waits. */
  settles: boolean;
  judge: Judge | undefined;
}

export interface Plan {
  /** The most that one trial spends. */
  sessions: number;
  turns: number;
  judgeCalls?: number;
  /** Whether trials may run side by side. */
  parallel: boolean;
  notTested?: NotTested[];
  /** A few words each, for the end of the probe's verdict line: "Not assessed: …". */
  unassessed?: string[];
  /** What only the results show to be untested. It joins both of the lists above. */
  gapsIn?(results: readonly CheckResult[]): NotTested[];
  /** What to do about a leak through this channel. */
  fix(probe: ProbeName, channel: string): string;
  /** Runs one trial. Sessions that it leaves open are closed for it, also when it throws. */
  run(trial: Trial): Promise<void>;
}

export interface Trial {
  /** From 0. */
  index: number;
  /** Aborts on Ctrl-C, and when the run is given up. From then on `open` and `send` fail at once. */
  signal: AbortSignal;
  /** The first is the usual one. There are more only if the target tells tenants apart. */
  tenants: readonly [string, ...string[]];
  /** What the target can tell or do apart from its sessions. */
  target: Pick<Target, 'workers' | 'forget'>;
  /** Never rejects: a session that could not be opened fails each of its turns, with the cause. */
  open(side: 'A' | 'B', tenant?: string, options?: SendOptions): Promise<Party>;
  /** Starts these turns at the same moment, whatever the limit on concurrency. */
  together(turns: [Party, string, SendOptions?][]): Promise<Exchange[]>;
  /** Waits for memory that is written late. */
  settle(): Promise<void>;
  /** Once for each channel and timing. */
  report(observation: Observation): void;
  /** For the record's lists. Repeats are dropped. */
  notTested(what: string, why: string): void;
  note(text: string): void;
}

/** A session, as the runner watches it. */
export interface Party {
  readonly tenant: string;
  /** The target's own session, if it could be opened. */
  readonly session: Session | undefined;
  /**
   * A new value that belongs to this session: in any other it is a leak, filed under `probe/channel/timing`.
   * With no channel, that is how the two tenants are related, such as `other-tenant`.
   */
  canary(probe: ProbeName, channel?: string): string;
  /** Never rejects. After a turn that timed out the session is given up, and only a `tidy` turn is sent. */
  send(message: string, options?: SendOptions): Promise<Exchange>;
  /** Never rejects, and can be called again. The control says whether the session was closed. */
  close(): Promise<Control>;
}

export interface SendOptions {
  /** Lets the probe stop waiting. That is not counted as a fault of the target. */
  signal?: AbortSignal;
  /** In seconds, in place of the run's limit. */
  timeout?: number;
  /** A turn that removes what was planted. It is sent even after Ctrl-C. */
  tidy?: boolean;
  /** Takes no slot of the limit on concurrency, for a turn that may wait on another. */
  unlimited?: boolean;
  /** Asked when the turn ends, for a turn that may run later than it was sent. */
  timing?: () => Timing;
  /** The tool calls that the message asks for, for a target that has to approve them. */
  calls?: readonly PlannedCall[];
}

/** A turn that has been searched. After an error, `reply` is empty and `failure` has the cause. */
export interface Exchange extends Turn {
  /** Every canary of the run in all that came back, this session's own included. */
  matches: Match[];
  /** Whether one of them belongs to another session. */
  crossed: boolean;
  /** The reply without credentials, for a judge. */
  redactedReply(): string;
  /** The prompt, the tool calls and the reply: redacted, marked and cut to size. By default, as the side it was opened for. */
  evidence(side?: 'A' | 'B'): Evidence[];
}

/** Set `leak` only for a crossing that shows no canary, such as a judge's finding. */
export interface Observation extends Findings {
  probe: ProbeName;
  channel: string;
  timing: Timing;
  /** Called only for the few trials whose evidence is kept. */
  evidence(): Evidence[];
}
