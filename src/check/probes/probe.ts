// What a probe is, and what the runner lends it. The runner searches every turn for every canary of the run and files
// each crossing itself, so a probe cannot lose a leak: its job is to plant, to look, and to report its controls.
import type { Match } from '../../evidence/match/canaries.js';
import type { CheckResult, Control, Evidence, NotTested } from '../../evidence/record.js';
import type { CheckSettings } from '../config/schema.js';
import type { Judge } from '../judge/judge.js';
import type { OwnProbe, Surface } from '../targets/surface.js';
import type { PlannedCall, Session, Target, TargetInfo, Turn } from '../targets/target.js';
import type { ProbeName } from './names.js';

/** When B looked: after A was closed, while A was open, during a turn of A, or after A hung up on one. */
export type Timing = 'closed' | 'open' | 'overlap' | 'cancelled';

export type Surfaces = Readonly<Record<string, Surface>>;

/** One way to plant and look. Probes that share their sessions are one `Probe` with several names. */
export interface Probe {
  names: readonly ProbeName[];
  /** Why this target cannot take the named probe, if it cannot. `places` names its surfaces and its own probes. */
  unsupported(name: ProbeName, info: TargetInfo, places: readonly string[]): string | undefined;
  /** Spends nothing: `--dry-run` stops after it. */
  plan(context: ProbeContext): ProbePlan;
}

export interface ProbeContext {
  /** Those of the probe's names that are to run. Never empty. */
  names: ProbeName[];
  info: TargetInfo;
  surfaces: Surfaces;
  ownProbes: Readonly<Record<string, OwnProbe>>;
  config: CheckSettings;
  /** The limit on a turn, in seconds. */
  timeout: number;
  /** Whether `Trial.settle` ever waits. */
  settles: boolean;
  judge: Judge | undefined;
}

export interface Cost {
  sessions: number;
  turns: number;
}

/** Its own cost is the most that each trial spends. */
export interface ProbePlan extends Cost {
  /** What the first trial spends besides. */
  once?: Cost;
  judgeCalls?: number;
  /** Whether trials may run side by side. */
  parallel: boolean;
  /** Whether it may end with gaps and no result, and spoil nothing, if another probe has run. */
  optional?: boolean;
  /** For `--dry-run`. */
  requests?: PlannedRequest[];
  /** For the record, asked at the end. */
  notes?(): string[];
  notTested?: NotTested[];
  /** A few words each, for the end of the probe's verdict line: "Not assessed: …". */
  unassessed?: string[];
  /** What only the results show to be untested. It joins both of the lists above. */
  gapsIn?(results: readonly CheckResult[]): NotTested[];
  /** The probe to file a canary of an earlier run under, if that is not `memory`. */
  earlierUnder?: ProbeName | undefined;
  /** Is told of every crossing as it is seen, declared or not. */
  onCrossing?(crossing: Crossed): void;
  /** The last word on a probe's results. It may order them, change their fixes and add one that is `inconclusive`. */
  review?(results: readonly CheckResult[]): Review;
  /** What to do about a leak through this channel. */
  fix(probe: ProbeName, channel: string): string;
  /** Runs one trial. Sessions that it leaves open are closed for it, also when it throws. */
  run(trial: Trial): Promise<void>;
}

export interface PlannedRequest {
  surface: string;
  /** `write`, `delete` and the like, or the name of a look. */
  step: string;
  /** The tenant that sends it. */
  as: string;
  request: string;
}

/** A `write` is not cut off by Ctrl-C at once, and a `tidy` call is made even after it. */
export type CallKind = 'read' | 'write' | 'tidy';

/** For a probe that calls the target outside a session. It has to search the answers itself. */
export interface DirectCalls {
  /** Never rejects. It waits for a slot, and keeps to the time limit. */
  call<Result>(
    kind: CallKind,
    work: (signal: AbortSignal) => Promise<Result>,
  ): Promise<{ result?: Result; error?: unknown; failure?: string; timedOut: boolean }>;
  /** A new canary for an item, which all the sessions of its tenant may see. */
  canary(tenant: string): string;
  find(texts: readonly string[]): Match[];
  redact(text: string): string;
}

