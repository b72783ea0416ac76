// `cofferdam log --hosts`: what sealed runs reached and were refused, summed up by host.
import type { GuardConfig } from '../policy/config.js';
import { currentLabels, isSameBoundary, type Label } from '../policy/label.js';
import type { Env } from '../policy/provider.js';
import { type HostEntry, type HostLog, type Outcome, readHostLog, type SealedRun } from '../seal/host-log.js';
import { loadGuardConfig } from '../state/state.js';
import { foldersOf } from './client-files/folders.js';
import { labelNamed } from './named-boundary.js';
import { refuseInsideSeal } from './outside-seal.js';
import { findToolShell } from './tool-shell.js';

export interface BoundaryHosts {
  /** As it is called today. */
  boundary: string;
  runs: number;
  hosts: HostEntry[];
  /** The connections to hosts for which a run's list had no more room. */
  unlisted: Record<Outcome, number>;
  /** Set when the log is full, so that runs from before this time may have been dropped. */
  keptSince: string | undefined;
}

/** One entry for each host, port and outcome, the busiest first. */
export function sumUp(runs: readonly SealedRun[]): Pick<BoundaryHosts, 'hosts' | 'unlisted'> {
  const sums = new Map<string, HostEntry>();
  for (const { host, port, outcome, count, first, last } of runs.flatMap(({ hosts }) => hosts)) {
    const key = `${outcome} ${port} ${host}`;
    const sum = sums.get(key) ?? { host, port, outcome, count: 0, first, last };
    sum.count += count;
    if (first < sum.first) sum.first = first;
    if (last > sum.last) sum.last = last;
    sums.set(key, sum);
  }
  const beyond = (outcome: Outcome): number => runs.reduce((total, { unlisted }) => total + unlisted[outcome], 0);
  return {
    hosts: [...sums.values()].sort((one, other) => one.outcome.localeCompare(other.outcome) || other.count - one.count),
    unlisted: { allowed: beyond('allowed'), refused: beyond('refused'), served: beyond('served') },
  };
}

/** A boundary's part of the log, also under an earlier name or identity. */
export function runsOf(
  log: HostLog,
  label: Label,
  config: GuardConfig,
): { runs: SealedRun[]; keptSince: string | undefined } {
  const isIts = (entry: { label: Label }): boolean => isSameBoundary(entry.label, label, config);
  const limits = log.keptSince.filter(isIts).map(({ at }) => at);
  return { runs: log.runs.filter(isIts), keptSince: limits.sort().at(-1) };
}

/** One label for each boundary in the log. A provider's own boundary is apart from the named ones. */
function boundariesIn({ runs }: HostLog, config: GuardConfig): Label[] {
  const labels = runs.map(({ label }) => label);
  const named = labels.filter(({ fingerprint }) => fingerprint);
  const providers = labels.filter(({ fingerprint }) => !fingerprint);
  return [...currentLabels(named, config), ...currentLabels(providers, config)];
}

export async function listHosts(
  name: string | undefined,
  env: Env,
): Promise<{ boundaries: BoundaryHosts[]; faults: string[] }> {
  await refuseInsideSeal('log --hosts', env);
  const folders = foldersOf(env);
  const [config, log] = await Promise.all([loadGuardConfig(folders.state), readHostLog(folders.state)]);
  let labels = boundariesIn(log, config);
  if (name !== undefined) labels = name === 'open' ? [] : [await labelNamed(name, folders, config)];

  // A client's hosts tell who it is and what it runs, so a model gets those of its own boundary alone.
  const shell = await findToolShell(folders.state, env, config);
  const isShown = (label: Label): boolean =>
    !shell || (shell.label !== undefined && isSameBoundary(label, shell.label, config));
  const boundaries = labels.filter(isShown).map((label) => {
    const { runs, keptSince } = runsOf(log, label, config);
    return { boundary: label.name, runs: runs.length, ...sumUp(runs), keptSince };
  });
  const withheld = labels.every(isShown) ? [] : ["Other boundaries' hosts are shown only in a terminal of your own."];
  return { boundaries, faults: [...log.faults, ...withheld] };
}
