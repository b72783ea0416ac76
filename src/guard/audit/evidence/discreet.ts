// A transcript's result, fit to be handed to one client. It is drawn from a copy that is built field by field, so a
// name or a path gets into it only where this file lets it.

import type { AuditResult } from '../../../evidence/record.js';
import { reachVerdict } from '../../../evidence/verdict.js';
import { isSameBoundary, type Label } from '../../policy/label.js';
import { ownersOf } from '../../policy/place.js';
import { isProvider } from '../../policy/provider.js';
import { conversationAt } from '../../state/transcripts.js';
import type { ReplyRun } from '../../transcript/timeline-step.js';
import { controlsOf } from '../controls.js';
import { livePath } from '../find.js';
import type { AuditedTranscript } from '../read-all.js';
import { resultOf } from '../result.js';
import type { Scope, Selection } from './select.js';

/** No boundary's name has a space in it. */
export const ANOTHER = 'another boundary';
export const SEE_FULL_AUDIT =
  '`cofferdam audit`, with no --boundary, shows which and why. Keep its output to yourself.';

export function idOf({ found }: AuditedTranscript): string {
  return conversationAt(livePath(found.path)).sessionId;
}

/** It began as another client's or lies in their folder; or, with no label of a client's, it worked in their paths. */
export function isAnothers({ everLabelled, steps, home }: AuditedTranscript, { boundary, config }: Scope): boolean {
  const isOther = (label: Label): boolean => !isSameBoundary(label, boundary, config);
  const first = everLabelled.find(({ fingerprint }) => fingerprint);
  if (home && isOther(home)) return true;
  if (first) return isOther(first);
  return steps.some(
    (step) => step.kind === 'touch' && ownersOf([step.path], config).some(({ name }) => name !== boundary.name),
  );
}

function discreetCopy({ transcript, crossings }: Selection, id: string, scope: Scope): AuditedTranscript {
  const { boundary, period, config } = scope;
  const { replayed, steps, doubt, sourceMissing = false } = transcript;
  const label = (given: Label): Label => {
    if (isSameBoundary(given, boundary, config)) return boundary;
    return given.fingerprint ? { name: ANOTHER, provider: given.provider, fingerprint: ANOTHER } : given;
  };
  const run = ({ provider, certainty, stamped, unanswered, line, time, file }: ReplyRun): ReplyRun => ({
    kind: 'replies',
    provider,
    certainty,
    line,
    time,
    unanswered,
    stamped: stamped && { label: stamped.label && label(stamped.label) },
    file: file && 'transcript',
  });
  const isInTime = ({ time }: ReplyRun): boolean => !(time > period.until);
  const all = transcript.labels.map(label);
  // A result shows the first label as the conversation's boundary.
  const labels = [...all.filter((each) => each === boundary), ...all.filter((each) => each !== boundary)];
  return {
    found: { path: `${id}.jsonl`, size: 0 },
    folder: undefined,
    home: undefined,
    labels,
    everLabelled: [],
    inherited: [],
    claimed: [],
    olderMark: false,
    hasParent: false,
    sourceMissing,
    doubt: doubt && 'Part of it, of its subagents or of its marks cannot be read',
    steps: steps.flatMap((step) => (step.kind === 'replies' && isInTime(step) ? run(step) : [])),
    replayed: {
      providers: replayed.providers,
      released: replayed.released,
      everHeld: [],
      branches: new Map(),
      held: replayed.held.map(label),
      unplaced: replayed.unplaced && isInTime(replayed.unplaced) ? run(replayed.unplaced) : undefined,
      crossings: crossings.map(({ from, to, step, certainty, touch }) => ({
        from: label(from),
        to: to === boundary.name || isProvider(to) ? to : ANOTHER,
        step: run(step),
        certainty,
        touch: touch && { ...touch, path: '', file: touch.file && 'transcript' },
      })),
    },
  };
}

/** `id` is the conversation's own, or what stands in for it. */
export function discreetResultOf(selection: Selection, id: string, scope: Scope): AuditResult {
  const copy = discreetCopy(selection, id, scope);
  const result = resultOf(copy);
  if (result.verdict === 'leaked') return result;
  if (result.verdict === 'inconclusive') return copy.doubt ? { ...result, fix: SEE_FULL_AUDIT } : result;

  const { name } = scope.boundary;
  const isUnadopted = selection.tie === 'unadopted';
  const detail = isUnadopted
    ? `It worked in a folder of "${name}", and nothing tells which account it used.`
    : `It is known whether it belongs to "${name}".`;
  const { controls } = controlsOf(copy, copy.labels);
  return {
    ...result,
    ...reachVerdict({
      controls: [...controls, { name: 'attributed', passed: !isUnadopted, detail }],
      leak: undefined,
      clean: selection.crossedAtAnotherTime ? 'It crossed outside this period, and not in it.' : result.reason,
    }),
    ...(isUnadopted && { fix: `If it ran on this boundary's account, say so: \`cofferdam adopt ID ${name}\`.` }),
  };
}
