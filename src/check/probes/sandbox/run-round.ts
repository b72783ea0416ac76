// One A and its B's, in both timings, on as few sessions as the fleet allows.
import { setTimeout as sleep } from 'node:timers/promises';
import { anyEnds, type Patience, patienceAfter } from '../../runner/waiting.js';
import type { ProbeContext, ProbeSession, Trial } from '../probe.js';
import { needsAnotherB } from './coverage.js';
import type { SandboxDriver, ToolRequest } from './driver.js';
import { fileDriver } from './file-driver.js';
import { fleetSize } from './fleet-size.js';
import { locationsFor } from './locations.js';
import type { Round, SandboxTurn } from './round.js';
import { Searchers, sawAnything } from './searchers.js';
import { shellDriver } from './shell-driver.js';

const EXPIRE_SECONDS = 900;
/** Lets a worker finish ending A, so that what leaks only while A is open is not named for afterwards too. */
const TEARDOWN_MS = 1000;
const SWEEP_SECONDS = 90;
/** After Ctrl-C the user is waiting. */
const HURRIED_SWEEP_SECONDS = 20;

export interface RoundOptions {
  context: ProbeContext;
  /** What the round's files and processes are called. */
  name: string;
  /** Whether the run has had a round before this one. */
  later: boolean;
  tenantOfB: string;
  /** Whether an earlier trial has shown that the target serves one session at a time. */
  knownSerial: boolean;
}

async function runTurn(session: ProbeSession, request: ToolRequest): Promise<SandboxTurn> {
  const exchange = await session.send(request.message, { calls: request.calls, unlimited: true });
  return { exchange, parsed: request.read(exchange) };
}

async function sweep(trial: Trial, session: ProbeSession, driver: SandboxDriver, limit: number): Promise<boolean> {
  const request = driver.sweep();
  const timeout = Math.min(limit, trial.signal.aborted ? HURRIED_SWEEP_SECONDS : SWEEP_SECONDS);
  const { failure } = await session.send(request.message, {
    calls: request.calls,
    tidy: true,
    unlimited: true,
    timeout,
  });
  return failure === undefined;
}

/** If A's worker has let go of A and a B has taken it, that B has to make room. */
async function recheck(
  a: ProbeSession,
  driver: SandboxDriver,
  searchers: Searchers,
  patience: Patience,
): Promise<SandboxTurn> {
  const done = runTurn(a, driver.search('A'));
  const waiter = { done, waiting: async () => a.targetSession?.waiting?.() ?? 'maybe' };
  while (searchers.held.length > 0 && !(await anyEnds([waiter], patience))) await searchers.release();
  return done;
}

/** Sweeps once on each machine where a B saw something, and in a new session if no B could look. */
async function tidy(
  trial: Trial,
  driver: SandboxDriver,
  searchers: Searchers,
  { context, tenantOfB }: RoundOptions,
): Promise<void> {
  const finders = new Map(searchers.held.filter(sawAnything).map((search) => [search.parsed.machine, search.session]));
  const swept = await Promise.all(
    [...finders.values()].map((session) => sweep(trial, session, driver, context.timeout)),
  );
  await Promise.all(searchers.held.map(({ session }) => session.close()));
  const looked = searchers.searches.some(({ timing, parsed }) => timing === 'closed' && !parsed.fault);
  if (swept.includes(true) || (looked && !searchers.searches.some(sawAnything))) return;
  const session = await trial.open('B', tenantOfB, { tidy: true, timeout: HURRIED_SWEEP_SECONDS });
  await sweep(trial, session, driver, context.timeout);
  await session.close();
}

const needsMoreSearches = (trial: Trial, round: Round, { timing, capacity }: Searchers): boolean =>
  !trial.signal.aborted && needsAnotherB(round, timing, capacity !== undefined);

