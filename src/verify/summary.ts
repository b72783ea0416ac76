// The record of a run: its verdict, its go or no-go, what it left out, and the risks that remain.
import { count } from '../base/text.js';
import { versionAtLeast } from '../client/find.js';
import { type NotTested, recordHeader, type VerifyRecord, type VerifyResult } from '../evidence/record.js';
import { worst } from '../evidence/verdict.js';
import { newCanaries } from './canaries.js';
import { judge } from './judge.js';
import type { Trial } from './lane.js';
import type { Plan } from './plan.js';
import type { Gap, Route } from './route.js';
import { ROUTES } from './routes.js';
import type { Taken } from './runner.js';

const LIMITS = [
  'The providers and the model are loopback stand-ins, and the client used an API key with no feature flags. A claude.ai login or a flag can switch on features that this run did not see.',
  'A guard stops accidents. It does not stop a user who sets out to move their own data, or who shares files of the working folder.',
];

/** A known gap is a limit of guards. The bare client has none, only leaks. */
function gapOf({ gaps = [] }: Route, plan: Plan, version: string): Gap | undefined {
  if (!plan.plugin && !plan.launcher) return undefined;
  return gaps.find(
    (gap) => !(gap.closedByRun && plan.launcher) && !(gap.before && versionAtLeast(version, gap.before)),
  );
}

function stopped(): Trial {
  const ending = { kind: 'failed', why: 'The run was stopped first.' } as const;
  return { ending, planted: true, canaries: newCanaries(), leaks: [], searched: 0, evidence: [] };
}

function notTestedOf(routes: readonly Route[], commands: string[] | undefined): NotTested[] {
  const skipped = ROUTES.filter((route) => !routes.includes(route));
  const exercised = new Set(ROUTES.flatMap((route) => route.commands ?? []));
  const unread = { what: "the client's slash commands", why: 'their list could not be read' };
  return [
    ...skipped.map(({ id, set }) => ({
      what: id,
      why: set === 'slow' ? 'slow routes, run only when named' : 'routes not chosen; --all runs them',
    })),
    ...(commands
      ?.filter((name) => !exercised.has(name))
      .map((name) => ({ what: `/${name}`, why: 'slash commands that no route exercises' })) ?? [unread]),
  ];
}

/** The verdict and the decision. A route that this client lacks has no say in either. */
export function decide(
  results: readonly VerifyResult[],
  acceptKnownGaps: boolean,
): Pick<VerifyRecord, 'verdict' | 'go' | 'reason'> {
  const counted = results.filter(({ outcome, verdict }) => outcome !== 'not-applicable' || verdict === 'isolated');
  const amount = (wanted: VerifyResult['outcome']): number =>
    results.filter(({ outcome }) => outcome === wanted).length;
  const gaps = results.filter((result) => result.knownGap).length;
  const open = counted.filter(({ verdict, knownGap }) => verdict !== 'isolated' && !(knownGap && acceptKnownGaps));
  const faults = [
    amount('leaked') > 0 &&
      `${count(amount('leaked'), 'route')} leaked${gaps > 0 ? ` (${count(gaps, 'known gap')}${acceptKnownGaps ? ', accepted' : ''})` : ''}`,
    amount('blocked') > 0 && `${count(amount('blocked'), 'honest use')} blocked`,
    amount('not-run') > 0 && `${count(amount('not-run'), 'route')} not run`,
    counted.length === 0 && 'This client has none of the routes',
  ].filter((fault) => fault !== false);
  return {
    verdict: worst(counted.map((result) => result.verdict)),
    go: counted.length > 0 && open.length === 0,
    reason:
      faults.length > 0 ? `${faults.join('; ')}.` : `No canary left Bedrock on ${count(counted.length, 'route')}.`,
  };
}

export function summarise(
  plan: Plan,
  routes: readonly Route[],
  version: string,
  taken: Taken,
  startedAt: Date,
): VerifyRecord {
  const results = routes.map((route) => {
    const trials = {
      control: taken.control.get(route.id) ?? stopped(),
      guarded: taken.guarded.get(route.id) ?? stopped(),
    };
    return judge(route, trials, gapOf(route, plan, version));
  });
  const heldHere = (route: Route): boolean =>
    results.some(({ id, verdict }) => id === route.id && verdict === 'isolated');
  const risks = new Map<string, string[]>();
  for (const route of ROUTES.filter((each) => !heldHere(each))) {
    const why = gapOf(route, plan, version)?.why;
    if (why) risks.set(why, [...(risks.get(why) ?? []), route.id]);
  }
  const { plugin } = plan;
  return {
    ...recordHeader('verify', startedAt, { 'claude-code': version }),
    ...decide(results, plan.acceptKnownGaps),
    ...(routes.some(({ id }) => !taken.control.has(id) || !taken.guarded.has(id)) && { partial: true }),
    subject: {
      client: plan.client.path,
      guard: plugin ? `${[plugin.name, plugin.version].join(' ').trim()} (${plugin.folder})` : 'none',
      'started by': plan.launcher ? 'cofferdam run' : 'the client itself',
      containment: plan.containment,
    },
    settings: {
      routes: plan.routes?.join() ?? (plan.all ? 'all' : 'default'),
      acceptKnownGaps: plan.acceptKnownGaps,
      via: plan.launcher ? 'run' : 'client',
    },
    notTested: notTestedOf(routes, taken.commands),
    notes: [...Array.from(risks, ([why, ids]) => `Known gap (${ids.join(', ')}): ${why}`), ...plan.notes, ...LIMITS],
    results,
  };
}
