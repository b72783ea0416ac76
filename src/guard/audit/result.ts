// A replayed transcript as a result of the record. Nothing here comes from a conversation's text.
import { basename } from 'node:path';
import { count } from '../../base/text.js';
import type { AuditResult, Evidence } from '../../evidence/record.js';
import { reachVerdict } from '../../evidence/verdict.js';
import { describeLabel, type Label } from '../policy/label.js';
import { PROVIDERS } from '../policy/provider.js';
import { conversationAt } from '../state/transcripts.js';
import type { ReplyRun, Touch } from '../transcript/timeline-step.js';
import { controlsOf, lineOf } from './controls.js';
import type { ReplayedTranscript } from './forks.js';
import type { AuditedTranscript } from './read-all.js';
import type { BoundaryCrossing } from './replay.js';

const MAX_LISTED = 20;
const FIX_FOR_LEAK =
  'What it held before that line was sent there: tell whoever owns that data. `cofferdam install` keeps it from ' +
  'happening again.';

const dateOf = ({ time }: ReplyRun | Touch): string | undefined =>
  Number.isNaN(time) ? undefined : new Date(time).toISOString();

function evidenceOf(step: ReplyRun): Evidence {
  const basis = step.stamped ? "the guard's own record" : `their ids, ${step.certainty}`;
  const place = step.stamped?.label
    ? describeLabel(step.stamped.label)
    : step.provider && PROVIDERS[step.provider].title;
  const replies = place ? `Replies from ${place} (by ${basis})` : 'Replies whose ids name no provider';
  const request = `A request with no reply, ${place ? `likely to ${place}` : 'to an unknown place'}`;
  const text = step.unanswered ? request : replies;
  return { kind: 'row', label: lineOf(step), text: dateOf(step) ? `${text}, from ${dateOf(step)}` : text };
}

function describeLeak(crossing: BoundaryCrossing, { source, replayed }: ReplayedTranscript): string {
  const { from, to, step, certainty, touch } = crossing;
  const there = step.provider === to ? PROVIDERS[step.provider].title : `"${to}"`;
  const at = touch ?? step;
  const when = dateOf(at) ? `${lineOf(at)}, on ${dateOf(at)}` : lineOf(at);
  const more = replayed.crossings.length - 1;

  const owner = describeLabel(from);
  const what = {
    conversation: `It crossed from ${owner} to ${there}`,
    folder: `It worked in a folder of ${owner} with replies from ${there},`,
    file: `It took a file of ${owner} to ${there}`,
  }[touch?.through ?? 'conversation'];
  const sentences = [`${what} at ${when} (${certainty}).`];
  if (step.unanswered) sentences.push('The request got no reply, but it carried the conversation.');
  if (source) sentences.push(`It is a fork of ${basename(source)}.`);
  if (more > 0) sentences.push(`It crossed ${count(more, 'more time')}.`);
  return sentences.join(' ');
}

function describeClean({ found, replayed, hasParent }: ReplayedTranscript, [label]: readonly Label[]): string {
  const { providers, released, held } = replayed;
  if (hasParent && found.parent) {
    return `It shows no crossing by itself. Its replies also count for its parent, ${basename(found.parent)}.`;
  }
  if (released && held.length === 0) return 'It was released from its boundary, and did not cross before that.';
  if (!label) {
    const hasReplies = providers.length > 0;
    return hasReplies ? 'It was never in a boundary.' : 'Unknown origin: it has no replies, and nothing labels it.';
  }
  const boundary = describeLabel(label);
  if (providers.length === 0) return `It belongs to ${boundary}, and has no replies.`;
  if (providers[0] === label.provider) return `It stayed in ${boundary}.`;
  return `It entered ${boundary} from the open side, and stayed there.`;
}

export function resultOf(transcript: AuditedTranscript): AuditResult {
  const { found, steps, labels, replayed } = transcript;
  const [first] = replayed.crossings;
  const { controls, fix: fixForDoubt } = controlsOf(transcript, labels);
  const fix = first ? FIX_FOR_LEAK : fixForDoubt;
  return {
    id: basename(conversationAt(found.path).sessionId),
    ...reachVerdict({
      controls,
      leak: first && describeLeak(first, transcript),
      clean: describeClean(transcript, labels),
    }),
    ...(fix && { fix }),
    path: found.path,
    providers: replayed.providers,
    boundary: labels[0]?.name ?? null,
    crossings: replayed.crossings.slice(0, MAX_LISTED).map(({ from, to, step, certainty, touch }) => ({
      from: from.name,
      to,
      line: (touch ?? step).line,
      ...(dateOf(touch ?? step) && { at: dateOf(touch ?? step) }),
      certainty,
      ...(touch && { through: touch.through }),
    })),
    evidence: steps
      .filter((step) => step.kind === 'replies')
      .slice(0, MAX_LISTED)
      .map(evidenceOf),
  };
}