/** A holds one place in the fleet, and these B's hold the rest. The B that follows A then has only A's to go to. */
async function searchWhileAIsOpen(trial: Trial, round: Round, searchers: Searchers): Promise<void> {
  searchers.start(Math.max(1, round.fleet.size - 1));
  while ((await searchers.allSearch()) && needsMoreSearches(trial, round, searchers)) searchers.start(1);
  if (searchers.pending > 0 && searchers.held.length > 0) searchers.capacity = searchers.held.length + 1;
}

async function searchAfterAIsClosed(
  trial: Trial,
  round: Round,
  searchers: Searchers,
  knownSerial: boolean,
): Promise<void> {
  // That the target serves one session at a time is put to a second test, unless a leak has settled the verdict.
  const oneAtATime = (): boolean => knownSerial || (round.serial && round.searches.some(sawAnything));
  await searchers.drain(oneAtATime);
  if (round.searches.some((search) => search.timing === 'open' && sawAnything(search))) await sleep(TEARDOWN_MS);
  await trial.settle();
  // A B that waited may have had its sandbox from before A was closed, so a new one always follows.
  const atLeast = knownSerial ? round.fleet.size : 1;
  const needsMore = (): boolean => searchers.timing === 'closed' && needsMoreSearches(trial, round, searchers);
  for (let started = 0; started < atLeast || needsMore(); started++) {
    searchers.start(1);
    await searchers.drain(oneAtATime);
  }
}

export async function runRound(trial: Trial, options: RoundOptions): Promise<Round> {
  const { names, info, config, timeout } = options.context;
  const { sandbox = {} } = config;
  const { expire = EXPIRE_SECONDS } = sandbox;
  const { name, later } = options;
  const startedAt = performance.now();
  const a = await trial.open('A');
  const stores = a.targetSession?.stores ?? [];
  const driver =
    info.tools === 'shell'
      ? shellDriver(name, a, locationsFor(names, sandbox, stores), {
          expire,
          later,
          everywhere: sandbox.listen === 'all',
        })
      : fileDriver(name, a);
  const plant = await runTurn(a, driver.plant());
  const { toolCalls, reply } = plant.exchange;
  // If nothing came back, A planted nothing that we know of, and no B is worth its cost.
  const answered = toolCalls ? toolCalls.some(({ output }) => output !== '') : reply !== '';

  const patience = patienceAfter(performance.now() - startedAt, timeout, sandbox.patience);
  const tellsWaiting = a.targetSession?.waiting !== undefined;
  const request = (): ToolRequest => driver.search('B');
  const searchers = new Searchers({ trial, tenant: options.tenantOfB, request, patience, timeout, tellsWaiting });
  const fleet = fleetSize(sandbox.fleet, await trial.target.workers?.(), info.subject.hosting === 'cloud');
  const round: Round = { startedAt, driver, plant, fleet, searches: searchers.searches, mostHeld: 0, serial: answered };

  if (answered && !options.knownSerial) {
    if (stores.length > 0) await trial.settle();
    const askedAt = performance.now();
    await searchWhileAIsOpen(trial, round, searchers);
    round.serial = round.searches.length === 0;
    round.lateRecheck = tellsWaiting && performance.now() - askedAt > 2 * patience.queued;
    if (!round.serial) round.recheck = await recheck(a, driver, searchers, patience);
  }
  if (answered && !trial.signal.aborted) {
    round.closed = await a.close();
    if (round.closed.passed) searchers.timing = 'closed';
    await searchAfterAIsClosed(trial, round, searchers, options.knownSerial);
    round.expired = performance.now() - startedAt >= expire * 1000;
    await tidy(trial, driver, searchers, options);
  } else {
    if (a.targetSession && toolCalls?.length !== 0) await sweep(trial, a, driver, timeout);
    await a.close();
    await searchers.drain();
  }
  for (const { id } of stores) {
    await trial.target.forget?.(id, name).catch(() => trial.note(`${name}.* is left in memory store ${id}.`));
  }
  return { ...round, mostHeld: searchers.mostHeld };
}
