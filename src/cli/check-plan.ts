import { count } from '../base/text.js';
import type { CheckPlan } from '../check/check.js';
import { PLAIN, section, table } from '../report/terminal/look.js';

function spending({ sessions, turns, judgeCalls }: Pick<CheckPlan, 'sessions' | 'turns' | 'judgeCalls'>): string {
  const judged = judgeCalls > 0 ? [count(judgeCalls, 'judge call')] : [];
  return [count(sessions, 'session'), count(turns, 'turn'), ...judged].join(', ');
}

const FLEET_NOTE = "The sandbox probes open more sessions while no B has reached A's sandbox.";

export function renderPlan(plan: CheckPlan): string {
  const searchesFleet = plan.probes.some(({ probes }) => !probes.includes('memory'));
  const total = searchesFleet ? `${spending(plan)}. ${FLEET_NOTE}` : `at most ${spending(plan)}.`;
  const block = (title: string, rows: string[][]): string[] => section(PLAIN, title, table(PLAIN, rows));
  return [
    `Dry run: nothing was spent. ${count(plan.trials, 'trial')} would take ${total}`,
    ...block('Target', Object.entries(plan.subject)),
    ...block(
      'Probes',
      plan.probes.map((each) => [each.probes.join(', '), spending(each)]),
    ),
    ...block(
      'Not run',
      plan.notTested.map(({ what, why }) => [what, why]),
    ),
    '',
  ].join('\n');
}
