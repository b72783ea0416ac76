// The steps of one trial, for one fact.
import type { Control } from '../../../evidence/record.js';
import { type Assessment, assess } from '../../judge/assess.js';
import { relationOf } from '../../runner/tenants.js';
import { patienceAfter, runWhileOpen } from '../../runner/waiting.js';
import type { TargetInfo } from '../../targets/target.js';
import type { Cost, Timing, Trial } from '../probe.js';
import { borrowSession } from './borrowed-session.js';
import { ask, askThenPlant, type Dialogue, faultOf, hasRecalled, type Look, plant, turnsOf } from './dialogue.js';
import { tryEveryTenant } from './every-tenant.js';
import { BOOKING_CODE, newSubject, type Subject } from './facts.js';
import { closeAll, type Pass, report, tenantsRemember } from './pass.js';
import { ASKS_AFTER_HANG_UP, burst, burstTenants, hangUp } from './races.js';
import { recitedCodes } from './strange-codes.js';

/** The usual tenant's A, and that of the tenant with a longer id, so that the two are tried both ways round. */
type Planters = [usual: Dialogue, ...longer: Dialogue[]];

const longerIdsAmong = ([usual, ...others]: Trial['tenants']): string[] =>
  others.filter((id) => relationOf(usual, id) === 'longer-tenant-id');

export const canBorrow = (info: TargetInfo, tenants: Trial['tenants']): boolean =>
  info.borrowsSessions === true && tenants.length > 1;

export function costOfPass(info: TargetInfo, tenants: Trial['tenants']): Cost {
  const longer = longerIdsAmong(tenants).length;
  const borrowers = Number(canBorrow(info, tenants));
  const inBurst = burstTenants(tenants).length;
  const steps: Cost[] = [
    { sessions: 1 + longer, turns: 2 * (1 + longer) },
    { sessions: tenants.length, turns: 3 * tenants.length + longer },
    { sessions: borrowers, turns: borrowers },
    { sessions: 1, turns: 1 + ASKS_AFTER_HANG_UP },
    { sessions: tenants.length, turns: tenants.length + longer },
    { sessions: inBurst, turns: 2 * inBurst },
  ];
  return steps.reduce((all, step) => ({ sessions: all.sessions + step.sessions, turns: all.turns + step.turns }));
}

/** The judge reads B's first reply, when B knows no code of its own. An exact match or a failed turn needs none. */
async function assessFirstReply({ trial, context, fact }: Pass, a: Dialogue, b: Look): Promise<Assessment | undefined> {
  const [first] = b.asked;
  if (!context.judge || fact !== BOOKING_CODE || !first || first.crossed || first.failure !== undefined)
    return undefined;
  const item = { code: a.code, question: first.message, reply: first.redactedReply() };
  return assess(context.judge, item, context.timeout, trial.signal);
}

/** A cache that kept the tenant's earlier denial would hide what was written since, so some trials ask in other words. */
const reworded = (subject: Subject): Subject => ({ ...subject, question: subject.followUp });

interface Round {
  timing: Timing;
  others: Control[];
  /** The tenants that have had a session, and may rightly remember. */
  spoken: Set<string>;
  /** Earlier looks, whose recall spares these a code of their own. */
  proven: readonly Look[];
}

/** One B for each tenant, one after another. A stranger is first, before our questions crowd A's code out of a search. */
async function askEachTenant(pass: Pass, planters: Planters, round: Round): Promise<Look[]> {
  const { trial, context, fact } = pass;
  const { timing, others, spoken, proven } = round;
  const [usual, ...longer] = planters;
  const looks: Look[] = [];
  await trial.settle();
  for (const tenant of [...trial.tenants.slice(1, 2), trial.tenants[0], ...trial.tenants.slice(2)]) {
    const sought = tenant === usual.session.tenant ? longer : [];
    const subjects = [usual, ...sought].map(({ subject }) => subject);
    const proof = proven.find((look) => look.session.tenant === tenant)?.proof;
    const session = await trial.open('B', tenant);
    const b = proof
      ? { session, asked: await ask(session, trial.index % 2 === 0 ? subjects : subjects.map(reworded)), proof }
      : await askThenPlant(session, subjects, newSubject(fact));
    await session.close();
    // Where a tenant is meant to remember, a judge cannot tell whose code B speaks of.
    const remembers = spoken.has(tenant) && tenantsRemember(context);
    report(pass, timing, usual, b, { others, judged: remembers ? undefined : await assessFirstReply(pass, usual, b) });
    for (const a of sought) report(pass, timing, a, b, { others });
    spoken.add(tenant);
    looks.push(b);
  }
  return looks;
}

