// Runs the cases of one trial side by side, and those whose owner missed its item once more, alone.
import type { ProbeContext, Trial } from '../probe.js';
import { type Case, crossWriteCases, onceCases, usualCase, usualTenants } from './cases.js';
import { type Findings, holds, observation } from './findings.js';
import { type PlannedSurface, WatchedSurface } from './watched-surface.js';

/** What the trials of a run share. */
export interface SurfacesRun {
  context: ProbeContext;
  surfaces: PlannedSurface[];
  /** Every tenant that has written. */
  tenants: Set<string>;
  /** The looks, as SURFACE/LOOK, that have had no verdict or are not offered. A second try would be in vain. */
  unproven: Set<string>;
  /** What the results show to be untested, with the reason. */
  gaps: Map<string, string>;
}

interface Job {
  watched: WatchedSurface;
  run: Case;
  /** Of a usual case. */
  look?: string;
}

const SEEN = {
  planted: { name: 'planted', passed: true, detail: 'The canary was given to one tenant only.' },
  looked: { name: 'looked', passed: true, detail: 'It came back to someone else.' },
  clean: '',
};

/** The jobs whose controls held. */
async function runJobs(
  run: SurfacesRun,
  trial: Trial,
  jobs: Job[],
  tidy: () => Promise<unknown>,
  alone = false,
): Promise<Job[]> {
  const attempt = async (job: Job, isAlone: boolean): Promise<Findings> =>
    job.run({ watched: job.watched, alone: isAlone, settle: run.context.config.settle });
  const firsts = await Promise.all(jobs.map(async (job) => ({ job, first: await attempt(job, alone) })));
  await tidy();
  const proven: Job[] = [];
  for (const { job, first } of firsts) {
    const name = `${job.watched.name}/${job.look}`;
    const again = first.missed && !alone && !run.unproven.has(name) && !trial.signal.aborted;
    const { observations, gaps = [] } = again ? await attempt(job, true).finally(tidy) : first;
    for (const each of [...observations, ...(again ? first.observations.filter(({ leak }) => leak) : [])])
      trial.report(each);
    for (const { what, why } of gaps) if (!run.gaps.has(what)) run.gaps.set(what, why);
    const ownersFind = observations.every(({ planted, looked }) => planted.passed && looked.passed);
    if (gaps.length === 0 && ownersFind && (observations.length === 0 || observations.some(holds))) proven.push(job);
    else if (job.look !== undefined) run.unproven.add(name);
  }
  return proven;
}

async function runCases(
  run: SurfacesRun,
  trial: Trial,
  all: WatchedSurface[],
  tidy: () => Promise<unknown>,
): Promise<void> {
  const { config, settles } = run.context;
  const surfaces = all.map((watched) => ({ watched, tenants: usualTenants(watched.info) }));
  const usual = surfaces.flatMap(({ watched, tenants }) =>
    Object.keys(watched.surface.looks)
      .filter((look) => !run.gaps.has(watched.name) && !run.gaps.has(`${watched.name}/${look}`))
      .map((look) => ({ watched, look, run: usualCase(look, tenants, settles && trial.index === 0) })),
  );
  const proven = await runJobs(run, trial, usual, tidy);
  if (trial.index > 0 || trial.signal.aborted) return;

  const looksOf = (surface: WatchedSurface): string[] =>
    proven.flatMap(({ watched, look }) => (watched === surface && look !== undefined ? [look] : []));
  const once = surfaces.flatMap(({ watched, tenants }) =>
    onceCases(watched, looksOf(watched), tenants, settles).map((each) => ({ watched, run: each })),
  );
  await runJobs(run, trial, once, tidy);
  for (const { watched, tenants } of config.crossWrites ? surfaces : []) {
    // One at a time, so that nothing but B can be the cause if A's item is gone.
    for (const each of crossWriteCases(watched, looksOf(watched), tenants)) {
      if (!trial.signal.aborted) await runJobs(run, trial, [{ watched, run: each }], tidy, true);
    }
  }
}

export async function runSurfacesTrial(run: SurfacesRun, trial: Trial): Promise<void> {
  const all = run.surfaces.map((planned) => new WatchedSurface(planned, trial, run.tenants));
  const tidy = (): Promise<unknown> => Promise.all(all.map((watched) => watched.tidy()));
  try {
    await runCases(run, trial, all, tidy);
  } finally {
    await tidy();
    for (const watched of all) {
      for (const { reader, look, leak, evidence } of watched.crossings.values()) {
        trial.report({
          ...observation(watched, reader, look, { ...SEEN, leak, evidence: () => evidence }),
          incidental: true,
        });
      }
    }
  }
}
