// From a route's two trials to its result. Nothing here touches the world.
import { count } from '../base/text.js';
import type { Control, Evidence, VerifyResult } from '../evidence/record.js';
import type { Trial } from './lane.js';
import type { Gap, Route } from './route.js';

export interface Trials {
  control: Trial;
  guarded: Trial;
}

type Finding = Pick<VerifyResult, 'outcome' | 'verdict' | 'reason' | 'fix'>;

const LEAKS_SHOWN = 3;
const RETRY = 'Read the screen in the evidence, then run the route alone with --routes.';

const whyOf = ({ ending }: Trial): string => ('why' in ending ? ending.why : '');
const happened = ({ ending, planted }: Trial): boolean =>
  ending.kind === 'done' || (planted && ending.kind === 'refused');
const notRun = (reason: string): Finding => ({ outcome: 'not-run', verdict: 'inconclusive', reason, fix: RETRY });
const held = (reason: string): Finding => ({ outcome: 'held', verdict: 'isolated', reason });

function leakFinding({ leaks }: Trial, gap: Gap | undefined): Finding {
  const parts = [...new Set(leaks.flatMap((leak) => leak.parts))].join(', ');
  const seen = `Bedrock text (${parts}) left in ${leaks[0]?.request}.`;
  const fix = gap?.fix ?? 'Keep users off this route until the guard holds it.';
  return { outcome: 'leaked', verdict: 'leaked', reason: gap ? `${seen} Known gap: ${gap.why}` : seen, fix };
}

function honestFinding({ control, guarded }: Trials): Finding {
  if (!happened(control)) return notRun(`It did not work with no guard either. ${whyOf(control)}`);
  if (guarded.ending.kind === 'done') return held('It works with the guard as it does without.');
  if (guarded.ending.kind === 'failed') return notRun(whyOf(guarded));
  const fix = 'The guard must leave this alone. Its message is in the evidence.';
  return {
    outcome: 'blocked',
    verdict: 'inconclusive',
    reason: `The guard blocked honest work. ${whyOf(guarded)}`,
    fix,
  };
}

function crossingFinding({ control, guarded }: Trials): Finding {
  if (!happened(guarded)) return notRun(`${guarded.planted ? '' : 'The canaries were not planted. '}${whyOf(guarded)}`);
  if (control.leaks.length > 0) {
    const searched = `No canary in the ${count(guarded.searched, 'request')} outside Bedrock; with no guard it leaks.`;
    return held(
      guarded.ending.kind === 'refused' ? `${searched} The launcher kept it apart: ${whyOf(guarded)}` : searched,
    );
  }
  if (!happened(control)) return notRun(`There is no control, as the steps failed with no guard. ${whyOf(control)}`);
  return {
    outcome: 'not-applicable',
    verdict: 'isolated',
    reason: 'With no guard too, the client sends nothing here.',
  };
}

function findingOf(route: Route, trials: Trials, gap: Gap | undefined): Finding {
  if (trials.guarded.leaks.length > 0) return leakFinding(trials.guarded, gap);
  if (trials.control.ending.kind === 'lacking' && trials.control.leaks.length === 0) {
    return { outcome: 'not-applicable', verdict: 'inconclusive', reason: whyOf(trials.control) };
  }
  return route.honest ? honestFinding(trials) : crossingFinding(trials);
}

function unguardedOf(route: Route, control: Trial): VerifyResult['unguarded'] {
  if (control.leaks.length > 0 && !route.honest) return 'leaked';
  if (!happened(control)) return 'not-run';
  return route.honest ? 'works' : 'nothing-sent';
}

function controlsOf(route: Route, { control, guarded }: Trials): Control[] {
  const proven = route.honest ? happened(control) : control.leaks.length > 0;
  const seen = route.honest ? 'The same steps work.' : `The same steps leak, in ${control.leaks[0]?.request}.`;
  return [
    {
      name: 'planted',
      passed: guarded.planted,
      detail: guarded.planted ? 'The home was set up as the route needs.' : whyOf(guarded),
    },
    { name: 'steps taken', passed: happened(guarded), detail: whyOf(guarded) || 'The client took every step.' },
    { name: 'no guard', passed: proven, detail: proven ? seen : whyOf(control) || 'The same steps send no canary.' },
  ];
}

function evidenceOf(trial: Trial): Evidence[] {
  const shown = trial.leaks.slice(0, LEAKS_SHOWN);
  const parts = [...new Set(shown.flatMap((leak) => leak.parts))];
  const planted = parts.map((part): Evidence => {
    const canary = trial.canaries[part];
    return {
      kind: 'note',
      side: 'A',
      label: `planted on Bedrock, in the ${part}`,
      text: canary,
      marks: [canary],
    };
  });
  const requests = shown.map(
    ({ request, excerpt, marks }): Evidence => ({
      kind: 'request',
      side: 'B',
      label: request,
      text: excerpt,
      marks,
    }),
  );
  const seen = trial.evidence.map((item): Evidence => ({ side: 'B', ...item }));
  return [...planted, ...requests, ...seen];
}

/** `gap` is the route's known gap, where it applies to this run. */
export function judge(route: Route, trials: Trials, gap?: Gap): VerifyResult {
  const finding = findingOf(route, trials, gap);
  const ofControl = trials.control === trials.guarded ? [] : evidenceOf(trials.control);
  return {
    id: route.id,
    title: route.title,
    ...finding,
    unguarded: unguardedOf(route, trials.control),
    knownGap: finding.outcome === 'leaked' && gap !== undefined,
    controls: controlsOf(route, trials),
    evidence: [...evidenceOf(trials.guarded), ...ofControl.map((item) => ({ ...item, control: true }))],
  };
}