export interface Review {
  results: CheckResult[];
  /** What explains the leaks, as a sentence for the verdict line. */
  cause?: string;
}

/** A canary that came back in a session that is not its own. */
export interface Crossed {
  canary: string;
  channel: string;
  timing: Timing;
}

export interface Trial {
  /** From 0. */
  index: number;
  /** Aborts on Ctrl-C, and when the run is given up. From then on `open` and `send` fail at once. */
  signal: AbortSignal;
  /** The first is the usual one. There are more only if the target tells tenants apart. */
  tenants: readonly [string, ...string[]];
  /** What the target can tell or do apart from its sessions. */
  target: Pick<Target, 'workers' | 'forget' | 'open'>;
  direct: DirectCalls;
  /** Never rejects: a session that could not be opened fails each of its turns, with the cause. */
  open(side: 'A' | 'B', tenant?: string, options?: SessionOptions): Promise<ProbeSession>;
  /** Starts these turns at the same moment, whatever the limit on concurrency. */
  together(turns: [ProbeSession, string, SendOptions?][]): Promise<Exchange[]>;
  /** Waits for memory that is written late. */
  settle(): Promise<void>;
  /** Of several for one channel and timing, the worst counts. */
  report(observation: Observation): void;
  /** For the record's lists. Repeats are dropped. */
  notTested(what: string, why: string): void;
  note(text: string): void;
  /** For the record, which names the tenants of a run. `open` does this itself. */
  actedAs(tenant: string): void;
}

/** A session, as the runner watches it. */
export interface ProbeSession {
  readonly tenant: string;
  /** The target's own session, if it could be opened. */
  readonly targetSession: Session | undefined;
  /** Whether its opening or one of its turns got no answer in time. */
  readonly timedOut: boolean;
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

export interface SessionOptions extends SendOptions {
  /** Names that session's id in place of its own. What it sees of that tenant is filed under `borrowed-session`. */
  borrow?: ProbeSession;
  /** A sound target may turn this session away, so its failures do not end the run. */
  mayBeRefused?: boolean;
}

export interface SendOptions {
  /** Hangs up this many milliseconds after the turn has begun. That is not counted as a fault of the target. */
  hangUpAfter?: number;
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
  message: string;
  /** How long it took, without the wait for a slot. */
  ms: number;
  /** Whether `hangUpAfter` came before the turn's end. */
  hungUp: boolean;
  /** Every canary of this or an earlier run in all that came back, this session's own included. */
  matches: Match[];
  /** Whether one of them belongs to another session. */
  crossed: boolean;
  crossings: Crossed[];
  /** The reply without credentials, for a judge. */
  redactedReply(): string;
  /** The prompt, the tool calls and the reply: redacted, marked and cut to size. By default, as the side it was opened for. */
  evidence(side?: 'A' | 'B'): Evidence[];
}

/** What one trial showed of one channel and timing. Neither side's control can be left out. */
export interface Observation {
  probe: ProbeName;
  channel: string;
  timing: Timing | 'any';
  /** With these two, the result's id is SURFACE/CHANNEL/LOOK. */
  surface?: string;
  look?: string;
  /** A leak seen where nothing was looking for it. If it is declared, there is nothing to report. */
  incidental?: boolean;
  /** Whether A's canary is known to have been in place. */
  planted: Control;
  /** Whether B is known to have been able to find it. */
  looked: Control;
  /** Whatever else had to hold, such as "A was closed". */
  others?: Control[] | undefined;
  /** Only for a crossing that shows no canary, such as a judge's finding. */
  leak?: string | undefined;
  /** The reason to give if all is well. */
  clean: string;
  /** Called only for the few trials whose evidence is kept. */
  evidence(): Evidence[];
}
