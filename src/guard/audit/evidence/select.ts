// Which transcripts, and what of each, bear on one boundary in one period.
import { statSync } from 'node:fs';
import type { GuardConfig } from '../../policy/config.js';
import { isSameBoundary, type Label } from '../../policy/label.js';
import { ownersOf } from '../../policy/place.js';
import type { Turn } from '../../transcript/turns.js';
import { type Tie, tieOf } from '../boundary-conversations.js';
import type { AuditedTranscript } from '../read-all.js';
import { type BoundaryCrossing, isReleasedBy } from '../replay.js';
import { overlaps, type Period } from './period.js';

export interface Scope {
  boundary: Label;
  period: Period;
  config: GuardConfig;
}

export interface Selection {
  transcript: AuditedTranscript;
  tie: Tie;
  /** Those in the period, while it was the boundary's. */
  turns: Turn[];
  crossings: BoundaryCrossing[];
  /** It has a crossing of the boundary's that is left out. */
  crossedAtAnotherTime: boolean;
}

/** The times at which a person freed it from this boundary. */
export function releasesOf({ steps }: AuditedTranscript, { boundary, config }: Scope): number[] {
  return steps.flatMap((step) =>
    step.kind === 'release' && isReleasedBy(step.key, boundary, config) ? step.time : [],
  );
}

/** A part that cannot be read has no date, but it is no later than the file. */
export function mayHideTurns({ doubt, found }: AuditedTranscript, { since }: Period): boolean {
  if (doubt === undefined) return false;
  return found.fault !== undefined || !(Number(statSync(found.path, { throwIfNoEntry: false })?.mtimeMs) < since);
}

function namesBoundary({ from, to, touch }: BoundaryCrossing, { boundary, config }: Scope): boolean {
  const owners = touch ? ownersOf([touch.path], config) : [];
  return isSameBoundary(from, boundary, config) || [to, ...owners.map(({ name }) => name)].includes(boundary.name);
}

/** Undefined when nothing of it bears on the boundary in the period. */
export function select(transcript: AuditedTranscript, scope: Scope): Selection | undefined {
  const { boundary, period, config } = scope;
  const tie = tieOf(transcript, boundary, config);
  if (!tie) return undefined;

  const releases = tie === 'released' ? releasesOf(transcript, scope) : [];
  const releasedAt = releases.length > 0 ? Math.max(...releases) : Number.NaN;
  const wasHeldAt = (time: number): boolean => tie !== 'outsider' && !(time > releasedAt);
  const active = (transcript.turns ?? []).filter(({ began, ended }) => overlaps(period, began, ended));
  const turns = active.filter(({ began }) => wasHeldAt(began));

  // A conversation with two labels is said to cross from the first, whichever that is, so all its crossings count.
  const all = transcript.replayed.crossings.filter((each) => wasHeldAt(each.step.time) || namesBoundary(each, scope));
  // Only the first turn of a stay outside is a crossing, and every later one sends it all again.
  const stayedIn = active.every(({ stamped }) => stamped?.label && isSameBoundary(stamped.label, boundary, config));
  const crossings = all.filter(({ step, touch }) => {
    const began = (touch ?? step).time;
    return overlaps(period, began, stayedIn ? step.time : Number.POSITIVE_INFINITY);
  });

  const { unplaced } = transcript.replayed;
  const isUnplaced = unplaced !== undefined && (active.length > 0 || overlaps(period, unplaced.time));
  if (turns.length + crossings.length === 0 && !isUnplaced && !mayHideTurns(transcript, period)) return undefined;
  return { transcript, tie, turns, crossings, crossedAtAnotherTime: crossings.length < all.length };
}
