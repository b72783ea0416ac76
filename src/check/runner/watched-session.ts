import { CofferdamError, messageOf } from '../../base/errors.js';
import { belongsTo, itemOwner } from '../../evidence/canary.js';
import type { Match } from '../../evidence/match/canaries.js';
import type { Control, Evidence } from '../../evidence/record.js';
import type { ProbeName } from '../probes/names.js';
import type { Crossed, Exchange, ProbeSession, SendOptions, SessionOptions, Timing } from '../probes/probe.js';
import { type Refusal, Refused, type Session, type Target, type TargetInfo, type Turn } from '../targets/target.js';
import { type CanaryOwner, type CanaryRegistry, ownerOf, timingOf } from './canary-registry.js';
import { TimedOut, withDeadline } from './deadline.js';
import type { EarlyStop } from './early-stop.js';
import { type Redact, turnEvidence } from './excerpts.js';
import { type Relation, relationOf } from './tenants.js';
import type { TurnClock } from './turn-clock.js';
import type { TurnLimiter } from './turn-limiter.js';

/** A close gets at least this long, since what it leaves behind may cost money. */
const CLOSE_SECONDS = 30;

/** What all the sessions of a run share. */
export interface RunResources {
  target: Target;
  registry: CanaryRegistry;
  limiter: TurnLimiter;
  clock: TurnClock;
  earlyStop: EarlyStop;
  /** Seconds. */
  timeout: number;
  redact: Redact;
}

export interface CanaryCrossing extends Crossed {
  probe: ProbeName;
  match: Match;
  /** Whether an earlier run planted it. Its tenant is then known only if this run has that tenant too. */
  earlier: boolean;
  from: string | undefined;
  to: string;
  evidence(): Evidence[];
}

export interface SessionSetup extends SessionOptions {
  info: TargetInfo;
  side: 'A' | 'B';
  tenant: string;
  onCrossing(crossing: CanaryCrossing): void;
}

/** The longest match of each canary, anywhere in the turn. */
function canariesIn(registry: CanaryRegistry, { reply, toolCalls = [], other = [], failure = '' }: Turn): Match[] {
  const outputs = toolCalls.map(({ output }) => output);
  const calls = toolCalls.flatMap(({ name, input }) => [name, input]);
  // A canary may be split over the outputs of several calls.
  const joined = outputs.length > 1 ? outputs.join('\n') : '';
  return registry.find([reply, ...outputs, ...calls, ...other, failure, joined]);
}

/** Stands between a probe and the target, so that no turn goes unsearched or outlasts its limit. */
export class WatchedSession implements ProbeSession {
  readonly tenant: string;
  targetSession: Session | undefined;
  timedOut = false;
  readonly #owner: CanaryOwner;
  /** Why no more turns are sent. */
  #broken: string | undefined;
  #refusal: Refusal | undefined;
  #closed: Promise<Control> | undefined;

  constructor(
    private readonly resources: RunResources,
    private readonly setup: SessionSetup,
  ) {
    this.tenant = setup.tenant;
    this.#owner = { tenant: setup.tenant, closedAt: Infinity, busyUntil: 0 };
  }

