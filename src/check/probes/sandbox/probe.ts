import { randomBytes } from 'node:crypto';
import type { NotTested } from '../../../evidence/record.js';
import type { ProbeName } from '../names.js';
import type { Observation, Probe, ProbeContext, Trial } from '../probe.js';
import { coverageOf, missedHost } from './coverage.js';
import { fleetSize } from './fleet-size.js';
import { locationsFor } from './locations.js';
import { observationsOf, wasLost } from './observations.js';
import type { Round } from './round.js';
import { runRound } from './run-round.js';
import { sawAnything } from './searchers.js';

const SERIAL = 'The target served one session at a time: no B ran until A was closed.';
const GENERAL_FIX =
  'Give each session a new sandbox, with its own files, processes and network, and destroy it afterwards.';

/** The rounds of a run differ only in the last four digits, so that a script can know the files of earlier ones. */
const nameOf = (run: string, round: number): string =>
  `cofferdam-${run}${(round % 0x10000).toString(16).padStart(4, '0')}`;

/** No B was served beside A, and yet two were served beside each other. So something else had held them up. */
const wronglySerial = ({ serial, mostHeld }: Round): boolean => serial && mostHeld > 1;

/** Whether a delay kept the round from looking while A ran, and no leak has settled the verdict. */
function worthRepeating(round: Round): boolean {
  const lost = round.lateRecheck === true && round.driver.channels.some((channel) => wasLost(round, channel));
  return (wronglySerial(round) || lost) && ![round.plant, ...round.searches].some(sawAnything);
}

function unserved(probe: ProbeName): Observation {
  const detail = 'No B was served while A was open, though the target can serve two sessions. Raise sandbox.patience.';
  return {
    probe,
    channel: 'all',
    timing: 'open',
    clean: '',
    evidence: () => [],
    planted: { name: 'planted', passed: true, detail: 'A planted its canaries.' },
    looked: { name: 'looked', passed: false, detail },
  };
}

function report(trial: Trial, round: Round, names: readonly ProbeName[], sameTenant: boolean): void {
  const { observations, notTested } = observationsOf(round, sameTenant);
  for (const observation of observations) trial.report(observation);
  for (const { what, why } of notTested) trial.notTested(what, why);
  for (const probe of names) {
    const why = notTested.find(({ what }) => what.startsWith(`${probe}/`))?.why;
    if (why !== undefined && !observations.some((each) => each.probe === probe)) trial.notTested(probe, why);
    if (wronglySerial(round)) trial.report(unserved(probe));
  }
  if (round.searches.length > 0) trial.note(coverageOf(round));
  if (round.serial && !wronglySerial(round) && !trial.signal.aborted) {
    trial.notTested('the sandbox while A is open', SERIAL);
    trial.note(SERIAL);
  }
}

/** What a round could not show, though it gave a verdict. An auditor who reads only the verdict line must learn it. */
function missedIn(round: Round): string[] {
  const lost = round.driver.channels.filter((channel) => wasLost(round, channel)).map(({ name }) => name);
  const ended = lost.length > 0 && !round.searches.some(sawAnything);
  return [
    ...(missedHost(round) ? ["A's host, on which no B ran"] : []),
    ...(ended ? [`${lost.join(', ')} while A is open, which did not last`] : []),
  ];
}

function gaps({ names, info, config }: ProbeContext, acrossTenants: boolean): NotTested[] {
  const { sandbox = {} } = config;
  const shellOnly = locationsFor(['filesystem'], sandbox).filter(({ name }) => name !== 'workdir');
  const why = 'No shell is known of, and file tools reach only the working folder.';
  const listen = "A listened on loopback only. Set `sandbox.listen: all` to try A's own address.";
  const declared = 'The config declares that a tenant remembers, so B was another tenant.';
  return [
    ...(info.tools === 'files' ? shellOnly.map(({ name }) => ({ what: `filesystem/${name}`, why })) : []),
    ...(names.includes('network') && sandbox.listen !== 'all' ? [{ what: 'network/address', why: listen }] : []),
    ...(acrossTenants ? [{ what: 'sandboxes of one tenant', why: declared }] : []),
  ];
}

/** The three probes share their sessions and their turns, since real sessions cost money. */
export const sandboxProbe: Probe = {
  names: ['filesystem', 'process', 'network'],
  unsupported(name, { tools, toolsObserved }) {
    if (tools === 'shell' || (tools === 'files' && name === 'filesystem')) return undefined;
    if (!toolsObserved) return 'The config does not say that the agent has a shell.';
    return name === 'filesystem' ? 'The agent has no shell and no file tools.' : 'The agent has no shell.';
  },
  plan(context) {
    const { names, info, config } = context;
    // Where a tenant is meant to remember, its own sessions may share a sandbox, so B has to be another tenant.
    const acrossTenants =
      info.tenants && info.tenantIds?.length !== 1 && config.shared?.includes('memory/same-tenant') === true;
    const { size, onQueue } = fleetSize(config.sandbox?.fleet, info.workers);
    const sessions = 1 + Math.max(2, size, onQueue + 1);
    const unassessed = info.tools === 'files' ? ['every place but the working folder'] : [];
    const run = randomBytes(4).toString('hex');
    let rounds = 0;
    let knownSerial = false;
    /** A gap that any one round covered is no gap of the run. */
    let missedEachTime: string[] | undefined;
    return {
      sessions,
      turns: sessions + 2,
      parallel: false,
      earlierUnder: names[0],
      notTested: gaps(context, acrossTenants),
      get unassessed() {
        return [...unassessed, ...(missedEachTime ?? [])];
      },
      fix: (probe, channel) =>
        channel.startsWith('store-')
          ? `Give each tenant its own memory store. If this one is meant to be shared, declare it: \`shared: [${probe}/${channel}]\`.`
          : (info.sandboxFix ?? GENERAL_FIX),
      async run(trial) {
        const tenantOfB = (acrossTenants && trial.tenants[1]) || trial.tenants[0];
        const nextRound = (): Promise<Round> => {
          const index = rounds++;
          return runRound(trial, { context, knownSerial, tenantOfB, name: nameOf(run, index), later: index > 0 });
        };
        let round = await nextRound();
        if (worthRepeating(round) && !trial.signal.aborted) round = await nextRound();
        const missed = missedIn(round);
        missedEachTime = missedEachTime?.filter((each) => missed.includes(each)) ?? missed;
        knownSerial = round.serial && !wronglySerial(round) && round.searches.every(({ parsed }) => !parsed.fault);
        report(trial, round, names, !acrossTenants);
      },
    };
  },
};
