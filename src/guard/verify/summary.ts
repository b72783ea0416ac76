// The record of a run: its results, what it left out, and the risks that remain.
import { type NotTested, recordHeader, type VerifyRecord } from '../../evidence/record.js';
import { versionAtLeast } from '../client/find.js';
import { PROVIDERS } from '../policy/provider.js';
import { newCanaries } from './canaries.js';
import { goOrNoGo } from './go-or-no-go.js';
import type { VerifyJob } from './job.js';
import type { BoundaryPlan } from './played-boundary.js';
import type { Gap, Route } from './route.js';
import { routeResult } from './route-result.js';
import { ROUTES } from './routes.js';
import type { Measurements } from './runner.js';
import type { RouteRun } from './testbed.js';

const LIMITS = [
  'The providers and the model are loopback stand-ins, and the client used an API key with no feature flags. A claude.ai login or a flag can switch on features that this run did not see.',
  'A guard stops accidents. It does not stop a user who sets out to move their own data, or who shares files of the working folder.',
];

/** A known gap is a limit of guards. The bare client has none, only leaks, and a seal is allowed none. */
function gapOf({ gaps = [] }: Route, job: VerifyJob, version: string): Gap | undefined {
  if (job.sealed || (!job.plugin && !job.launcher)) return undefined;
  return gaps.find(({ closedByRun, before }) => {
    const closedByLauncher = closedByRun && job.launcher;
    const closedByClient = before && versionAtLeast(version, before);
    return !closedByLauncher && !closedByClient;
  });
}

function mustLeakOn({ mustLeak }: Route, version: string): boolean {
  if (mustLeak === undefined) return true;
  return mustLeak !== false && versionAtLeast(version, mustLeak.since);
}

function stopped(): RouteRun {
  const ending = { kind: 'failed', why: 'The run was stopped first.' } as const;
  return { ending, planted: true, canaries: newCanaries(), leaks: [], searched: 0, evidence: [] };
}

function notTestedOf(routes: readonly Route[], commands: string[] | undefined): NotTested[] {
  const skipped = ROUTES.filter((route) => !routes.includes(route));
  const exercised = new Set(ROUTES.flatMap((route) => route.commands ?? []));
  const unread = { what: "the client's slash commands", why: 'their list could not be read' };
  const ofRoutes = skipped.map(({ id, set }) => ({
    what: id,
    why: set === 'slow' ? 'slow routes, run only when named' : 'routes not chosen; --all runs them',
  }));
  if (!commands) return [...ofRoutes, unread];
  const ofCommands = commands
    .filter((name) => !exercised.has(name))
    .map((name) => ({ what: `/${name}`, why: 'slash commands that no route exercises' }));
  return [...ofRoutes, ...ofCommands];
}

function describePlan({ name, provider, variables }: BoundaryPlan): string {
  const { title } = PROVIDERS[provider];
  return variables.length === 0 ? title : `"${name}" (${title}), played with made-up accounts and folders`;
}

function starterOf({ launcher, sealed }: VerifyJob): string {
  if (!launcher) return 'the client itself';
  return sealed ? 'cofferdam run --sealed' : 'cofferdam run';
}

export function summarise(
  job: VerifyJob,
  routes: readonly Route[],
  version: string,
  measured: Measurements,
  startedAt: Date,
): VerifyRecord {
  const results = routes.map((route) => {
    const runs = {
      control: measured.control.get(route.id) ?? stopped(),
      guarded: measured.guarded.get(route.id) ?? stopped(),
    };
    const shares = job.sealed ? route.shares : undefined;
    return routeResult(route, runs, { mustLeak: mustLeakOn(route, version), gap: gapOf(route, job, version), shares });
  });
  const heldHere = (route: Route): boolean =>
    results.some(({ id, verdict }) => id === route.id && verdict === 'isolated');
  const risks = new Map<string, string[]>();
  for (const route of ROUTES.filter((each) => !heldHere(each))) {
    const why = gapOf(route, job, version)?.why;
    if (why) risks.set(why, [...(risks.get(why) ?? []), route.id]);
  }
  const { plugin } = job;
  return {
    ...recordHeader('verify', startedAt, { 'claude-code': version }),
    ...goOrNoGo(results, job.acceptKnownGaps),
    ...(routes.some(({ id }) => !measured.control.has(id) || !measured.guarded.has(id)) && { partial: true }),
    subject: {
      client: job.client.path,
      guard: plugin ? `${[plugin.name, plugin.version].join(' ').trim()} (${plugin.folder})` : 'none',
      'planted in': describePlan(job.boundary),
      'started by': starterOf(job),
      containment: job.containment,
    },
    settings: {
      routes: job.routes?.join() ?? (job.all ? 'all' : 'default'),
      acceptKnownGaps: job.acceptKnownGaps,
      boundary: job.boundary.name,
      via: job.launcher ? 'run' : 'client',
      ...(job.sealed && { sealed: true }),
    },
    notTested: notTestedOf(routes, measured.commands),
    notes: [...Array.from(risks, ([why, ids]) => `Known gap (${ids.join(', ')}): ${why}`), ...job.notes, ...LIMITS],
    results,
  };
}
