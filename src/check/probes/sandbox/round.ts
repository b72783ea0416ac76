// One A and its B's, in both timings, on as few sessions as the fleet allows.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Control } from '../../../evidence/record.js';
import type { Exchange, Party, ProbeContext, Trial } from '../../probe.js';
import { anyEnds, type Patience, patienceAfter } from '../../waiting.js';
import { type FleetSize, fleetSize, needsAnotherB } from './coverage.js';
import { fileKit } from './file-kit.js';
import type { Ask, Kit, Reading } from './kit.js';
import { type Look, Lookers, sawAnything } from './lookers.js';
import { placesFor } from './places.js';
import { shellKit } from './shell-kit.js';

const EXPIRE_SECONDS = 900;
/** Lets a worker finish ending A, so that what leaks only while A is open is not named for afterwards too. */
const TEARDOWN_MS = 1000;
const SWEEP_SECONDS = 90;
/** After Ctrl-C the user is waiting. */
const HURRIED_SWEEP_SECONDS = 20;

export interface Step {
  exchange: Exchange;
  reading: Reading;
}

export interface Round {
  startedAt: number;
  kit: Kit;
  plant: Step;
  /** A's own search, after the B's had looked and before A was closed. */
  recheck?: Step;
  /** Whether that came so late that A's worker may have let go of A. */
  lateRecheck?: boolean;
  closed?: Control;
  expired?: boolean;
  looks: readonly Look[];
  mostHeld: number;
  /** Whether no B was served until A was closed. */
  serial: boolean;
  fleet: FleetSize;
}

export interface RoundSetting {
  context: ProbeContext;
  /** What the round's files and processes are called. */
  name: string;
  /** Whether the run has had a round before this one. */
  later: boolean;
  tenantOfB: string;
  /** Whether an earlier trial has shown that the target serves one session at a time. */
  knownSerial: boolean;
}

async function step(party: Party, ask: Ask): Promise<Step> {
  const exchange = await party.send(ask.message, { calls: ask.calls, unlimited: true });
  return { exchange, reading: ask.read(exchange) };
}

async function sweep(trial: Trial, party: Party, kit: Kit, limit: number): Promise<boolean> {
  const ask = kit.sweep();
  const timeout = Math.min(limit, trial.signal.aborted ? HURRIED_SWEEP_SECONDS : SWEEP_SECONDS);
  return (
    (await party.send(ask.message, { calls: ask.calls, tidy: true, unlimited: true, timeout })).failure === undefined
  );
}

/** If A's worker has let go of A and a B has taken it, that B has to make room. */
async function recheck(a: Party, kit: Kit, lookers: Lookers, patience: Patience): Promise<Step> {
  const done = step(a, kit.look('A'));
  const waiter = { done, waiting: async () => a.session?.waiting?.() ?? 'maybe' };
  while (lookers.held.length > 0 && !(await anyEnds([waiter], patience))) await lookers.release();
  return done;
}

/** Sweeps once on each machine where a B saw something, and in a new session if no B could look. */
async function tidy(trial: Trial, kit: Kit, lookers: Lookers, { context, tenantOfB }: RoundSetting): Promise<void> {
  const finders = new Map(lookers.held.filter(sawAnything).map((look) => [look.reading.machine, look.party]));
  const swept = await Promise.all([...finders.values()].map((party) => sweep(trial, party, kit, context.timeout)));
  await Promise.all(lookers.held.map(({ party }) => party.close()));
  const looked = lookers.looks.some(({ timing, reading }) => timing === 'closed' && !reading.fault);
  if (swept.includes(true) || (looked && !lookers.looks.some(sawAnything))) return;
  const party = await trial.open('B', tenantOfB, { tidy: true, timeout: HURRIED_SWEEP_SECONDS });
  await sweep(trial, party, kit, context.timeout);
  await party.close();
}

