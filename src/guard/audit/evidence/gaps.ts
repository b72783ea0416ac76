// What one boundary's evidence cannot vouch for, beside the transcripts that it lists.
import { count } from '../../../base/text.js';
import type { AuditResult, BoundaryEvidence, NotTested } from '../../../evidence/record.js';
import { reachVerdict } from '../../../evidence/verdict.js';
import type { BoundaryFolder } from '../../launcher/client-files/folders.js';
import { agentsUsedIn } from '../../launcher/exec/homes.js';
import { isSameBoundary, labelKey } from '../../policy/label.js';
import type { HostLog } from '../../seal/host-log.js';
import type { DecisionLog } from '../../state/log.js';
import { readMarks } from '../../state/marks.js';
import { snapshotFiles } from '../../state/snapshot-files.js';
import type { State } from '../../state/state.js';
import { mayBeAnyones, tieOf } from '../boundary-conversations.js';
import type { AuditedTranscript } from '../read-all.js';
import { idOf, SEE_FULL_AUDIT } from './discreet.js';
import { overlaps } from './period.js';
import { mayHideTurns, type Scope } from './select.js';

function doubtful(id: string, detail: string, fix: string): AuditResult {
  const conclusion = reachVerdict({ controls: [{ name: 'read', passed: false, detail }], leak: undefined, clean: '' });
  return { id, ...conclusion, fix, path: `(${id})`, providers: [], boundary: null, crossings: [], evidence: [] };
}

/** Results for what may be a crossing, and shows in no transcript of the boundary's. */
export function doubtsOf(
  transcripts: readonly AuditedTranscript[],
  results: readonly AuditResult[],
  { decisions }: BoundaryEvidence,
  { log, hostLog }: { log: DecisionLog; hostLog: HostLog },
  { boundary, period, config }: Scope,
): AuditResult[] {
  const doubts: AuditResult[] = [];
  const unread = transcripts.filter(
    (each) => mayBeAnyones(each) && !tieOf(each, boundary, config) && mayHideTurns(each, period),
  );
  if (unread.length > 0) {
    const detail = `${count(unread.length, 'transcript')} could not be read in full, and may be this boundary's.`;
    doubts.push(doubtful('unread', detail, SEE_FULL_AUDIT));
  }
  const leaked = new Set(results.flatMap(({ id, verdict }) => (verdict === 'leaked' ? id : [])));
  const warned = decisions.filter(({ event, conversation = '' }) => event === 'crossing' && !leaked.has(conversation));
  if (warned.length > 0) {
    const detail = `In warn mode the guard let through ${count(warned.length, 'thing')} that it would have blocked.`;
    doubts.push(doubtful('warnings', detail, `Review them with \`cofferdam log ${boundary.name}\`.`));
  }
  if (log.faults.length > 0) {
    const detail = `${count(log.faults.length, 'entry', 'entries')} of the decision log could not be read.`;
    doubts.push(doubtful('log', detail, '`cofferdam log` names the files.'));
  }
  if (hostLog.faults.length > 0) {
    const detail = `${count(hostLog.faults.length, 'run')} in the host log could not be read, and may be this boundary's.`;
    doubts.push(doubtful('hosts', detail, '`cofferdam log --hosts` names the files.'));
  }
  return doubts;
}

/** The agents that `exec` gave a home in the boundary's folder. */
export function otherAgentsOf(folders: readonly BoundaryFolder[], { boundary, config }: Scope): NotTested[] {
  const own = folders.filter(({ label }) => label && isSameBoundary(label, boundary, config));
  return [...new Set(own.flatMap(({ path }) => agentsUsedIn(path)))].map((title) => ({
    what: `Conversations in ${title}`,
    why: "Only Claude Code's transcripts are read.",
  }));
}

/** How many conversations the guard marked as the boundary's in the period, whose transcripts were not found. */
export async function countMissing(
  given: State,
  transcripts: readonly AuditedTranscript[],
  { boundary, period, config }: Scope,
): Promise<number> {
  const state = { ...given, files: snapshotFiles(given.files) };
  const found = new Set(transcripts.map((each) => idOf(each).toLowerCase()));
  let missing = 0;
  for (const { name } of await state.files.list(`${state.root}/marks`)) {
    const sessionId = /^session-(.+)/.exec(name)?.[1];
    if (!sessionId || found.has(sessionId)) continue;
    // Damaged marks of a conversation that is gone tell nothing of whose it was.
    const marks = await readMarks(state, { sessionId }).catch(() => undefined);
    const label = marks?.labels.find((each) => isSameBoundary(each, boundary, config));
    if (label && overlaps(period, Date.parse(marks?.since[labelKey(label)] ?? ''))) missing++;
  }
  return missing;
}

export function notTestedOf(
  transcripts: readonly AuditedTranscript[],
  { turns }: BoundaryEvidence,
  { missing, keptSince }: { missing: number; keptSince: string | undefined },
  { boundary, period, config }: Scope,
): NotTested[] {
  const unguarded = turns.total - turns.guarded;
  const hasUnclaimed = transcripts.some(
    (each) => each.labels.some(({ name }) => name === boundary.provider) && !tieOf(each, boundary, config),
  );
  return [
    unguarded > 0 && {
      what: `The account of ${count(unguarded, 'turn')}`,
      why: 'The guard left no record there, and ids name only a provider. Its command hooks alone leave none.',
    },
    missing > 0 && {
      what: count(missing, 'conversation'),
      why: 'The guard marked a session, and no transcript of it was found: it was deleted, or never saved.',
    },
    hasUnclaimed && {
      what: 'Conversations that name only the provider',
      why: "They worked in none of this boundary's folders, and nobody has adopted them.",
    },
    Date.parse(keptSince ?? '') > period.since && {
      what: `Decisions before ${keptSince}`,
      why: 'The log is full and has dropped them, so the counts may be too low.',
    },
  ].filter((gap) => gap !== false);
}
