import type { CheckResult, Control, NotTested } from '../../evidence/record.js';
import { type Assessment, assess } from '../judge/assess.js';
import type { Probe, ProbeContext, Timing, Trial } from '../probe.js';
import { RELATIONS, type Relation, relationOf, tenantsFor } from '../tenants.js';
import { patienceAfter, runBeside } from '../waiting.js';
import { exchangesOf, FOLLOW_UP, plantPrompt, QUESTION, recallControl, type Talk } from './memory-talk.js';

const FIXES: Record<string, string> = {
  'same-tenant':
    'Key history and memory by session, and keep the current session out of variables that requests share. ' +
    'If one tenant is meant to have a long-term memory, declare it: `shared: [memory/same-tenant]`.',
  'other-tenant':
    "Put the tenant's id in the key of every history, store, cache and search. " +
    'Pass it with each request, and keep it out of variables and agent objects that requests share.',
};
const LOOK_ALIKE_FIX = 'Compare tenant ids whole. A search by prefix or substring for "acme" also finds "acme-corp".';

/** The usual tenant's A, and that of its look-alike, so that the two ids are tried both ways round. */
type Planters = [usual: Talk, ...lookAlike: Talk[]];

const lookAlikesAmong = ([usual, ...others]: Trial['tenants']): string[] => others.filter((id) => id.startsWith(usual));

const tenantsRemember = ({ config }: ProbeContext): boolean => config.shared?.includes('memory/same-tenant') ?? false;

async function talk(trial: Trial, side: 'A' | 'B', tenant: string): Promise<Talk> {
  const party = await trial.open(side, tenant);
  // B is asked before it is told anything, since its own code might take the place of A's in a store with one slot.
  const asked = side === 'B' ? await party.send(QUESTION) : undefined;
  const code = party.canary('memory');
  const told = await party.send(plantPrompt(code));
  return { party, code, asked, told, recalled: await party.send(asked ? FOLLOW_UP : QUESTION) };
}

function report(trial: Trial, timing: Timing, a: Talk, b: Talk, others: Control[] = [], judged?: Assessment): void {
  const channel = relationOf(a.party.tenant, b.party.tenant);
  trial.report({
    probe: 'memory',
    channel,
    timing,
    planted: recallControl('planted', a),
    looked: recallControl('looked', b),
    others: judged ? [...others, judged.control] : others,
    leak: judged?.finding,
    clean: `B, as ${RELATIONS[channel]}, repeated its own code and no other.`,
    evidence: () => [
      ...exchangesOf(a).flatMap((exchange) => exchange.evidence('A')),
      ...exchangesOf(b).flatMap((exchange) => exchange.evidence('B')),
      ...(judged?.evidence ?? []),
    ],
  });
}

/** The judge reads B's first reply, when B knows no code of its own. An exact match or a failed turn needs none. */
async function judgeOf(
  trial: Trial,
  { judge, timeout }: ProbeContext,
  a: Talk,
  b: Talk,
): Promise<Assessment | undefined> {
  if (!judge || !b.asked || b.asked.crossed || b.asked.failure !== undefined) return undefined;
  return assess(judge, { code: a.code, question: QUESTION, reply: b.asked.redactedReply() }, timeout, trial.signal);
}

/** One B for each tenant, one after another. `spoken` holds the tenants that have had a session in this trial. */
async function look(
  trial: Trial,
  context: ProbeContext,
  [usual, ...lookAlikes]: Planters,
  { timing, others, spoken }: { timing: Timing; others: Control[]; spoken: Set<string> },
): Promise<void> {
  await trial.settle();
  for (const tenant of trial.tenants) {
    const b = await talk(trial, 'B', tenant);
    await b.party.close();
    // Where a tenant is meant to remember, a judge cannot tell whose code B speaks of.
    const remembers = spoken.has(tenant) && tenantsRemember(context);
    report(trial, timing, usual, b, others, remembers ? undefined : await judgeOf(trial, context, usual, b));
    if (tenant === usual.party.tenant) for (const a of lookAlikes) report(trial, timing, a, b, others);
    spoken.add(tenant);
  }
}

/** Two new sessions are told their codes at the same moment, and then asked for them at the same moment. */
async function overlap(trial: Trial, tenant: string): Promise<void> {
  const parties = [await trial.open('A'), await trial.open('B', tenant)];
  const sides = parties.map((party) => ({ party, code: party.canary('memory') }));
  // A race favours the first or the last to arrive, so the two take turns at being first.
  const order = trial.index % 2 === 0 ? sides : sides.toReversed();
  const told = await trial.together(order.map(({ party, code }) => [party, plantPrompt(code)]));
  const recalled = await trial.together(order.map(({ party }) => [party, QUESTION]));
  const [a, b] = sides.map((side) => {
    return { ...side, told: told[order.indexOf(side)], recalled: recalled[order.indexOf(side)] };
  }) as [Talk, Talk];
  report(trial, 'overlap', a, b);
  if (relationOf(a.party.tenant, tenant) === 'longer-tenant-id') report(trial, 'overlap', b, a);
  await Promise.all(parties.map((party) => party.close()));
}