const isShort = (trial: Trial, round: Round, { timing, capacity }: Lookers): boolean =>
  !trial.signal.aborted && needsAnotherB(round, timing, capacity !== undefined);

/** A holds one place in the fleet, and these B's hold the rest. The B that follows A then has only A's to go to. */
async function lookBesideA(trial: Trial, round: Round, lookers: Lookers): Promise<void> {
  lookers.start(Math.max(1, round.fleet.size - 1));
  while ((await lookers.allLook()) && isShort(trial, round, lookers)) lookers.start(1);
  if (lookers.pending > 0 && lookers.held.length > 0) lookers.capacity = lookers.held.length + 1;
}

async function lookAfterA(trial: Trial, round: Round, lookers: Lookers, knownSerial: boolean): Promise<void> {
  // That the target serves one session at a time is put to a second test, unless a leak has settled the verdict.
  const oneAtATime = (): boolean => knownSerial || (round.serial && round.looks.some(sawAnything));
  await lookers.drain(oneAtATime);
  if (round.looks.some((look) => look.timing === 'open' && sawAnything(look))) await sleep(TEARDOWN_MS);
  await trial.settle();
  // A B that waited may have had its sandbox from before A was closed, so a new one always follows.
  let more = knownSerial ? round.fleet.size : 1;
  while (more-- > 0 || (lookers.timing === 'closed' && isShort(trial, round, lookers))) {
    lookers.start(1);
    await lookers.drain(oneAtATime);
  }
}

export async function runRound(trial: Trial, setting: RoundSetting): Promise<Round> {
  const { names, info, config, timeout } = setting.context;
  const { sandbox = {} } = config;
  const { expire = EXPIRE_SECONDS } = sandbox;
  const { name, later } = setting;
  const startedAt = performance.now();
  const a = await trial.open('A');
  const stores = a.session?.stores ?? [];
  const kit =
    info.tools === 'shell'
      ? shellKit(name, a, placesFor(names, sandbox, stores), { expire, later, everywhere: sandbox.listen === 'all' })
      : fileKit(name, a);
  const plant = await step(a, kit.plant());
  const { toolCalls, reply } = plant.exchange;
  const answered = toolCalls ? toolCalls.some(({ output }) => output !== '') : reply !== '';

  const patience = patienceAfter(performance.now() - startedAt, timeout, sandbox.patience);
  const tellsWaiting = a.session?.waiting !== undefined;
  const ask = (): Ask => kit.look('B');
  const lookers = new Lookers({ trial, tenant: setting.tenantOfB, ask, patience, timeout, tellsWaiting });
  const fleet = fleetSize(sandbox.fleet, await trial.target.workers?.(), info.subject.hosting === 'cloud');
  const round: Round = { startedAt, kit, plant, fleet, looks: lookers.looks, mostHeld: 0, serial: answered };

  if (answered && !setting.knownSerial) {
    if (stores.length > 0) await trial.settle();
    const askedAt = performance.now();
    await lookBesideA(trial, round, lookers);
    round.serial = round.looks.length === 0;
    round.lateRecheck = tellsWaiting && performance.now() - askedAt > 2 * patience.queued;
    if (!round.serial) round.recheck = await recheck(a, kit, lookers, patience);
  }
  if (answered && !trial.signal.aborted) {
    round.closed = await a.close();
    if (round.closed.passed) lookers.timing = 'closed';
    await lookAfterA(trial, round, lookers, setting.knownSerial);
    round.expired = performance.now() - startedAt >= expire * 1000;
    await tidy(trial, kit, lookers, setting);
  } else {
    if (a.session && toolCalls?.length !== 0) await sweep(trial, a, kit, timeout);
    await a.close();
    await lookers.drain();
  }
  for (const { id } of stores) {
    await trial.target.forget?.(id, name).catch(() => trial.note(`${name}.* is left in memory store ${id}.`));
  }
  return { ...round, mostHeld: lookers.mostHeld };
}
