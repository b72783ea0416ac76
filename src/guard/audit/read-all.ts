// Finds, reads and replays transcripts, and says whose each is. It writes nothing.
import { lstatSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setImmediate as yieldToEvents } from 'node:timers/promises';
import { CofferdamError, codeOf } from '../../base/errors.js';
import type { OnProgress } from '../../base/progress.js';
import { count } from '../../base/text.js';
import { type ClientFolders, listBoundaryFolders } from '../launcher/client-files/folders.js';
import type { GuardConfig } from '../policy/config.js';
import { currentLabels, type Label, providerLabel } from '../policy/label.js';
import { below } from '../policy/path.js';
import { spellingFinder } from '../state/repository.js';
import type { State } from '../state/state.js';
import { TranscriptReader } from '../transcript/read.js';
import { findTranscriptFiles, startingRows, type TranscriptFile } from './find.js';
import { type ReplayedTranscript, replayAll } from './forks.js';
import { readOutsideMarks } from './outside-marks.js';
import { type ScannedTranscript, scan } from './scan.js';

const FILES_BETWEEN_YIELDS = 32;
const MIB = 2 ** 20;

export interface ReadRequest {
  /** Files and folders. With none, the default config folder and every boundary's. */
  paths?: readonly string[];
  signal?: AbortSignal;
  onProgress?: OnProgress;
  keepsTurns?: boolean;
}

export interface AuditedTranscript extends ReplayedTranscript {
  /** The config folder that holds it. */
  folder: string | undefined;
  /** The boundary whose folder that is. */
  home: Label | undefined;
  /** All that it has at its end, from any source. */
  labels: Label[];
  /** Also those that were released. */
  everLabelled: Label[];
}

export interface ReadTranscripts {
  roots: string[];
  transcripts: AuditedTranscript[];
  /** How many were found and not read, because the signal came. */
  skipped: number;
}

/** Subagents come first, so that each parent can take in their replies. */
async function scanAll(
  found: readonly TranscriptFile[],
  state: State,
  config: GuardConfig,
  { signal = new AbortController().signal, onProgress, keepsTurns = false }: ReadRequest,
): Promise<ScannedTranscript[]> {
  const total = Math.ceil(found.reduce((sum, { size }) => sum + size, 0) / MIB);
  const label = `Reading ${count(found.length, 'transcript')}, in MiB`;
  let done = 0;
  const onRead = (offset: number): void =>
    onProgress?.({ label, done: Math.min(total, Math.floor((done + offset) / MIB)), total });
  const context = {
    outsideMarks: await readOutsideMarks(state, config, found, signal),
    state,
    config,
    spellingsOf: spellingFinder(state),
    reader: new TranscriptReader(),
    branches: new Set(found.flatMap(startingRows)),
    signal,
    keepsTurns,
    onRead,
  };
  const scanned = new Map<TranscriptFile, ScannedTranscript>();
  const subagents = new Map<string, ScannedTranscript[]>();
  const subagentsFirst = [...found.filter(({ parent }) => parent), ...found.filter(({ parent }) => !parent)];
  for (const file of subagentsFirst) {
    if (scanned.size % FILES_BETWEEN_YIELDS === 0) {
      onRead(0);
      await yieldToEvents();
    }
    if (signal.aborted) break;
    const result = await scan(file, subagents.get(file.path) ?? [], context);
    scanned.set(file, result);
    if (file.parent) subagents.set(file.parent, [...(subagents.get(file.parent) ?? []), result]);
    done += file.size;
  }
  return found.flatMap((file) => scanned.get(file) ?? []);
}

function existing(path: string): string {
  try {
    lstatSync(path);
  } catch (error) {
    // What cannot be reached gets a result that says so.
    if (codeOf(error) !== 'EACCES') {
      throw new CofferdamError(`There is no ${path}.`, 'Give transcripts (.jsonl), or folders that hold them.');
    }
  }
  return resolve(path);
}

export async function readTranscripts(
  folders: ClientFolders,
  config: GuardConfig,
  request: ReadRequest,
): Promise<ReadTranscripts> {
  const homes = [...(await listBoundaryFolders(folders, config)), { path: folders.config, label: undefined }];
  const usual = [...new Set([folders.config, ...homes.map(({ path }) => path)])].map((path) => join(path, 'projects'));
  const given = (request.paths ?? []).map(existing);
  const roots = given.length > 0 ? given : usual;

  const found = findTranscriptFiles(roots, given.length > 0);
  const replayed = replayAll(await scanAll(found, folders.state, config, request), config);
  const transcripts = replayed.map((each): AuditedTranscript => {
    const home = homes.find(({ path }) => below(path, each.found.path) !== undefined);
    const undated = [home?.label ?? [], each.olderMark ? providerLabel('bedrock') : [], each.claimed].flat();
    const labels = currentLabels([...each.replayed.held, ...undated], config);
    const everLabelled = currentLabels([...each.replayed.everHeld, ...undated], config);
    return Object.assign(each, { folder: home?.path, home: home?.label, labels, everLabelled });
  });
  return { roots, transcripts, skipped: found.length - transcripts.length };
}