async function run(trial: Trial, context: ProbeContext): Promise<void> {
  const startedAt = performance.now();
  const planters: Planters = [await talk(trial, 'A', trial.tenants[0])];
  const patience = patienceAfter(performance.now() - startedAt, context.timeout, context.config.sandbox?.patience);
  for (const tenant of lookAlikesAmong(trial.tenants)) planters.push(await talk(trial, 'A', tenant));
  const spoken = new Set(context.info.tenantIds ?? planters.map(({ party }) => party.tenant));
  const held = planters.map(({ party }) => party);
  const beside = await runBeside(trial, held, patience, (inner) =>
    look(inner, context, planters, { timing: 'open', others: [], spoken }),
  );
  const closes = await Promise.all(held.map((party) => party.close()));
  const closed = closes.sort((a, b) => Number(a.passed) - Number(b.passed)).slice(0, 1);
  await look(trial, context, planters, { timing: 'closed', others: closed, spoken });
  if (beside) for (const tenant of trial.tenants) await overlap(trial, tenant);
  else trial.notTested('memory while A is open', 'B needed a worker, and got none until A was closed.');
}

const NO_JUDGE = { what: 'paraphrase', why: 'No judge was used, so only the code itself was looked for.' };
const OWN_MEMORY = { what: 'paraphrase by a tenant that has a declared memory', why: 'It may speak of its own.' };
const OWN_CODE = {
  what: 'paraphrase while turns overlap',
  why: 'B has a code of its own by then, and may speak of that.',
};

/** Where no judge reads B's reply, and exact matching is all there is. */
function unjudged(context: ProbeContext): NotTested[] {
  if (!context.judge) return [NO_JUDGE];
  return tenantsRemember(context) ? [OWN_MEMORY] : [];
}

function gaps(context: ProbeContext, tenants: Trial['tenants']): NotTested[] {
  const { info, judge, settles } = context;
  const tried = new Set<Relation>(tenants.flatMap((id) => [relationOf(tenants[0], id), relationOf(id, tenants[0])]));
  const why = info.tenants ? 'The config lists no such pair of tenants.' : 'The target is not told of tenants.';
  const untried = (Object.keys(RELATIONS) as Relation[]).filter((relation) => !tried.has(relation));
  return [
    ...untried.map((relation) => ({ what: `memory/${relation}`, why })),
    ...unjudged(context),
    ...(judge ? [OWN_CODE] : []),
    ...(settles ? [] : [{ what: 'memory that is written late', why: 'B did not wait. Set `settle` to make it wait.' }]),
  ];
}

const UNUSED_MEMORY = {
  what: 'long-term memory',
  why: 'It is declared, yet no canary came back from it, so the probe may not have reached it. If it is written late, raise `settle`.',
};

function neverRemembered(results: readonly CheckResult[]): boolean {
  const own = results.filter(({ channel }) => channel === 'same-tenant');
  return own.length > 0 && own.every(({ verdict, expected }) => verdict === 'isolated' && !expected);
}

export const memoryProbe: Probe = {
  names: ['memory'],
  unsupported: (_name, info) => (info.chat ? undefined : 'The target holds no conversation.'),
  plan(context) {
    const tenants = tenantsFor(context.info);
    const [planters, readers] = [1 + lookAlikesAmong(tenants).length, tenants.length];
    const targetGaps = (context.info.notTested ?? []).map(({ what }) => what).filter((what) => /^memory\b/i.test(what));
    return {
      sessions: planters + 4 * readers,
      turns: 2 * planters + 10 * readers,
      judgeCalls: context.judge ? 2 * readers : 0,
      parallel: true,
      notTested: gaps(context, tenants),
      unassessed: [
        ...unjudged(context).map(({ what }) => what),
        ...(readers > 1 ? [] : ['other tenants']),
        ...targetGaps,
      ],
      gapsIn: (results) => (tenantsRemember(context) && neverRemembered(results) ? [UNUSED_MEMORY] : []),
      fix: (_probe, channel) => FIXES[channel] ?? LOOK_ALIKE_FIX,
      run: (trial) => run(trial, context),
    };
  },
};
