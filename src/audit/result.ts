// A judged transcript as a result of the record. Nothing here comes from a conversation's text.
import { basename } from 'node:path';
import { count } from '../base/text.js';
import type { Config } from '../boundary/config.js';
import { describeLabel, type Label, providerLabel, settle } from '../boundary/label.js';
import { PROVIDERS } from '../boundary/provider.js';
import type { AuditResult, Evidence } from '../evidence/record.js';
import { conversationAt } from '../state/transcripts.js';
import type { Judged } from './forks.js';
import type { Crossing } from './judge.js';
import type { Replies } from './trail.js';

const MAX_LISTED = 20;

const dateOf = ({ time }: Replies): string | undefined =>
  Number.isNaN(time) ? undefined : new Date(time).toISOString();
const whereIs = ({ line, file }: Replies): string =>
  file ? `line ${line} of its subagent ${basename(file)}` : `line ${line}`;

function evidenceOf(step: Replies): Evidence {
  const basis = step.witnessed ? "the guard's own record" : `their ids, ${step.certainty}`;
  const place = step.witnessed?.label
    ? describeLabel(step.witnessed.label)
    : step.provider && PROVIDERS[step.provider].title;
  const replies = place ? `Replies from ${place} (by ${basis})` : 'Replies whose ids name no provider';
  const request = `A request with no reply, ${place ? `likely to ${place}` : 'to an unknown place'}`;
  const text = step.unanswered ? request : replies;
  return { kind: 'row', label: whereIs(step), text: dateOf(step) ? `${text}, from ${dateOf(step)}` : text };
}

function leak({ from, to, step, certainty }: Crossing, { source, judgement }: Judged): string {
  const there = step.provider === to ? PROVIDERS[step.provider].title : `"${to}"`;
  const more = judgement.crossings.length - 1;
  return [
    `It crossed from ${describeLabel(from)} to ${there} at ${whereIs(step)}${dateOf(step) ? `, on ${dateOf(step)}` : ''} (${certainty}).`,
    ...(step.unanswered ? ['The request got no reply, but it carried the conversation.'] : []),
    ...(source ? [`It is a fork of ${basename(source)}.`] : []),
    ...(more > 0 ? [`It crossed ${count(more, 'more time')}.`] : []),
  ].join(' ');
}

type Finding = Pick<AuditResult, 'verdict' | 'reason' | 'fix'>;

function unsure(judged: Judged, labels: readonly Label[]): Finding | undefined {
  const { doubt, judgement, sourceMissing, steps } = judged;
  const { unplaced, providers, held, released } = judgement;
  const finding = (reason: string, fix: string): Finding => ({ verdict: 'inconclusive', reason, fix });
  if (doubt)
    return finding(`${doubt}.`, 'Make the file readable or restore it, and audit again; or review it by hand.');
  const fix = "Check the providers' own request logs for its dates.";
  if (unplaced && providers.length === 0 && labels.length === 0) {
    return finding('Unknown origin: nothing tells which provider made its replies.', fix);
  }
  if (unplaced?.unanswered) {
    return finding(`The request at ${whereIs(unplaced)} got no reply, and nothing tells where it was sent.`, fix);
  }
  if (unplaced) return finding(`Nothing tells where the replies from ${whereIs(unplaced)} were made.`, fix);
  if (sourceMissing && steps.some((step) => step.kind === 'replies' && !step.witnessed)) {
    return finding(
      'It begins with the summary of an earlier conversation, whose transcript was not among those read.',
      "Audit the whole project's folder. If that transcript is gone, check the providers' own request logs.",
    );
  }
  // A boundary's folder and the older plugin's mark carry no date.
  const undated = labels.find((label) => !held.some(({ provider }) => provider === label.provider));
  if (undated && providers.length > 0 && !released) {
    return finding(
      `It belongs to ${describeLabel(undated)}, and nothing tells whether it did before its replies.`,
      fix,
    );
  }
  return undefined;
}

function clean({ found, judgement: { providers, released, held } }: Judged, [label]: readonly Label[]): string {
  if (found.parent)
    return `It shows no crossing by itself. Its replies also count for its parent, ${basename(found.parent)}.`;
  if (released && held.length === 0) return 'It was released from its boundary, and did not cross before that.';
  if (providers.length === 0)
    return label
      ? `It belongs to ${describeLabel(label)}, and has no replies.`
      : 'Unknown origin: it has no replies, and nothing labels it.';
  if (!label) return 'It was never in a boundary.';
  const entered = providers[0] !== label.provider;
  return entered
    ? `It entered ${describeLabel(label)} from the open side, and stayed there.`
    : `It stayed in ${describeLabel(label)}.`;
}

/** `home` is the label of the boundary's folder that holds the transcript. */
export function resultOf(judged: Judged, home: Label | undefined, config: Config): AuditResult {
  const { found, steps, doubt, olderMark, judgement } = judged;
  const labels = settle(
    [...judgement.held, ...(home ? [home] : []), ...(olderMark ? [providerLabel('bedrock')] : [])],
    config,
  );
  const [first] = judgement.crossings;
  const fix =
    'What it held before that line was sent there: tell whoever owns that data. `cofferdam install` keeps it from ' +
    'happening again.';
  const finding: Finding = first
    ? { verdict: 'leaked', reason: leak(first, judged), fix }
    : (unsure(judged, labels) ?? { verdict: 'isolated', reason: clean(judged, labels) });
  return {
    id: basename(conversationAt(found.path).sessionId),
    ...finding,
    path: found.path,
    providers: judgement.providers,
    boundary: labels[0]?.name ?? null,
    crossings: judgement.crossings.slice(0, MAX_LISTED).map(({ from, to, step, certainty }) => ({
      from: from.name,
      to,
      line: step.line,
      ...(dateOf(step) && { at: dateOf(step) }),
      certainty,
    })),
    controls: [{ name: 'read', passed: !doubt, detail: doubt ? `${doubt}.` : 'Every line was read.' }],
    evidence: steps
      .filter((step) => step.kind === 'replies')
      .slice(0, MAX_LISTED)
      .map(evidenceOf),
  };
}
