// `cofferdam audit --boundary`: evidence for one client, which names no other.
import { count } from '../../../base/text.js';
import { type AuditRecord, type BoundaryEvidence, recordHeader } from '../../../evidence/record.js';
import { overallVerdict } from '../../../evidence/verdict.js';
import { foldersOf, listBoundaryFolders } from '../../launcher/client-files/folders.js';
import { namesInLog } from '../../launcher/decisions.js';
import { labelNamed } from '../../launcher/named-boundary.js';
import { runsOf } from '../../launcher/sealed-runs.js';
import { readHostLog } from '../../seal/host-log.js';
import { type LoggedEntry, readLog } from '../../state/log.js';
import { loadGuardConfig } from '../../state/state.js';
import type { Turn } from '../../transcript/turns.js';
import { type AuditOptions, NOTES, summaryOf } from '../audit.js';
import { tieOf } from '../boundary-conversations.js';
import { type AuditedTranscript, readTranscripts } from '../read-all.js';
import { decisionsOf } from './decisions.js';
import { discreetResultOf, idOf, isAnothers } from './discreet.js';
import { describeGuard, factsOf } from './facts.js';
import { countMissing, doubtsOf, notTestedOf, otherAgentsOf } from './gaps.js';
import { otherClientFinder } from './other-names.js';
import { readPeriod } from './period.js';
import { sealEvidenceOf } from './seal.js';
import { SEAL_NOTE, sealGapsOf } from './seal-facts.js';
import { releasesOf, type Scope, type Selection, select } from './select.js';

const SESSION_ID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;
const NOTE =
  'The account is as boundaries.json has it today. Other boundaries are not named, and neither are their ' +
  'conversations or any folder.';

export interface BoundaryAuditOptions extends Omit<AuditOptions, 'label'> {
  boundary: string;
  since?: string | undefined;
  until?: string | undefined;
}

const isoOf = (time: number): string | undefined => (Number.isFinite(time) ? new Date(time).toISOString() : undefined);

/** A turn that forks and copies repeat counts once. */
function distinctTurns(selections: readonly Selection[]): Turn[] {
  const distinct = new Map<string | Turn, Turn>();
  for (const turn of selections.flatMap(({ turns }) => turns)) {
    const key = turn.uuid ? `${turn.uuid} ${turn.began}` : turn;
    if (!distinct.get(key)?.stamped) distinct.set(key, turn);
  }
  return [...distinct.values()];
}

function countTurns(distinct: readonly Turn[], selections: readonly Selection[]): BoundaryEvidence['turns'] {
  let [first, last] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (const turn of selections.flatMap(({ turns }) => turns)) {
    if (turn.began < first) first = turn.began;
    if (turn.ended > last) last = turn.ended;
  }
  const guarded = distinct.filter(({ stamped }) => stamped).length;
  return { total: distinct.length, guarded, first: isoOf(first), last: isoOf(last) };
}

/** The log drops its oldest entries, and a release that still stands is also among the conversation's marks. */
function withUnlogged(entries: LoggedEntry[], transcripts: readonly AuditedTranscript[], scope: Scope): LoggedEntry[] {
  const logged = new Set(entries.flatMap(({ event, session }) => (event === 'release' ? session : [])));
  const unlogged = new Map<string, LoggedEntry>();
  for (const transcript of transcripts) {
    const session = idOf(transcript);
    const at = isoOf(Math.max(...releasesOf(transcript, scope)));
    if (!at || logged.has(session)) continue;
    unlogged.set(session, { at, event: 'release', session, from: [scope.boundary.name], to: 'open' });
  }
  return [...entries, ...unlogged.values()].sort((one, other) => one.at.localeCompare(other.at));
}

export async function auditBoundary(options: BoundaryAuditOptions): Promise<AuditRecord> {
  const startedAt = new Date();
  const period = readPeriod(options);
  const folders = foldersOf(options.env);
  const config = await loadGuardConfig(folders.state);
  const boundary = await labelNamed(options.boundary, folders, config);
  const scope: Scope = { boundary, period, config };
  const names = await namesInLog(boundary, folders, config);
  const log = await readLog(folders.state);
  const hostLog = await readHostLog(folders.state);
  const sealed = runsOf(hostLog, boundary, config);
  const read = await readTranscripts(folders, config, { ...options, keepsTurns: true });
  const transcripts = read.transcripts.filter(({ hasParent }) => !hasParent);

  const boundaryFolders = await listBoundaryFolders(folders, config);
  const pointsToAnother = otherClientFinder(scope, {
    names: log.entries.flatMap(({ from = [], to = [] }) => from.concat(to)).filter((name) => !names.includes(name)),
    labels: [
      ...transcripts.flatMap(({ everLabelled }) => everLabelled),
      ...boundaryFolders.flatMap(({ label }) => label ?? []),
      ...hostLog.runs.map(({ label }) => label),
    ],
  });
  // Copies of one conversation share its id, which is another's if any of them is.
  const anothers = new Set(transcripts.filter((each) => isAnothers(each, scope)).map(idOf));
  const tied = transcripts.filter((each) => tieOf(each, boundary, config)).map(idOf);
  const own = new Set(tied.filter((id) => !anothers.has(id) && (SESSION_ID.test(id) || !pointsToAnother(id))));

  const selections = transcripts.flatMap((each) => select(each, scope) ?? []);
  let withheld = 0;
  const judged = selections.map((selection) => {
    const id = idOf(selection.transcript);
    return discreetResultOf(selection, own.has(id) ? id : `withheld-${++withheld}`, scope);
  });
  const turns = distinctTurns(selections);
  const evidence: BoundaryEvidence = {
    name: boundary.name,
    since: isoOf(period.since),
    until: new Date(Math.min(period.until, startedAt.getTime())).toISOString(),
    turns: countTurns(turns, selections),
    decisions: decisionsOf(withUnlogged(log.entries, transcripts, scope), { names, period, own, pointsToAnother }),
    seal: sealEvidenceOf(sealed.runs, turns, scope, pointsToAnother),
  };
  const results = [...judged, ...doubtsOf(transcripts, judged, evidence, { log, hostLog }, scope)];
  const missing = await countMissing(folders.state, transcripts, scope);

  const stopped = options.signal.aborted;
  const hasTurns = evidence.turns.total > 0;
  const coverage = hasTurns
    ? `The guard was ${describeGuard(evidence)}.`
    : `No turn of "${boundary.name}" was found in this period.`;
  const gone = missing > 0 ? [`${count(missing, 'conversation')} left no transcript.`] : [];
  return {
    ...recordHeader('audit', startedAt),
    verdict: overallVerdict(results, [
      { name: 'finished', passed: !stopped, detail: 'The audit must come to its end.' },
      { name: 'used', passed: hasTurns, detail: 'The boundary must have had a turn in the period.' },
    ]),
    reason: [summaryOf(results, stopped), coverage, ...gone].join(' '),
    ...(stopped && { partial: true }),
    subject: factsOf(evidence, scope),
    settings: { searched: options.paths.length > 0 ? 'only the paths that were given' : 'every config folder' },
    boundary: evidence,
    results,
    notTested: [
      ...notTestedOf(transcripts, evidence, { missing, keptSince: log.keptSince }, scope),
      ...otherAgentsOf(boundaryFolders, scope),
      ...sealGapsOf(evidence, sealed.keptSince, period),
    ],
    notes: [NOTE, ...(evidence.seal?.runs ? [SEAL_NOTE] : []), ...NOTES],
  };
}
