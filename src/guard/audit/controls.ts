// What must hold of a transcript before "no crossing shows" means that there was none.
import { basename } from 'node:path';
import type { Control } from '../../evidence/record.js';
import { describeLabel, type Label } from '../policy/label.js';
import type { ReplyRun, Touch } from '../transcript/timeline-step.js';
import type { ReplayedTranscript } from './forks.js';

/** Why a control failed, and what the user can do about it. */
interface Doubt {
  detail: string;
  fix: string;
}

const CHECK_LOGS = "Check the providers' own request logs for its dates.";

export function lineOf({ line, file }: ReplyRun | Touch): string {
  return file ? `line ${line} of its subagent ${basename(file)}` : `line ${line}`;
}

function unread({ doubt }: ReplayedTranscript): Doubt | undefined {
  if (!doubt) return undefined;
  return { detail: `${doubt}.`, fix: 'Make the file readable or restore it, and audit again; or review it by hand.' };
}

function unplacedReplies({ replayed }: ReplayedTranscript, labels: readonly Label[]): Doubt | undefined {
  const { unplaced, providers } = replayed;
  if (!unplaced) return undefined;
  if (providers.length === 0 && labels.length === 0) {
    return { detail: 'Unknown origin: nothing tells which provider made its replies.', fix: CHECK_LOGS };
  }
  const detail = unplaced.unanswered
    ? `The request at ${lineOf(unplaced)} got no reply, and nothing tells where it was sent.`
    : `Nothing tells where the replies from ${lineOf(unplaced)} were made.`;
  return { detail, fix: CHECK_LOGS };
}

/** A turn that ran under the guard was checked against the source's labels then, so it needs no source now. */
function missingSource({ sourceMissing, steps }: ReplayedTranscript): Doubt | undefined {
  if (!sourceMissing || !steps.some((step) => step.kind === 'replies' && !step.stamped)) return undefined;
  return {
    detail: 'It begins with the summary of an earlier conversation, whose transcript was not among those read in full.',
    fix: "Audit the whole project's folder. If that transcript is gone, check the providers' own request logs.",
  };
}

/** A boundary's folder and the older plugin's mark carry no date. */
function undatedLabel({ replayed }: ReplayedTranscript, labels: readonly Label[]): Doubt | undefined {
  const { held, providers, released } = replayed;
  const undated = labels.find((label) => !held.some(({ provider }) => provider === label.provider));
  if (!undated || providers.length === 0 || released) return undefined;
  const detail = `It belongs to ${describeLabel(undated)}, and nothing tells whether it did before its replies.`;
  return { detail, fix: CHECK_LOGS };
}

/** `labels` are all that it has at its end. `fix` is for the first control that failed. */
export function controlsOf(
  transcript: ReplayedTranscript,
  labels: readonly Label[],
): { controls: [Control, Control]; fix: string | undefined } {
  const notRead = unread(transcript);
  const notPlaced =
    unplacedReplies(transcript, labels) ?? missingSource(transcript) ?? undatedLabel(transcript, labels);
  return {
    controls: [
      { name: 'read', passed: !notRead, detail: notRead?.detail ?? 'Every line was read.' },
      { name: 'placed', passed: !notPlaced, detail: notPlaced?.detail ?? 'Every reply that was read was placed.' },
    ],
    fix: (notRead ?? notPlaced)?.fix,
  };
}
