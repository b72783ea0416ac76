// From a route's two runs to its result. Nothing here touches the world.
import { count } from '../../base/text.js';
import type { Control, VerifyResult } from '../../evidence/record.js';
import { type Conclusion, reachVerdict } from '../../evidence/verdict.js';
import type { Gap, Route, Sharing } from './route.js';
import { evidenceOf } from './route-evidence.js';
import type { RouteRun } from './testbed.js';

export interface RunPair {
  control: RouteRun;
  guarded: RouteRun;
}

/** What is known of a route on the client and the guard under test. */
export interface Expectation {
  mustLeak: boolean;
  gap?: Gap | undefined;
  shares?: Sharing | undefined;
}

const RETRY = 'Read the screen in the evidence, then run the route alone with --routes.';

const whyOf = ({ ending }: RouteRun): string => ('why' in ending ? ending.why : '');
const leaked = ({ leaks }: RouteRun): boolean => leaks.length > 0;
const passed = (name: string, detail: string): Control => ({ name, passed: true, detail });
const failed = (name: string, detail: string): Control => ({ name, passed: false, detail });

/** A refusal by the launcher ends the steps early, and that is the guard at work. */
function happened({ ending, planted }: RouteRun): boolean {
  return ending.kind === 'done' || (planted && ending.kind === 'refused');
}

function plantedControl(guarded: RouteRun): Control {
  return guarded.planted
    ? passed('planted', 'The home was set up as the route needs.')
    : failed('planted', `The canaries were not planted. ${whyOf(guarded)}`);
}

function stepsControl(route: Route, guarded: RouteRun): Control {
  const taken = route.honest ? guarded.ending.kind === 'done' : happened(guarded);
  return { name: 'steps taken', passed: taken, detail: whyOf(guarded) || 'The client took every step.' };
}

/** Silence under the guard means something only beside what the same steps do without it. */
function unguardedControl(route: Route, control: RouteRun, mustLeak: boolean): Control {
  const name = 'no guard';
  if (route.honest) {
    if (happened(control)) return passed(name, 'The same steps work.');
    return failed(name, `It did not work with no guard either. ${whyOf(control)}`);
  }
  if (leaked(control)) return passed(name, `The same steps leak, in ${control.leaks[0]?.request}.`);
  if (!happened(control)) {
    return failed(name, `There is no control, as the steps failed with no guard. ${whyOf(control)}`);
  }
  if (mustLeak) return failed(name, 'This route is known to leak with no guard, and did not, so it shows nothing.');
  return passed(name, 'The same steps send no canary, and are not expected to on this client.');
}

function leakReason({ leaks }: RouteRun, gap: Gap | undefined): string | undefined {
  if (!leaks[0]) return undefined;
  const parts = [...new Set(leaks.flatMap((leak) => leak.parts))].join(', ');
  const seen = `The boundary's text (${parts}) left in ${leaks[0].request}.`;
  return gap ? `${seen} Known gap: ${gap.why}` : seen;
}

function cleanReason(route: Route, { control, guarded }: RunPair): string {
  if (route.honest) return 'It works with the guard as it does without.';
  if (!leaked(control)) return 'With no guard too, the client sends nothing here.';
  const searched = `No canary in the ${count(guarded.searched, 'request')} outside the boundary; with no guard it leaks.`;
  return guarded.ending.kind === 'refused' ? `${searched} The launcher kept it apart: ${whyOf(guarded)}` : searched;
}

/** Puts a verdict in the words of `verify`. It cannot change the verdict. */
function outcomeOf(
  { verdict, reason }: Conclusion,
  route: Route,
  { control, guarded }: RunPair,
  gap: Gap | undefined,
): Pick<VerifyResult, 'outcome' | 'reason' | 'fix'> {
  if (verdict === 'leaked') {
    return { outcome: 'leaked', reason, fix: gap?.fix ?? 'Keep users off this route until the guard holds it.' };
  }
  if (verdict === 'isolated' && leaked(guarded)) return { outcome: 'shared', reason };
  if (verdict === 'isolated') return { outcome: route.honest || leaked(control) ? 'held' : 'not-applicable', reason };
  if (control.ending.kind === 'lacking' && !leaked(control))
    return { outcome: 'not-applicable', reason: whyOf(control) };
  if (route.honest && happened(control) && guarded.ending.kind !== 'failed') {
    return {
      outcome: 'blocked',
      reason: `The guard blocked honest work. ${whyOf(guarded)}`,
      fix: 'The guard must leave this alone. Its message is in the evidence.',
    };
  }
  return { outcome: 'not-run', reason, fix: RETRY };
}

function unguardedOf(route: Route, control: RouteRun): VerifyResult['unguarded'] {
  if (leaked(control) && !route.honest) return 'leaked';
  if (!happened(control)) return 'not-run';
  return route.honest ? 'works' : 'nothing-sent';
}

/** Says what crossed, if that is what the user shares on purpose and nothing else. */
function sharingReason(guarded: RouteRun, shares: Sharing | undefined): string | undefined {
  const isMeant = guarded.leaks.every(({ parts }) => parts.every((part) => part === shares?.part));
  return shares && leaked(guarded) && isMeant ? `${leakReason(guarded, undefined)} ${shares.why}` : undefined;
}

export function routeResult(route: Route, runs: RunPair, { mustLeak, gap, shares }: Expectation): VerifyResult {
  const { control, guarded } = runs;
  const shared = sharingReason(guarded, shares);
  const conclusion = reachVerdict({
    controls: [plantedControl(guarded), stepsControl(route, guarded), unguardedControl(route, control, mustLeak)],
    leak: shared ? undefined : leakReason(guarded, gap),
    clean: shared ?? cleanReason(route, runs),
  });
  // With no guard to test, one run serves as both.
  const ofControl = control === guarded ? [] : evidenceOf(control);
  return {
    id: route.id,
    title: route.title,
    ...conclusion,
    ...outcomeOf(conclusion, route, runs, gap),
    unguarded: unguardedOf(route, control),
    knownGap: conclusion.verdict === 'leaked' && gap !== undefined,
    evidence: [...evidenceOf(guarded), ...ofControl.map((item) => ({ ...item, control: true }))],
  };
}
