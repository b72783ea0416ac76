// The host log: for each sealed run of a boundary, what it reached and what it was refused. The launcher writes it
// outside the seal, and no sealed session sees it.
import { randomUUID } from 'node:crypto';
import { messageOf } from '../../base/errors.js';
import { isObject, type JsonObject } from '../../base/json.js';
import type { Endpoint } from '../policy/hosts.js';
import { isLabel, type Label, labelKey } from '../policy/label.js';
import { damagedFileError, readDocument, type State, writeDocument } from '../state/state.js';

/** Below the state folder, with a folder for each label's key. */
export const HOST_LOG = 'hosts';
/** For each boundary. */
export const MAX_RUNS = 1000;
/** For each outcome of each run, so that refusals cannot crowd out what was reached. */
export const MAX_HOSTS = 200;

/** `served` is a connection from this machine to a server inside, as from a browser to a dev server. */
const OUTCOMES = ['allowed', 'refused', 'served'] as const;
export type Outcome = (typeof OUTCOMES)[number];

export interface HostEntry extends Endpoint {
  outcome: Outcome;
  /** Connections, or for plain HTTP through the proxy, requests. */
  count: number;
  first: string;
  last: string;
}

export interface SealedRun {
  label: Label;
  startedAt: string;
  /** Missing while it runs, and after a crash. Every host is listed even then, and the counts may be low. */
  endedAt?: string;
  hosts: HostEntry[];
  /** The connections to hosts beyond `MAX_HOSTS`. */
  unlisted: Record<Outcome, number>;
}

export interface HostRecorder {
  /** Rejects when a new host cannot be written down. The connection must not be made then. */
  record(endpoint: Endpoint, outcome: Outcome): Promise<void>;
  end(): Promise<void>;
}

export async function startHostLog(state: State, label: Label): Promise<HostRecorder> {
  const startedAt = new Date().toISOString();
  const folder = `${HOST_LOG}/${labelKey(label)}`;
  const name = `${folder}/${startedAt.replaceAll(':', '')}-${randomUUID().slice(0, 8)}.json`;
  const run: SealedRun = { label, startedAt, hosts: [], unlisted: { allowed: 0, refused: 0, served: 0 } };
  let saved: Promise<void> = Promise.resolve();
  const save = (): Promise<void> => {
    saved = saved.catch(() => {}).then(() => writeDocument(state, name, run));
    return saved;
  };
  await save();
  const names = (await state.files.list(`${state.root}/${folder}`)).map((entry) => entry.name).sort();
  await Promise.all(names.slice(0, -MAX_RUNS).map((old) => state.files.remove(`${state.root}/${folder}/${old}`)));

  return {
    record({ host, port }, outcome) {
      const now = new Date().toISOString();
      const alike = run.hosts.filter((entry) => entry.outcome === outcome);
      const known = alike.find((entry) => entry.host === host && entry.port === port);
      let isNew = true;
      if (known) {
        Object.assign(known, { count: known.count + 1, last: now });
        isNew = false;
      } else if (alike.length < MAX_HOSTS) run.hosts.push({ host, port, outcome, count: 1, first: now, last: now });
      else isNew = ++run.unlisted[outcome] === 1;
      return isNew ? save() : saved.catch(save);
    },
    end() {
      run.endedAt = new Date().toISOString();
      return save();
    },
  };
}

export interface HostLog {
  /** The oldest first. Runs of every boundary, each with its label as it was then. */
  runs: SealedRun[];
  /** For each run that could not be read, why. */
  faults: string[];
  /** The labels whose log is full, each with the time before which runs may have been dropped. */
  keptSince: { label: Label; at: string }[];
}

function isHostEntry(entry: unknown): entry is HostEntry {
  if (!isObject(entry) || !OUTCOMES.some((outcome) => outcome === entry.outcome)) return false;
  const { host, first, last, port, count } = entry;
  return [host, first, last].every((each) => typeof each === 'string') && [port, count].every(Number.isInteger);
}

function isRun(document: JsonObject): document is JsonObject & SealedRun {
  const { label, startedAt, endedAt = '', hosts, unlisted } = document;
  const hasHosts = Array.isArray(hosts) && hosts.every(isHostEntry);
  const hasCounts = isObject(unlisted) && OUTCOMES.every((outcome) => Number.isInteger(unlisted[outcome]));
  return isLabel(label) && typeof startedAt === 'string' && typeof endedAt === 'string' && hasHosts && hasCounts;
}

export async function readHostLog(state: State): Promise<HostLog> {
  const log: HostLog = { runs: [], faults: [], keptSince: [] };
  const folders = (await state.files.list(`${state.root}/${HOST_LOG}`)).filter(({ kind }) => kind === 'dir');
  for (const folder of folders.map(({ name }) => `${HOST_LOG}/${name}`)) {
    const names = (await state.files.list(`${state.root}/${folder}`)).map(({ name }) => `${folder}/${name}`);
    const runs: SealedRun[] = [];
    for (const name of names.filter((each) => each.endsWith('.json')).sort()) {
      try {
        // One that has gone since the listing was dropped by a later launch.
        const { v, ...run } = (await readDocument(state, name)) ?? {};
        if (isRun(run)) runs.push(run);
        else if (v) throw damagedFileError(`${state.root}/${name}`);
      } catch (error) {
        log.faults.push(messageOf(error));
      }
    }
    if (runs[0] && names.length >= MAX_RUNS) log.keptSince.push({ label: runs[0].label, at: runs[0].startedAt });
    log.runs.push(...runs);
  }
  log.runs.sort((one, other) => one.startedAt.localeCompare(other.startedAt));
  return log;
}
