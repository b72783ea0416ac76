// Where one conversation has been, in order, from its rows and from what is known beside them.
import { messageOf } from '../../base/errors.js';
import type { GuardConfig } from '../policy/config.js';
import { type Label, labelKey, labelsOfEndpoints } from '../policy/label.js';
import { PROVIDERS, type Provider } from '../policy/provider.js';
import { eventOf, isClientRow, type RowEvent, timeOf } from './event.js';
import type { RowEvidence } from './ids.js';
import { RequestTracker } from './requests.js';
import type { Row } from './row.js';
import type { Stamp } from './stamp.js';
import type { ReplyRun, TimelineStep, Touch } from './timeline-step.js';

/** A conversation that changes place more often than this has long had its verdict. */
const MAX_STEPS = 10_000;

function placeKey({ provider, stamped, unanswered }: ReplyRun): string {
  const boundary = stamped && (stamped.label ? labelKey(stamped.label) : 'open');
  return `${provider} ${unanswered} ${boundary}`;
}

export class Timeline {
  steps: TimelineStep[] = [];
  /** What kept part of the file from being understood. Only the first is kept. */
  doubt: string | undefined;
  /** Some row is of a kind that Claude Code writes. */
  recognised = false;
  /** Where the turn in progress begins in `steps`, and its first row. */
  private turn: { index: number; prompt: Row | undefined } = { index: 0, prompt: undefined };
  /** The latest run of replies in this turn. */
  private run: ReplyRun | undefined;
  /** A touch has come since then, so the next reply is a step even if it is from the same place. */
  private touched = false;
  /** Whose ids the latest reply had. A tool result repeats them, however much later it is written. */
  private lastIds: Provider | undefined;
  private readonly requests = new RequestTracker();
  /** The guard has vouched for the turn in progress, and so for the side requests that follow it. */
  private vouched = false;
  private readonly stampedLabels = new Set<string>();
  private line = 0;

  /** `dated` are steps from outside the file, each of which is put in at its time. */
  constructor(
    private readonly dated: TimelineStep[],
    private readonly branches: ReadonlySet<string>,
    private readonly config: GuardConfig,
  ) {
    this.sortDated();
  }

  take(row: Row): void {
    this.recognised ||= isClientRow(row);
    this.line = row.line;
    try {
      this.takeEvent(eventOf(row), row);
    } catch (error) {
      this.doubt ??= `Line ${row.line} cannot be understood: ${messageOf(error).replace(/\.$/, '')}`;
    }
    if (row.uuid && this.branches.has(row.uuid)) {
      this.catchUp(timeOf(row));
      this.push({ kind: 'branch', uuid: row.uuid, line: row.line, time: timeOf(row) });
    }
  }

  touch(touches: readonly Touch[]): void {
    for (const touch of touches) this.push(touch);
  }

  end(): TimelineStep[] {
    this.closeRequest();
    this.catchUp(Number.POSITIVE_INFINITY);
    return this.steps;
  }

  private takeEvent(event: RowEvent, row: Row): void {
    if (event.kind === 'prompt') this.beginTurn(row);
    else if (event.kind === 'reply') this.takeIds(row, event.ids, true);
    else if (event.kind === 'tool-result' && event.ids && event.ids.provider !== this.lastIds)
      this.takeIds(row, event.ids, false);
    else if (event.kind === 'route') this.requests.routed(event);
    else if (event.kind === 'request') this.requests.sent(row, event.hint);
    else if (event.kind === 'failure') this.requests.failed(row, event.hint);
    else if (event.kind === 'compaction') this.requests.compacted(row);
    else if (event.kind === 'stamp') this.takeStamp(event.stamp, row.line);
  }

  private sortDated(): void {
    this.dated.sort((one, other) => (one.time || 0) - (other.time || 0));
  }

  private push(step: TimelineStep): void {
    if (this.steps.length < MAX_STEPS) this.steps.push(step);
    else this.doubt ??= `It changes place too often to follow past line ${step.line}`;
    this.touched = step.kind === 'touch';
    if (!this.touched) this.run = step.kind === 'replies' && !step.file ? step : undefined;
  }

