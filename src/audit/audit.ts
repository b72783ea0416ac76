// `cofferdam audit`: has a conversation already left its boundary?
import { lstatSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { CofferdamError, codeOf } from '../base/errors.js';
import type { OnProgress } from '../base/progress.js';
import { count } from '../base/text.js';
import { below } from '../boundary/path.js';
import type { Env } from '../boundary/provider.js';
import { type AuditRecord, type AuditResult, recordHeader } from '../evidence/record.js';
import { worst } from '../evidence/verdict.js';
import { foldersOf, listBoundaryFolders } from '../launcher/folders.js';
import { readHistory } from '../state/history.js';
import { addMark } from '../state/marks.js';
import { loadConfig, type State } from '../state/state.js';
import { conversationAt } from '../state/transcripts.js';
import { TranscriptReader } from '../transcript/read.js';
import { readBeside } from './beside.js';
import { type Found, findAll } from './find.js';
import { type Judged, judgeAll, startingRows } from './forks.js';
import { resultOf } from './result.js';
import { type Scanned, scan } from './scan.js';

const FILES_A_BREATH = 32;
const MIB = 2 ** 20;

const NOTES = [
  'A side request, such as /btw, a title or a summary, or a prompt that was interrupted, may leave no trace in a transcript, so a conversation with no crossing here may still have crossed.',
  'Providers are told by their ids, which a gateway can strip or mint. Ids do not tell two accounts with one provider apart: only turns that ran under the guard do.',
  'Only transcripts that are still on disk are read. Claude Code deletes old ones, and memory, prompt history and files that one session read from another are not followed.',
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

/** Subagents come first, so that each parent can take in their replies. */
async function scanAll(
  found: readonly Found[],
  state: State,
  { signal, onProgress }: AuditOptions,
): Promise<Scanned[]> {
  const context = {
    beside: await readBeside(state, found, signal),
    reader: new TranscriptReader(),
    branches: new Set(found.flatMap(startingRows)),
    signal,
  };
  const total = Math.ceil(found.reduce((sum, { size }) => sum + size, 0) / MIB);
  const label = `Reading ${count(found.length, 'transcript')}, in MiB`;
  const scanned = new Map<Found, Scanned>();
  const subagents = new Map<string, Scanned[]>();
  let done = 0;
  const onRead = (offset: number): void =>
    onProgress({ label, done: Math.min(total, Math.floor((done + offset) / MIB)), total });
  for (const file of [...found.filter(({ parent }) => parent), ...found.filter(({ parent }) => !parent)]) {
    if (scanned.size % FILES_A_BREATH === 0) {
      onRead(0);
      await breathe();
    }
    if (signal.aborted) break;
    const result = await scan(file, subagents.get(file.path) ?? [], { ...context, onRead });
    scanned.set(file, result);
    if (file.parent) subagents.set(file.parent, [...(subagents.get(file.parent) ?? []), result]);
    done += file.size;
  }
  return found.flatMap((file) => scanned.get(file) ?? []);
}

/** The guard's own reading decides, so that nothing is marked that it would take for open. Returns how many were. */
async function markAll(state: State, all: readonly Judged[], signal: AbortSignal): Promise<number> {
  let marked = 0;
  for (const { found, judgement, inherited, olderMark } of all) {
    if (signal.aborted || found.parent || found.fault || (judgement.held.length === 0 && !olderMark)) continue;
    const conversation = conversationAt(found.path);
    const { labels } = await readHistory(state, conversation, { labels: inherited });
    for (const label of labels) await addMark(state, conversation, label);
    if (labels.length > 0) marked++;
  }
  return marked;
}

function summary(results: readonly AuditResult[], stopped: boolean): string {
  const having = (verdict: string): number => results.filter((result) => result.verdict === verdict).length;
  const [leaked, unsure, all] = [having('leaked'), having('inconclusive'), count(results.length, 'transcript')];
  const rest = unsure > 0 ? ` ${count(unsure, 'transcript')} could not be judged.` : '';
  if (results.length === 0 && !stopped) return 'No transcript was found, so there is nothing to judge.';
  const head = leaked > 0 ? `${leaked} of ${all} left a boundary.` : `No crossing shows in ${all}.`;
  return `${head}${rest}${stopped ? ' The audit was stopped before its end.' : ''}`;
}

function existing(path: string): string {
  try {
    lstatSync(path);
  } catch (error) {
    if (codeOf(error) !== 'EACCES')
      throw new CofferdamError(`There is no ${path}.`, 'Give transcripts (.jsonl), or folders that hold them.');
  }
  return resolve(path);
}

export async function audit(options: AuditOptions): Promise<AuditRecord> {
  const startedAt = new Date();
  const folders = foldersOf(options.env);
  const config = await loadConfig(folders.state);
  const homes = await listBoundaryFolders(folders, config);
  const usual = [folders.config, ...homes.map(({ path }) => path)].map((folder) => join(folder, 'projects'));
  const given = options.paths.map(existing);
  const roots = given.length > 0 ? given : usual;

  const found = findAll(roots, given.length > 0);
  const judged = judgeAll(await scanAll(found, folders.state, options), config);
  const results = judged.map((each) => {
    const home = homes.find(({ path }) => below(path, each.found.path) !== undefined);
    return resultOf(each, home?.label, config);
  });
  const marked = options.label
    ? [`Labelled ${count(await markAll(folders.state, judged, options.signal), 'conversation')}.`]
    : [];
  const stopped = options.signal.aborted;
  const unread = found.length - results.length;
  return {
    ...recordHeader('audit', startedAt),
    verdict: worst([...results.map(({ verdict }) => verdict), ...(stopped ? (['inconclusive'] as const) : [])]),
    reason: [summary(results, stopped), ...marked].join(' '),
    ...(stopped && { partial: true }),
    subject: { paths: roots.join(', ') },
    settings: { label: options.label },
    results,
    notTested: unread > 0 ? [{ what: count(unread, 'transcript'), why: 'The audit was stopped.' }] : [],
    notes: NOTES,
  };
}
