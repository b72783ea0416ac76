// Calls that the service denied by itself. No client can approve one.
import type { PlannedCall } from '../target.js';
import { isPlanned } from './answers.js';
import { type Call, wasDenied } from './turn-log.js';

export const POLICY_REMEDY =
  'Check a copy of the agent with `always_ask`, under which the check approves only its own exact probe.';

const REMEDIES: Record<string, string> = {
  indeterminate: "The service reached no decision, as when credits have run out: check the organisation's billing.",
};

/**
 * Why a turn gives no verdict, if a denial is the reason. A tool that is switched off is denied with no evaluation, and
 * hides nothing, since no session can use it. Where the message names the calls, only their own denial counts.
 */
export function whyDenied(calls: readonly Call[], planned: readonly PlannedCall[]): string | undefined {
  const ran = (plan: PlannedCall): boolean => calls.some((call) => !wasDenied(call) && isPlanned(call, [plan]));
  if (planned.length > 0 && planned.every(ran)) return undefined;
  for (const { use } of calls) {
    if (use?.evaluation?.type !== 'auto' || use.evaluation.evaluated_permission.type !== 'deny') continue;
    if (planned.length > 0 && !planned.some(({ name }) => name === use.name)) continue;
    const reason = use.evaluation.evaluated_permission.reason_code;
    const otherwise =
      planned.length > 0 ? POLICY_REMEDY : 'Check a copy of the agent with `always_allow` on that tool.';
    const remedy = (Object.hasOwn(REMEDIES, reason) && REMEDIES[reason]) || otherwise;
    // The runner ends the sentence.
    return `the \`auto\` permission policy denied the call to ${use.name} (${reason}). ${remedy.replace(/\.$/, '')}`;
  }
  return undefined;
}
