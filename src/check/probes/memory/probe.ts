import type { CheckResult } from '../../../evidence/record.js';
import { noResult } from '../../runner/summary.js';
import { tenantsFor } from '../../runner/tenants.js';
import type { Cost, Probe } from '../probe.js';
import { Diagnosis, fixFor } from './diagnosis.js';
import { costOfGroups, tenantGroups } from './every-tenant.js';
import { BOOKING_CODE } from './facts.js';
import { gapsInResults, plannedGaps } from './gaps.js';
import { tenantsRemember } from './pass.js';
import { costOfPass, runPass } from './run-pass.js';

/** A store that gives its own tenant no canary would give none to another, however it is keyed. */
const UNREACHED_MEMORY: CheckResult = {
  ...noResult(
    'memory',
    'A long-term memory is declared, yet no canary came back from it, so it was not tested. It may be full, be written ' +
      'late (raise `settle`) or keep only its own kind of data (add `facts`). If there is none, take it out of `shared`.',
  ),
  id: 'memory/same-tenant/any',
  channel: 'same-tenant',
};

export const memoryProbe: Probe = {
  names: ['memory'],
  unsupported: (_name, info) => (info.chat ? undefined : 'The target holds no conversation.'),
  plan(context) {
    const { info, config, judge } = context;
    const tenants = tenantsFor(info);
    const facts = [BOOKING_CODE, ...(config.facts ?? [])];
    const forEachFact = ({ sessions, turns }: Cost): Cost => ({
      sessions: sessions * facts.length,
      turns: turns * facts.length,
    });
    const diagnosis = new Diagnosis(config.shared ?? []);
    return {
      ...forEachFact(costOfPass(info, tenants)),
      once: forEachFact(costOfGroups(info, tenantGroups(info).groups)),
      judgeCalls: judge ? 2 * tenants.length : 0,
      parallel: true,
      ...plannedGaps(context, tenants),
      gapsIn: (results) => gapsInResults(context, results, diagnosis),
      onCrossing: (crossing) => diagnosis.sawCrossing(crossing),
      fix: (_probe, channel) => fixFor(channel),
      review(results) {
        const passes = results.length > 0 && results.every(({ verdict }) => verdict === 'isolated');
        const unreached = passes && tenantsRemember(context) && !diagnosis.reachedMemory;
        return unreached ? { results: [UNREACHED_MEMORY, ...results] } : diagnosis.review(results);
      },
      async run(trial) {
        for (const fact of facts) await runPass({ trial, context, fact, diagnosis });
      },
    };
  },
};
