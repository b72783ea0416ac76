// Replays a conversation's steps through the guard's own rule, to see whether it left a boundary.
import type { Config } from '../boundary/config.js';
import { foreignLabels } from '../boundary/decide.js';
import { keyOf, type Label, providerLabel, settle } from '../boundary/label.js';
import { PROVIDERS, type Provider } from '../boundary/provider.js';
import { UNKNOWN_ORIGIN } from '../state/marks.js';
import type { Replies, Step } from './trail.js';

export interface Crossing {
  from: Label;
  /** A boundary's name, or the provider where it is open. */
  to: string;
  step: Replies;
  certainty: Replies['certainty'];
}

export interface Judgement {
  providers: Provider[];
  /** The labels at the end, less what was released. */
  held: Label[];
  released: boolean;
  crossings: Crossing[];
  /** The first replies that may have been a crossing, or may have come before one. */
  unplaced: Replies | undefined;
  /** The labels at each row that another transcript starts from. */
  branches: Map<string, Label[]>;
}

/** Only these put a mark of their own in their ids. */
const hasOwnIds = (provider: Provider): boolean => provider === 'bedrock' || provider === 'vertex';

/** Ids name no account, so replies from a provider count as those of the boundary that the conversation has there. */
function labelAt({ provider, witnessed }: Replies, held: readonly Label[]): Label | undefined {
  if (witnessed || !provider) return witnessed?.label;
  return (
    held.find((label) => label.provider === provider) ??
    (PROVIDERS[provider].enclosed ? providerLabel(provider) : undefined)
  );
}

function isUnplaced({ provider, certainty, witnessed }: Replies, held: readonly Label[]): boolean {
  if (witnessed) return false;
  const lookAlike = provider === 'anthropic' && held.some((label) => !hasOwnIds(label.provider));
  return !provider || (lookAlike && (certainty === 'likely' || held.some((label) => label.provider === provider)));
}

/** `inherited` are the labels that a fork had from its source. */
export function judge(steps: readonly Step[], inherited: readonly Label[], config: Config): Judgement {
  const result: Judgement = {
    providers: [],
    held: settle(inherited, config),
    released: false,
    crossings: [],
    unplaced: undefined,
    branches: new Map(),
  };
  /** The labels that rest on weak ids alone. */
  const weak = new Set<string>();
  const freed = new Set<string>();
  let previous: string | undefined;

  function hold(label: Label, certain: boolean): void {
    if (certain) weak.delete(keyOf(label));
    else if (!result.held.some((known) => keyOf(known) === keyOf(label))) weak.add(keyOf(label));
    result.held = settle([...result.held, label], config);
  }

  function reply(step: Replies): void {
    const { provider } = step;
    if (!provider || isUnplaced(step, result.held)) {
      // Requests fail all the time, and one from an open conversation had nothing to keep in.
      if (!step.unanswered || result.held.length > 0) result.unplaced ??= step;
      return;
    }
    if (result.providers.at(-1) !== provider) result.providers.push(provider);
    const [label] = settle([labelAt(step, result.held) ?? []].flat(), config);
    const boundary = label && { ...label, env: {}, paths: [], formerly: [] };
    const [from] = foreignLabels(label ? [...result.held, label] : result.held, { provider, boundary }, config).filter(
      (foreign) => result.held.some((known) => keyOf(known) === keyOf(foreign)),
    );
    const to = label?.name ?? provider;
    if (from && to !== previous) {
      result.crossings.push({ from, to, step, certainty: weak.has(keyOf(from)) ? 'likely' : step.certainty });
    }
    previous = from && to;
    if (label) hold(label, step.certainty === 'certain');
  }

  for (const step of steps) {
    if (step.kind === 'replies') reply(step);
    else if (step.kind === 'branch') result.branches.set(step.uuid, result.held);
    else if (step.kind === 'label' && !freed.has(keyOf(step.label))) hold(step.label, true);
    else if (step.kind === 'release') {
      freed.add(step.key);
      result.released = true;
      if (step.key === UNKNOWN_ORIGIN) result.unplaced = undefined;
      result.held = result.held.filter((label) => keyOf(label) !== step.key);
    }
  }
  return result;
}
