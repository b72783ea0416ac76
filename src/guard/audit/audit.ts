// `cofferdam audit`: has a conversation already left its boundary?
import type { OnProgress } from '../../base/progress.js';
import { count } from '../../base/text.js';
import { type AuditRecord, type AuditResult, recordHeader } from '../../evidence/record.js';
import { overallVerdict } from '../../evidence/verdict.js';
import { foldersOf } from '../launcher/client-files/folders.js';
import type { Env } from '../policy/provider.js';
import { readHistory } from '../state/history.js';
import { addMark } from '../state/marks.js';
import { loadGuardConfig, type State } from '../state/state.js';
import { conversationAt } from '../state/transcripts.js';
import type { ReplayedTranscript } from './forks.js';
import { type AuditedTranscript, readTranscripts } from './read-all.js';
import { resultOf } from './result.js';

export const NOTES = [
  'A side request, such as /btw, a title or a summary, or a prompt that was interrupted, may leave no trace in a transcript, so a conversation with no crossing here may still have crossed.',
  'Providers are told by their ids, which a gateway can strip or mint. Ids do not tell two accounts with one provider apart: only turns that ran under the guard do.',
  'Only transcripts that are still on disk are read. Claude Code deletes old ones, and memory and prompt history are not followed.',
  "A boundary's files are judged by the `paths` of today, and only where a tool call or its output names them. A program can open what it never names.",
];

export interface AuditOptions {
  /** Files and folders. With none, the default config folder and every boundary's. */
  paths: readonly string[];
  /** Also marks each conversation with the boundary that it was held in. */
  label: boolean;
  env: Env;
  signal: AbortSignal;
  onProgress: OnProgress;
}

/** The guard's own reading decides, so that nothing is marked that it would take for open. Returns how many were. */
async function markAll(state: State, all: readonly ReplayedTranscript[], signal: AbortSignal): Promise<number> {
  let marked = 0;
  for (const { found, replayed, inherited, olderMark } of all) {
    if (signal.aborted) break;
    const wasInBoundary = replayed.held.length > 0 || olderMark;
    if (found.parent || found.fault || !wasInBoundary) continue;
    const conversation = conversationAt(found.path);
    const { labels } = await readHistory(state, conversation, { labels: inherited });
    for (const label of labels) await addMark(state, conversation, label);
    if (labels.length > 0) marked++;
  }
  return marked;
}

/** Empties the list as it goes, so that tens of thousands of transcripts are not held beside their results. */
function takeResults(transcripts: AuditedTranscript[]): AuditResult[] {
  const results: AuditResult[] = [];
  for (let last = transcripts.pop(); last; last = transcripts.pop()) results.push(resultOf(last));
  return results.reverse();
}

export function summaryOf(results: readonly AuditResult[], stopped: boolean): string {
  const having = (verdict: string): number => results.filter((result) => result.verdict === verdict).length;
  const leaked = having('leaked');
  const unsure = having('inconclusive');
  const all = count(results.length, 'transcript');
  const rest = unsure > 0 ? ` ${count(unsure, 'transcript')} could not be judged.` : '';
  if (results.length === 0 && !stopped) return 'No transcript was found, so there is nothing to judge.';
  const head = leaked > 0 ? `${leaked} of ${all} left a boundary.` : `No crossing shows in ${all}.`;
  return `${head}${rest}${stopped ? ' The audit was stopped before its end.' : ''}`;
}

export async function audit(options: AuditOptions): Promise<AuditRecord> {
  const startedAt = new Date();
  const folders = foldersOf(options.env);
  const config = await loadGuardConfig(folders.state);
  const { roots, transcripts, skipped } = await readTranscripts(folders, config, options);
  const marked = options.label
    ? [`Labelled ${count(await markAll(folders.state, transcripts, options.signal), 'conversation')}.`]
    : [];
  const results = takeResults(transcripts);
  const stopped = options.signal.aborted;
  const finished = { name: 'finished', passed: !stopped, detail: 'The audit must come to its end.' };
  return {
    ...recordHeader('audit', startedAt),
    verdict: overallVerdict(results, [finished]),
    reason: [summaryOf(results, stopped), ...marked].join(' '),
    ...(stopped && { partial: true }),
    subject: { paths: roots.join(', ') },
    settings: { label: options.label },
    results,
    notTested: skipped > 0 ? [{ what: count(skipped, 'transcript'), why: 'The audit was stopped.' }] : [],
    notes: NOTES,
  };
}
