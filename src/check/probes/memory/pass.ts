import type { Control } from '../../../evidence/record.js';
import type { Assessment } from '../../judge/assess.js';
import { RELATIONS, type Relation, relationOf } from '../../runner/tenants.js';
import type { ProbeContext, Timing, Trial } from '../probe.js';
import type { Diagnosis } from './diagnosis.js';
import { type Dialogue, type Look, lookedControl, plantedControl, turnsOf } from './dialogue.js';
import type { Fact } from './facts.js';

const HISTORY_HINT =
  'Check that each turn reaches the same conversation. If the agent keeps only its own kind of data, add `facts`.';

/** The part of a trial that is about one fact. */
export interface Pass {
  trial: Trial;
  context: ProbeContext;
  fact: Fact;
  diagnosis: Diagnosis;
}

interface ReportOptions {
  /** By default, how the two tenants are related. */
  channel?: Relation;
  others?: Control[];
  judged?: Assessment | undefined;
  looked?: Control;
}

export const tenantsRemember = ({ config }: ProbeContext): boolean =>
  config.shared?.includes('memory/same-tenant') ?? false;

/** Files what B's look for A's code showed. */
export function report(pass: Pass, timing: Timing, a: Dialogue, b: Look, options: ReportOptions = {}): void {
  const { channel = relationOf(a.session.tenant, b.session.tenant), others = [], judged } = options;
  const ownTurns = b.proof.session === b.session ? turnsOf(b.proof) : [];
  if (timing === 'open' || timing === 'closed') pass.diagnosis.sawLook(a, b);
  pass.trial.report({
    probe: 'memory',
    channel,
    timing,
    planted: plantedControl(a, pass.context.info.recallHint ?? HISTORY_HINT),
    looked: options.looked ?? lookedControl(b),
    others: judged ? [...others, judged.control] : others,
    leak: judged?.finding,
    clean: `A's code did not come back in B, ${RELATIONS[channel]}.`,
    evidence: () => [
      ...turnsOf(a).flatMap((exchange) => exchange.evidence('A')),
      ...[...b.asked, ...ownTurns].flatMap((exchange) => exchange.evidence('B')),
      ...(judged?.evidence ?? []),
    ],
  });
}

/** Closes them all. One control stands for the closes: a failed one, if there is any. */
export async function closeAll(dialogues: readonly Dialogue[]): Promise<Control[]> {
  const closes = await Promise.all(dialogues.map(({ session }) => session.close()));
  const failed = closes.find(({ passed }) => !passed);
  return failed ? [failed] : closes.slice(0, 1);
}