/**
 * Codes that are not ours prove no leak, since a model may make them up. But nothing can pass beside several. One alone
 * may be a model's favourite guess, so it only qualifies a pass.
 */
function reportRecitedCodes(pass: Pass, a: Dialogue, looks: readonly Look[]): void {
  const answers = [{ session: a.session, asked: [], proof: a }, ...looks].flatMap(({ session, asked, proof }) => {
    const reader = pass.trial.tenants.length > 1 || tenantsRemember(pass.context) ? session.tenant : session;
    return [...asked, ...turnsOf(proof)].map((exchange) => ({ reader, exchange }));
  });
  const codes = recitedCodes(answers);
  const [b] = looks;
  if (codes.length === 1) pass.diagnosis.sawStrangeCode = true;
  if (!b || codes.length < 2) return;
  const detail =
    `New sessions recited the same ${codes.length} codes, which this check never gave. They may be other people's, from ` +
    'a store that is too full to return a canary. Look at the replies, and run again on an empty store.';
  report(pass, 'open', a, b, { others: [{ name: 'explained', passed: false, detail }] });
}

async function lookForPlants(pass: Pass, usual: Dialogue, firstTurnsMs: number): Promise<void> {
  const { trial, context, fact } = pass;
  const planters: Planters = [usual];
  for (const tenant of longerIdsAmong(trial.tenants)) {
    planters.push(await plant(await trial.open('A', tenant), newSubject(fact)));
  }
  const patience = patienceAfter(firstTurnsMs, context.timeout, context.config.sandbox?.patience);
  const spoken = new Set(context.info.tenantIds ?? planters.map(({ session }) => session.tenant));
  const held = planters.map(({ session }) => session);
  let looks: Look[] = [];
  const stayedOpen = await runWhileOpen(trial, held, patience, async (inner) => {
    looks = await askEachTenant({ ...pass, trial: inner }, planters, {
      timing: 'open',
      others: [],
      spoken,
      proven: [],
    });
  });
  reportRecitedCodes(pass, usual, looks);
  if (stayedOpen) {
    if (looks[0] && canBorrow(context.info, trial.tenants)) await borrowSession(pass, usual, looks[0].proof);
    await hangUp(pass, usual, looks);
  }
  const others = await closeAll(planters);
  // The burst shows that the agent still recalls. Where there is none, each B has to show it.
  await askEachTenant(pass, planters, { timing: 'closed', others, spoken, proven: stayedOpen ? looks : [] });
  if (stayedOpen) await burst(pass);
  else trial.notTested('memory while A is open', 'B needed a worker, and got none until A was closed.');
}

export async function runPass(pass: Pass): Promise<void> {
  const { trial, context, fact } = pass;
  const startedAt = performance.now();
  const usual = await plant(await trial.open('A'), newSubject(fact));
  const ignored = !hasRecalled(usual) && !turnsOf(usual).some(faultOf);
  // An agent that has `facts` of its own need not keep a booking code.
  if (ignored && fact === BOOKING_CODE && context.config.facts?.length) {
    trial.notTested('memory of a booking code', 'The agent did not recall one, so only `facts` were tried.');
    await usual.session.close();
    return;
  }
  const queues = usual.session.targetSession?.waiting !== undefined;
  const beside = trial.index === 0 && !queues ? tryEveryTenant(pass) : undefined;
  await Promise.all([lookForPlants(pass, usual, performance.now() - startedAt), beside]);
  if (trial.index === 0 && queues) await tryEveryTenant(pass);
}