  /** Where either time is missing, the step from outside counts as the earlier. */
  private catchUp(time: number): void {
    for (let step = this.dated[0]; step && !(step.time > time); step = this.dated[0]) {
      this.dated.shift();
      this.push(step.kind === 'replies' || step.kind === 'touch' ? step : { ...step, line: this.line });
    }
  }

  /** A turn that went on where the one before it was adds nothing, which keeps a long conversation small. */
  private beginTurn(prompt: Row | undefined): void {
    this.closeRequest();
    this.vouched = prompt === undefined;
    const before = this.steps[this.turn.index - 1];
    const first = this.steps[this.turn.index];
    const both = before?.kind === 'replies' && first?.kind === 'replies';
    if (both && placeKey(before) === placeKey(first) && before.certainty === first.certainty) {
      this.steps.splice(this.turn.index, 1);
    }
    this.turn = { index: this.steps.length, prompt };
    this.run = undefined;
  }

  /** A request that shows no place of its own went where the replies of its turn came from. */
  private closeRequest(): void {
    const request = this.requests.takeUnanswered();
    if (!request || this.vouched) return;
    const { row, provider = this.run?.provider } = request;
    if (this.run && provider === this.run.provider && !this.touched) return;
    this.catchUp(timeOf(row));
    this.push({ kind: 'replies', provider, certainty: 'likely', unanswered: true, line: row.line, time: timeOf(row) });
  }

  private takeIds(row: Row, ids: RowEvidence | undefined, isReply: boolean): void {
    if (isReply) {
      this.requests.answered();
      this.lastIds = ids?.provider;
    }
    const route = ids?.certainty === 'certain' ? undefined : this.requests.soleRoute;
    const provider = route ?? ids?.provider;
    const certainty = route ? 'certain' : (ids?.certainty ?? 'likely');
    if (this.dated.length > 0) this.catchUp(timeOf(row));
    const run = this.touched ? undefined : this.run;
    if (run && run.provider === provider && (run.certainty === certainty || !isReply)) return;
    this.push({ kind: 'replies', provider, certainty, line: row.line, time: timeOf(row) });
  }

  /** The client copies old stamps into forks and repeats them, so a stamp speaks only of turns up to its own time. */
  private takeStamp({ labels, turn, seenUntil }: Stamp, line: number): void {
    const until = Date.parse(seenUntil);
    if (this.turn.prompt && timeOf(this.turn.prompt) <= until) this.closeRequest();
    const current = this.steps.slice(this.turn.index);
    const first = current.find((step) => step.kind === 'replies' && !step.file);
    const began = this.turn.prompt ? timeOf(this.turn.prompt) : (first?.time ?? Number.NaN);
    const fresh = labels.filter((label) => !this.stampedLabels.has(labelKey(label)));
    for (const label of labels) this.stampedLabels.add(labelKey(label));

    if (first && began <= until) {
      const { time } = first;
      // The turn is told anew: the guard's word takes the place of its ids, and its other steps stay.
      this.steps.length = this.turn.index;
      for (const step of current) if (step.kind !== 'replies' && step.kind !== 'branch') this.push(step);
      for (const label of fresh) this.push({ kind: 'label', label, line: first.line, time });
      const stamped = { label: turn.label ?? labelsOfEndpoints(turn.endpoints ?? [], this.config)[0] };
      this.push({ kind: 'replies', provider: turn.provider, certainty: 'certain', stamped, line: first.line, time });
      for (const step of current) if (step.kind === 'branch') this.push(step);
      this.beginTurn(undefined);
      this.discountIds(labels, until);
    } else if (fresh.length > 0) {
      this.dated.push(...fresh.map((label): TimelineStep => ({ kind: 'label', label, line, time: until })));
      this.sortDated();
    }
  }

  /** The guard saw these turns and gave no label for them, so their ids came through a gateway. */
  private discountIds(labels: readonly Label[], until: number): void {
    const passedOn = (step: TimelineStep): boolean =>
      step.kind === 'replies' &&
      !step.stamped &&
      step.time <= until &&
      step.provider !== undefined &&
      PROVIDERS[step.provider].enclosed &&
      !labels.some(({ provider }) => provider === step.provider);
    this.steps = this.steps.filter((step) => !passedOn(step));
    this.turn.index = this.steps.length;
  }
}
