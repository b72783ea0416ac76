// Where one conversation has been, in order, from its rows and from what is known beside them.
import { messageOf } from '../base/errors.js';
import { keyOf, type Label } from '../boundary/label.js';
import { PROVIDERS, type Provider } from '../boundary/provider.js';
import { evidenceIn, type RowEvidence, type Stamp, stampIn } from '../boundary/row.js';
import type { Row } from '../transcript/row.js';
import { Requests } from './requests.js';

/** The `model` of the client's own notices, which are rows of the assistant too. */
const NOTICE = '<synthetic>';
/** Rows of these types need name no session. */
const OWN_TYPES = new Set(['user', 'assistant', 'summary', 'file-history-snapshot']);
/** A conversation that changes place more often than this has long had its verdict. */
const MAX_STEPS = 10_000;

interface Moment {
  line: number;
  /** In milliseconds; NaN when nothing dates it. */
  time: number;
}

/** The first of a run of replies from one place. With no `provider`, nothing tells which. */
export interface Replies extends Moment {
  kind: 'replies';
  provider: Provider | undefined;
  certainty: RowEvidence['certainty'];
  /** The guard saw the turn, so the place is known exactly: `label`, or with none, open. */
  witnessed?: { label: Label | undefined };
  /** It is a request that got no reply. */
  unanswered?: true;
  /** The subagent's transcript that `line` is in. */
  file?: string;
}

export type Step =
  | Replies
  | (Moment & { kind: 'label'; label: Label })
  | (Moment & { kind: 'release'; key: string })
  /** A row that another transcript starts from. */
  | (Moment & { kind: 'branch'; uuid: string });

const timeOf = ({ timestamp }: Row): number => Date.parse(timestamp ?? '');
const placeKey = ({ provider, witnessed, unanswered }: Replies): string =>
  `${provider} ${unanswered} ${witnessed && (witnessed.label ? keyOf(witnessed.label) : 'open')}`;

export class Trail {
  steps: Step[] = [];
  /** What kept part of the file from being understood. Only the first is kept. */
  doubt: string | undefined;
  /** Some row is of a kind that Claude Code writes. */
  recognised = false;
  /** Where the turn in progress begins in `steps`, and its first row. */
  private turn: { index: number; prompt: Row | undefined } = { index: 0, prompt: undefined };
  /** The latest run of replies in this turn. */
  private run: Replies | undefined;
  private readonly requests = new Requests();
  /** The guard has vouched for the turn in progress, and so for the side requests that follow it. */
  private vouched = false;
  private readonly stampedLabels = new Set<string>();
  private line = 0;

  /** `dated` are steps from outside the file, each of which is put in at its time. */
  constructor(
    private readonly dated: Step[],
    private readonly branches: ReadonlySet<string>,
  ) {
    this.sortDated();
  }

  take(row: Row): void {
    this.recognised ||= OWN_TYPES.has(row.type ?? '') || Boolean(row.type && row.sessionId);
    this.line = row.line;
    if (row.prompt) this.beginTurn(row);
    else if (!this.requests.take(row)) {
      if (row.ours) this.takeStamp(row);
      else if (row.type === 'assistant' || row.messageId || row.requestId || row.toolIds.length > 0) this.takeIds(row);
    }
    if (row.uuid && this.branches.has(row.uuid)) {
      this.catchUp(timeOf(row));
      this.push({ kind: 'branch', uuid: row.uuid, line: row.line, time: timeOf(row) });
    }
  }

  end(): Step[] {
    this.closeRequest();
    this.catchUp(Number.POSITIVE_INFINITY);
    return this.steps;
  }

  private sortDated(): void {
    this.dated.sort((one, other) => (one.time || 0) - (other.time || 0));
  }

  private push(step: Step): void {
    if (this.steps.length < MAX_STEPS) this.steps.push(step);
    else this.doubt ??= `It changes place too often to follow past line ${step.line}`;
    this.run = step.kind === 'replies' && !step.file ? step : undefined;
  }

  /** Where either time is missing, the step from outside counts as the earlier. */
  private catchUp(time: number): void {
    for (let step = this.dated[0]; step && !(step.time > time); step = this.dated[0]) {
      this.dated.shift();
      this.push(step.kind === 'replies' ? step : { ...step, line: this.line });
    }
  }

