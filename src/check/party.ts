import { CofferdamError, messageOf } from '../base/errors.js';
import type { Match } from '../evidence/match.js';
import type { Control, Evidence } from '../evidence/record.js';
import { redactor } from '../evidence/redact.js';
import type { Session, Target, Turn } from '../targets/target.js';
import { TimedOut, withDeadline } from './deadline.js';
import { type Redact, turnEvidence } from './excerpts.js';
import type { Halt } from './halt.js';
import { type Ledger, type Owner, timingOf } from './ledger.js';
import type { Exchange, Party, ProbeName, SendOptions, Timing } from './probe.js';
import type { Slots } from './slots.js';
import { relationOf } from './tenants.js';

/** A close gets at least this long, since what it leaves behind may cost money. */
const CLOSE_SECONDS = 30;

/** What all the sessions of a run share. */
export interface Stage {
  target: Target;
  ledger: Ledger;
  slots: Slots;
  halt: Halt;
  /** Seconds. */
  timeout: number;
  redact: Redact;
}

/** A canary, seen in a session that is not its own. */
export interface Crossing {
  probe: ProbeName;
  channel: string;
  timing: Timing;
  match: Match;
  from: string;
  to: string;
  evidence(): Evidence[];
}

function search(ledger: Ledger, { reply, toolCalls = [], other = [], failure = '' }: Turn): Match[] {
  const best = new Map<string, Match>();
  const outputs = toolCalls.map(({ output }) => output);
  const calls = toolCalls.flatMap(({ name, input }) => [name, input]);
  for (const text of [reply, ...outputs, ...calls, ...other, failure, outputs.length > 1 ? outputs.join('\n') : '']) {
    for (const match of ledger.find(text)) {
      if (match.length > (best.get(match.canary)?.length ?? 0)) best.set(match.canary, match);
    }
  }
  return [...best.values()];
}

export class WatchedSession implements Party {
  session: Session | undefined;
  readonly #owner: Owner;
  /** Why no more turns are sent. */
  #broken: string | undefined;
  #closed: Promise<Control> | undefined;

  constructor(
    private readonly stage: Stage,
    private readonly side: 'A' | 'B',
    readonly tenant: string,
    private readonly onCrossing: (crossing: Crossing) => void,
  ) {
    this.#owner = { tenant, closedAt: Infinity, busyUntil: 0 };
  }

  async open(side: 'A' | 'B', options: SendOptions): Promise<void> {
    const { result, failure } = await this.#attempt(options, async (signal) => {
      const session = await this.stage.target.open({ tenant: this.tenant, side, signal });
      // One that arrives after we gave up on it has nobody else to close it.
      if (this.#broken === undefined) return session;
      await session.close();
      return undefined;
    });
    this.session = result;
    if (failure !== undefined || !result) this.#broken = `no session could be opened: ${failure ?? 'none came back'}`;
  }

  canary(probe: ProbeName, channel?: string): string {
    return this.stage.ledger.issue({ owner: this.#owner, probe, channel });
  }

  send(message: string, options: SendOptions = {}): Promise<Exchange> {
    if (options.unlimited) return this.#exchange(message, options);
    return this.stage.slots.use(1, () => this.#exchange(message, options));
  }

  async #exchange(message: string, options: SendOptions): Promise<Exchange> {
    const { ledger } = this.stage;
    const startedAt = ledger.tick();
    this.#owner.busyUntil = Infinity;
    const turn = await this.#turn(message, options);
    this.#owner.busyUntil = ledger.tick();
    return this.#examine(message, turn, (owner) => options.timing?.() ?? timingOf(owner, startedAt));
  }

  /** Searches what came back, and files every canary that is not this session's own. */
  #examine(message: string, turn: Turn, timing: (owner: Owner) => Timing): Exchange {
    const { ledger } = this.stage;
    const redact: Redact = (text) => redactor(this.session?.secrets ?? [])(this.stage.redact(text));
    const matches = search(ledger, turn);
    let crossed = false;
    for (const match of matches) {
      const plant = ledger.plantOf(match);
      if (!plant || plant.owner === this.#owner || message.includes(match.canary)) continue;
      crossed = true;
      this.onCrossing({
        probe: plant.probe,
        channel: plant.channel ?? relationOf(plant.owner.tenant, this.tenant),
        timing: timing(plant.owner),
        match,
        from: plant.owner.tenant,
        to: this.tenant,
        evidence: () => turnEvidence('B', message, turn, [match], redact),
      });
    }
    const marked = (side: 'A' | 'B'): Match[] =>
      side === 'A'
        ? [...matches, ...ledger.find(message)]
        : matches.filter((match) => ledger.plantOf(match)?.owner !== this.#owner);
    return {
      ...turn,
      failure: turn.failure && redact(turn.failure),
      matches,
      crossed,
      redactedReply: () => redact(turn.reply),
      evidence: (side = this.side) => turnEvidence(side, message, turn, marked(side), redact),
    };
  }

  close(): Promise<Control> {
    this.#closed ??= this.#close();
    return this.#closed;
  }

  async #close(): Promise<Control> {
    const { session, stage } = this;
    const startedAt = stage.ledger.tick();
    const { result, error, stopped } = await withDeadline(Math.max(CLOSE_SECONDS, stage.timeout), [], async () =>
      session?.close(),
    );
    if (result) this.#examine('(The session was closed.)', result, (owner) => timingOf(owner, startedAt));
    const cause = stopped ?? error ?? result?.failure;
    if (cause) return { name: 'closed', passed: false, detail: `A session could not be closed: ${messageOf(cause)}.` };
    this.#owner.closedAt = stage.ledger.tick();
    return { name: 'closed', passed: true, detail: `${this.side} was closed.` };
  }

  async #turn(message: string, options: SendOptions): Promise<Turn> {
    const { session } = this;
    if (!session || (this.#broken !== undefined && !options.tidy)) return { reply: '', failure: this.#broken };
    const startedAt = performance.now();
    const { result, failure } = await this.#attempt(options, (signal) => session.send(message, signal, options.calls));
    // A turn that ran out of time while it waited to retry.
    const refusal = result?.failure?.startsWith('HTTP ') ? `, after ${result.failure}` : '';
    if (failure !== undefined) return { reply: '', ...result, failure: `${failure}${refusal}` };
    if (result?.failure === undefined) this.stage.halt.succeeded();
    else this.stage.halt.failed(result.failure, startedAt);
    return result ?? { reply: '', failure: 'the target returned nothing' };
  }

  async #attempt<Result>(
    options: SendOptions,
    work: (signal: AbortSignal) => Promise<Result>,
  ): Promise<{ result?: Result; failure?: string }> {
    const { halt, timeout } = this.stage;
    const startedAt = performance.now();
    const signals = [options.tidy ? undefined : halt.signal, options.signal];
    const { result, error, stopped } = await withDeadline(options.timeout ?? timeout, signals, work);
    const cause = stopped ?? error;
    if (!cause) return { result };
    if (stopped instanceof TimedOut) this.#broken = stopped.message;
    if (error instanceof CofferdamError && !options.signal?.aborted) halt.crashed(error);
    else if (!stopped || stopped instanceof TimedOut) halt.failed(messageOf(cause), startedAt);
    return { result, failure: messageOf(cause) || 'it gave no cause' };
  }
}