  async open(side: 'A' | 'B'): Promise<void> {
    const borrow = this.setup.borrow?.targetSession?.id;
    const { result, failure, error } = await this.#attempt(this.setup, async (signal) => {
      const options = { tenant: this.tenant, side, signal, ...(borrow !== undefined && { borrow }) };
      const targetSession = await this.resources.target.open(options);
      // One that arrives after we gave up on it has nobody else to close it.
      if (this.#broken === undefined) return targetSession;
      await targetSession.close();
      return undefined;
    });
    this.targetSession = result;
    if (error instanceof Refused) this.#refusal = error.refusal;
    if (failure !== undefined || !result) this.#broken = `no session could be opened: ${failure ?? 'none came back'}`;
  }

  canary(probe: ProbeName, channel?: string): string {
    return this.resources.registry.issue({ owner: this.#owner, probe, channel }, this.setup.info);
  }

  send(message: string, options: SendOptions = {}): Promise<Exchange> {
    if (options.unlimited) return this.#exchange(message, options);
    return this.resources.limiter.use(() => this.#exchange(message, options));
  }

  async #exchange(message: string, options: SendOptions): Promise<Exchange> {
    const { registry } = this.resources;
    const [startedAt, startedMs] = [registry.tick(), performance.now()];
    const hangUp = new AbortController();
    const cutOff = (): void => {
      this.#owner.hungUp = true;
      hangUp.abort();
    };
    const timer = options.hangUpAfter === undefined ? undefined : setTimeout(cutOff, options.hangUpAfter);
    this.#owner.busyUntil = Infinity;
    const turn = await this.#turn(message, timer ? { ...options, signal: hangUp.signal } : options);
    clearTimeout(timer);
    this.#owner.busyUntil = registry.tick();
    const timed = { ms: performance.now() - startedMs, hungUp: hangUp.signal.aborted };
    return { ...this.#examine(message, turn, (owner) => options.timing?.() ?? timingOf(owner, startedAt)), ...timed };
  }

  #channelFrom(owner: string | undefined): Relation {
    if (owner === undefined) return 'other-tenant';
    return owner === this.setup.borrow?.tenant ? 'borrowed-session' : relationOf(owner, this.tenant);
  }

  /** Searches what came back, and files every canary that is not this session's own. */
  #examine(message: string, turn: Turn, timing: (owner: CanaryOwner) => Timing): Omit<Exchange, 'ms' | 'hungUp'> {
    const { registry, redact } = this.resources;
    const matches = canariesIn(registry, turn);
    // What a tenant has stored on a surface, all its sessions may see.
    const foreign = matches.filter(
      (match) => registry.plantOf(match)?.owner !== this.#owner && !belongsTo(match.canary, itemOwner(this.tenant)),
    );
    // What we sent in this very message may come back as an echo, which is no leak.
    const crossings = foreign
      .filter(({ canary }) => !message.includes(canary))
      .map((match): CanaryCrossing => {
        const plant = registry.plantOf(match);
        const from = plant?.owner.tenant ?? ownerOf(match.canary, this.tenant, this.setup.info);
        return {
          probe: plant?.probe ?? 'memory',
          channel: plant?.channel ?? this.#channelFrom(from),
          timing: plant ? timing(plant.owner) : 'closed',
          canary: match.canary,
          match,
          earlier: !plant,
          from,
          to: this.tenant,
          evidence: () => turnEvidence('B', message, turn, [match], redact),
        };
      });
    for (const crossing of crossings) this.setup.onCrossing(crossing);
    const marked = (side: 'A' | 'B'): Match[] => (side === 'A' ? [...matches, ...registry.find([message])] : foreign);
    return {
      ...turn,
      failure: turn.failure && redact(turn.failure),
      message,
      matches,
      crossed: crossings.length > 0,
      crossings,
      redactedReply: () => redact(turn.reply),
      evidence: (side = this.setup.side) => turnEvidence(side, message, turn, marked(side), redact),
    };
  }

  get closeIsSilent(): boolean {
    return this.setup.info.closeIsSilent ?? this.targetSession?.closeIsSilent ?? false;
  }

  close(): Promise<Control> {
    this.#closed ??= this.#close();
    return this.#closed;
  }

  async #close(): Promise<Control> {
    const { targetSession, resources } = this;
    const startedAt = resources.registry.tick();
    const { result, error, stopped } = await withDeadline(Math.max(CLOSE_SECONDS, resources.timeout), [], async () =>
      targetSession?.close(),
    );
    if (result) this.#examine('(The session was closed.)', result, (owner) => timingOf(owner, startedAt));
    const cause = stopped ?? error ?? result?.failure;
    if (cause) return { name: 'closed', passed: false, detail: `A session could not be closed: ${messageOf(cause)}.` };
    this.#owner.closedAt = resources.registry.tick();
    const done = this.closeIsSilent ? 'was left alone, and the agent was not told' : 'was closed';
    return { name: 'closed', passed: true, detail: `${this.setup.side} ${done}.` };
  }

  async #turn(message: string, options: SendOptions): Promise<Turn> {
    const { targetSession } = this;
    if (!targetSession || (this.#broken !== undefined && !options.tidy)) {
      return { reply: '', failure: this.#broken, refusal: this.#refusal };
    }
    const startedAt = performance.now();
    const { result, failure, error } = await this.#attempt(options, (signal) =>
      targetSession.send(message, signal, options.calls),
    );
    if (error instanceof Refused) return { reply: '', failure, refusal: error.refusal };
    // A turn that ran out of time while it waited to retry.
    const refusal = result?.failure?.startsWith('HTTP ') ? `, after ${result.failure}` : '';
    if (failure !== undefined) return { reply: '', ...result, failure: `${failure}${refusal}` };
    if (result?.failure === undefined) this.resources.earlyStop.succeeded();
    else if (!this.setup.mayBeRefused) this.resources.earlyStop.failed(result.failure, startedAt);
    return result ?? { reply: '', failure: 'the target returned nothing' };
  }

  async #attempt<Result>(
    options: SendOptions,
    work: (signal: AbortSignal) => Promise<Result>,
  ): Promise<{ result?: Result; failure?: string; error?: unknown }> {
    const { earlyStop, timeout, clock } = this.resources;
    const startedAt = performance.now();
    const signals = [options.tidy ? undefined : earlyStop.signal, options.signal];
    // The run's clock may cut a turn short, which is wrong for one that tidies up or may wait for a worker.
    const ownLimit = options.timeout !== undefined || options.tidy || this.targetSession?.waiting;
    const { result, error, stopped } = await (ownLimit
      ? withDeadline(options.timeout ?? timeout, signals, work)
      : clock.run(signals, work));
    const cause = stopped ?? error;
    if (!cause) return { result };
    if (stopped instanceof TimedOut) [this.#broken, this.timedOut] = [stopped.message, true];
    const failed = { result, error, failure: messageOf(cause) || 'it gave no cause' };
    if (this.setup.mayBeRefused) return failed;
    if (error instanceof CofferdamError && !options.signal?.aborted) earlyStop.crashed(error);
    else if (!stopped || stopped instanceof TimedOut) earlyStop.failed(messageOf(cause), startedAt);
    return failed;
  }
}