  /** A turn that went on where the one before it was adds nothing, which keeps a long conversation small. */
  private beginTurn(prompt: Row | undefined): void {
    this.closeRequest();
    this.vouched = prompt === undefined;
    const [before, first] = [this.steps[this.turn.index - 1], this.steps[this.turn.index]];
    const both = before?.kind === 'replies' && first?.kind === 'replies';
    if (both && placeKey(before) === placeKey(first) && before.certainty === first.certainty) {
      this.steps.splice(this.turn.index, 1);
    }
    this.turn = { index: this.steps.length, prompt };
    this.run = undefined;
  }

  /** A request that shows no place of its own went where the replies of its turn came from. */
  private closeRequest(): void {
    const { open } = this.requests;
    this.requests.open = undefined;
    if (!open || this.vouched) return;
    const { row, provider } = open;
    if (this.run && (!provider || provider === this.run.provider)) return;
    this.catchUp(timeOf(row));
    this.push({ kind: 'replies', provider, certainty: 'likely', unanswered: true, line: row.line, time: timeOf(row) });
  }

  private takeIds(row: Row): void {
    if (row.model === NOTICE) return;
    const [isReply, ids] = [row.type !== 'user', evidenceIn(row)];
    if (!ids && !isReply) return;
    if (isReply) this.requests.answered();
    const route = ids?.certainty === 'certain' ? undefined : this.requests.soleRoute;
    const provider = route ?? ids?.provider;
    const certainty = route ? 'certain' : (ids?.certainty ?? 'likely');
    if (this.dated.length > 0) this.catchUp(timeOf(row));
    if (this.run && this.run.provider === provider && (this.run.certainty === certainty || !isReply)) return;
    this.push({ kind: 'replies', provider, certainty, line: row.line, time: timeOf(row) });
  }

  private takeStamp(row: Row): void {
    try {
      const stamp = stampIn(row.ours);
      if (stamp) this.weigh(stamp, row.line);
    } catch (error) {
      this.doubt ??= `Line ${row.line} cannot be understood: ${messageOf(error).replace(/\.$/, '')}`;
    }
  }

  /** The client copies old stamps into forks and repeats them, so a stamp speaks only of turns up to its own time. */
  private weigh({ labels, turn, seenUntil }: Stamp, line: number): void {
    const until = Date.parse(seenUntil);
    if (this.turn.prompt && timeOf(this.turn.prompt) <= until) this.closeRequest();
    const current = this.steps.slice(this.turn.index);
    const first = current.find((step) => step.kind === 'replies' && !step.file);
    const began = this.turn.prompt ? timeOf(this.turn.prompt) : (first?.time ?? Number.NaN);
    const fresh = labels.filter((label) => !this.stampedLabels.has(keyOf(label)));
    for (const label of labels) this.stampedLabels.add(keyOf(label));

    if (first && began <= until) {
      const { time } = first;
      this.steps.length = this.turn.index;
      for (const step of current) if (step.kind === 'label' || step.kind === 'release') this.push(step);
      for (const label of fresh) this.push({ kind: 'label', label, line: first.line, time });
      const witnessed = { label: turn.label };
      this.push({ kind: 'replies', provider: turn.provider, certainty: 'certain', witnessed, line: first.line, time });
      for (const step of current) if (step.kind === 'branch') this.push(step);
      this.beginTurn(undefined);
      this.discountIds(labels, until);
    } else if (fresh.length > 0) {
      this.dated.push(...fresh.map((label): Step => ({ kind: 'label', label, line, time: until })));
      this.sortDated();
    }
  }

  /** The guard saw these turns and gave no label for them, so their ids came through a gateway. */
  private discountIds(labels: readonly Label[], until: number): void {
    const passedOn = (step: Step): boolean =>
      step.kind === 'replies' &&
      !step.witnessed &&
      step.time <= until &&
      step.provider !== undefined &&
      PROVIDERS[step.provider].enclosed &&
      !labels.some(({ provider }) => provider === step.provider);
    this.steps = this.steps.filter((step) => !passedOn(step));
    this.turn.index = this.steps.length;
  }
}
