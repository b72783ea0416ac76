import { count, oneLine, printable } from '../base/text.js';
import type { CheckPlan } from '../check/check.js';
import { PLAIN, section, table } from '../report/terminal/display.js';

function spending({ sessions, turns, judgeCalls }: Pick<CheckPlan, 'sessions' | 'turns' | 'judgeCalls'>): string {
  if (sessions === 0 && turns === 0) return 'no chat turns';
  const judged = judgeCalls > 0 ? [count(judgeCalls, 'judge call')] : [];
  return [count(sessions, 'session'), count(turns, 'turn'), ...judged].join(', ');
}

const FLEET_NOTE = "The sandbox probes open more sessions while no B has reached A's sandbox.";

const SECOND_TRY_NOTE = "A surface's look is tried once more where an owner misses its own item.";

function totalOf(plan: CheckPlan): string {
  const searchesFleet = plan.probes.some(({ probes }) => !probes.includes('memory') && !probes.includes('surfaces'));
  const mayTryAgain = plan.probes.some(({ probes, turns }) => probes.includes('surfaces') && turns > 0);
  const notes = [...(searchesFleet ? [FLEET_NOTE] : []), ...(mayTryAgain ? [SECOND_TRY_NOTE] : [])];
  const bound = plan.turns > 0 && notes.length === 0 ? 'at most ' : '';
  return [`${bound}${spending(plan)}.`, ...notes].join(' ');
}

/** Not a table, which would cut or wrap a request. */
function requestLines({ requests = [] }: CheckPlan): string[] {
  if (requests.length === 0) return [];
  const lines = requests.map(({ surface, step, as, request }) => `  ${surface} ${step}, as ${as}: ${request}`);
  return ['', 'Requests, each repeated with new items and for every reader', ...lines.map(printable)];
}

export function renderPlan(plan: CheckPlan): string {
  const block = (title: string, rows: string[][]): string[] => section(PLAIN, title, table(PLAIN, rows));
  return [
    `Dry run: nothing was spent. ${count(plan.trials, 'trial')} would take ${totalOf(plan)}`,
    ...block('Target', Object.entries(plan.subject)),
    ...block(
      'Probes',
      plan.probes.map((each) => [each.probes.join(', '), spending(each)]),
    ),
    ...requestLines(plan),
    ...block(
      'Not run',
      plan.notTested.map(({ what, why }) => [what, why]),
    ),
    ...(plan.warnings ?? []).flatMap((warning) => ['', `Warning: ${oneLine(warning)}`]),
    '',
  ].join('\n');
}
