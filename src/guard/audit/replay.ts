// Replays a conversation's steps through the guard's policy, to see whether it left a boundary.
import type { GuardConfig } from '../policy/config.js';
import { objectionToConversation, objectionToFile } from '../policy/decide.js';
import { currentLabels, type Label, labelKey, labelOf, providerLabel } from '../policy/label.js';
import { ownersOf, type SessionPlace } from '../policy/place.js';
import { PROVIDERS, type Provider } from '../policy/provider.js';
import { UNKNOWN_ORIGIN } from '../state/marks.js';
import type { ReplyRun, TimelineStep, Touch } from '../transcript/timeline-step.js';

export interface BoundaryCrossing {
  from: Label;
  /** A boundary's name, or the provider where it is open. */
  to: string;
  step: ReplyRun;
  certainty: ReplyRun['certainty'];
  /** Set where it was not the conversation that was the boundary's, but its folder or a file. */
  touch?: Touch;
}

export interface Replay {
  providers: Provider[];
  /** The labels at the end, less what was released. */
  held: Label[];
  /** Also those that were released. */
  everHeld: Label[];
  released: boolean;
  crossings: BoundaryCrossing[];
  /** The first replies that may have been a crossing, or may have come before one. */
  unplaced: ReplyRun | undefined;
  /** The labels at each row that another transcript starts from. */
  branches: Map<string, Label[]> | undefined;
}

/** Only these put a mark of their own in their ids. */
const hasOwnIds = (provider: Provider): boolean => provider === 'bedrock' || provider === 'vertex';

/** Ids name no account, so replies from a provider count as those of the boundary that the conversation has there. */
function labelAt({ provider, stamped }: ReplyRun, held: readonly Label[]): Label | undefined {
  if (stamped || !provider) return stamped?.label;
  return (
    held.find((label) => label.provider === provider) ??
    (PROVIDERS[provider].enclosed ? providerLabel(provider) : undefined)
  );
}

function isUnplaced({ provider, certainty, stamped }: ReplyRun, held: readonly Label[]): boolean {
  if (stamped) return false;
  const lookAlike = provider === 'anthropic' && held.some((label) => !hasOwnIds(label.provider));
  return !provider || (lookAlike && (certainty === 'likely' || held.some((label) => label.provider === provider)));
}

/** It is built from the label, since the boundary may have gone from the config. */
function placeOf(provider: Provider, label: Label | undefined): SessionPlace {
  return { provider, boundary: label && { ...label, env: {}, paths: [], formerly: [] } };
}

/** A release names the label as it was then, and the boundary may have been renamed or changed since. */
export function isReleasedBy(key: string, label: Label, config: GuardConfig): boolean {
  const [, name, fingerprint] = /^(.+)\.([0-9a-f]{16})$/.exec(key) ?? [];
  if (!name || !fingerprint || !label.fingerprint) return key === labelKey(label);
  return currentLabels([{ name, provider: label.provider, fingerprint }, label], config).length === 1;
}

/** Asks the guard's policy about replies made on `provider`, under `label` or open. Gives the label that they left. */
function leftBoundary(
  held: readonly Label[],
  provider: Provider,
  label: Label | undefined,
  config: GuardConfig,
): Label | undefined {
  // With the replies' own label among them, going from a provider to a named boundary on it counts as an adoption.
  const labels = label ? [...held, label] : held;
  const objection = objectionToConversation({ labels, unknownOrigin: false }, placeOf(provider, label), config);
  return objection?.kind === 'crossing' ? objection.foreign : undefined;
}

/** `inherited` are the labels that a fork had from its source. */
export function replay(steps: readonly TimelineStep[], inherited: readonly Label[], config: GuardConfig): Replay {
  const result: Replay = {
    providers: [],
    held: currentLabels(inherited, config),
    everHeld: [...inherited],
    released: false,
    crossings: [],
    unplaced: undefined,
    branches: undefined,
  };
  /** The labels that rest on weak ids alone. */
  const weak = new Set<string>();
  const freed = new Set<string>();
  let previous: string | undefined;
  /** The touches that the next request carries. */
  const carried: Touch[] = [];
  const touchCrossings = new Set<string>();
  /** Ids name no account, so the first boundary on their provider whose paths it touched is taken to be it. */
  let presumed: Label | undefined;
  let last: { step: ReplyRun; provider: Provider; label: Label | undefined } | undefined;

  function hold(label: Label, certain: boolean): void {
    if (certain) weak.delete(labelKey(label));
    else if (!result.held.some((known) => labelKey(known) === labelKey(label))) weak.add(labelKey(label));
    result.held = currentLabels([...result.held, label], config);
  }

  function judgeTouch(touch: Touch, step: ReplyRun, provider: Provider, label: Label | undefined): void {
    const isExact = step.stamped !== undefined || label?.fingerprint !== undefined;
    const owners = isExact ? [] : ownersOf([touch.path], config);
    const sameProvider = owners.find((owner) => label && owner.provider === provider);
    if (sameProvider && presumed?.provider !== provider) presumed = labelOf(sameProvider);
    const here = sameProvider ? presumed : label;
    const objection = objectionToFile([touch.path], placeOf(provider, here), config);
    if (objection?.kind !== 'file') return;
    const from = labelOf(objection.owner);
    if (!isExact && isUnplaced({ ...step, provider }, [from])) {
      result.unplaced ??= step;
      return;
    }
    const to = here?.name ?? provider;
    const key = `${touch.through} ${from.name} ${to}`;
    if (touchCrossings.has(key)) return;
    touchCrossings.add(key);
    result.crossings.push({ from, to, step, touch, certainty: sameProvider ? 'likely' : step.certainty });
  }

  function reply(step: ReplyRun): void {
    const { provider } = step;
    const touches = carried.splice(0);
    if (!provider || isUnplaced(step, result.held)) {
      // Requests fail all the time, and one from an open conversation had nothing to keep in.
      if (!step.unanswered || result.held.length + touches.length > 0) result.unplaced ??= step;
      return;
    }
    if (result.providers.at(-1) !== provider) result.providers.push(provider);
    const stepLabel = labelAt(step, result.held);
    const [label] = currentLabels(stepLabel ? [stepLabel] : [], config);
    const from = leftBoundary(result.held, provider, label, config);
    const to = label?.name ?? provider;
    if (from && to !== previous) {
      result.crossings.push({ from, to, step, certainty: weak.has(labelKey(from)) ? 'likely' : step.certainty });
    }
    previous = from && to;
    for (const touch of touches) judgeTouch(touch, step, provider, label);
    last = { step, provider, label };
    if (label) hold(label, step.certainty === 'certain');
  }

  for (const step of steps) {
    if (step.kind === 'replies') reply(step);
    else if (step.kind === 'touch') carried.push(step);
    else if (step.kind === 'branch') result.branches = (result.branches ?? new Map()).set(step.uuid, result.held);
    else if (step.kind === 'label' && !freed.has(labelKey(step.label))) hold(step.label, true);
    else if (step.kind === 'release') {
      freed.add(step.key);
      result.everHeld.push(...result.held);
      result.released = true;
      if (step.key === UNKNOWN_ORIGIN) result.unplaced = undefined;
      result.held = result.held.filter((label) => !isReleasedBy(step.key, label, config));
    }
  }
  result.everHeld.push(...result.held, ...steps.flatMap((step) => (step.kind === 'label' ? step.label : [])));
  // The client sends a tool's result at once, and may have been killed before it wrote anything more.
  for (const touch of carried) {
    if (last) judgeTouch(touch, { ...last.step, certainty: 'likely' }, last.provider, last.label);
  }
  return result;
}
