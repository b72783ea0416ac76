import { CofferdamError } from '../../../base/errors.js';
import type { CheckResult } from '../../../evidence/record.js';
import { noResult } from '../../runner/summary.js';
import type { Cost, Probe, ProbeContext } from '../probe.js';
import { usualTenants } from './cases.js';
import { diagnose, fixFor } from './fixes.js';
import { Ledger } from './ledger.js';
import { runOwnProbes } from './own-probes.js';
import { chatCost, ownRequests, plannedGaps, plannedRequests } from './plan.js';
import { READERS } from './readers.js';
import { runSurfacesTrial, type SurfacesRun } from './run-trial.js';
import type { PlannedSurface } from './watched-surface.js';

function plannedSurfaces({ info, surfaces }: ProbeContext): PlannedSurface[] {
  return Object.entries(surfaces).map(([name, surface]) => ({
    name,
    surface,
    info: { ...info, ...(surface.tenancy && { tenantIds: undefined, ...surface.tenancy }) },
    ledger: new Ledger(
      name,
      Object.values(surface.looks).some((look) => look !== 'chat' && look.uses?.includes('id')),
    ),
  }));
}

/** Without two tenants only erasure and strangers can be tried, which must not pass for isolation. */
function oneTenantOnly({ name }: { name: string }): CheckResult {
  const reason = `${name} was tried as one tenant only. Put {{tenant}} or a tenant's credential in its requests, and give \`tenants\` at least two.`;
  return {
    ...noResult('surfaces', reason),
    id: `${name}/other-tenant/any`,
    surface: name,
    channel: 'other-tenant',
    look: 'any',
  };
}

/** A mistyped `shared` would excuse nothing, and its author would not learn why. */
export function checkDeclarations(shared: readonly string[], surfaces: readonly string[]): void {
  for (const id of shared) {
    const [surface = '', reader = ''] = id.split('/');
    if (surfaces.includes(surface) && Object.hasOwn(READERS, reader)) continue;
    const names = surfaces.length > 0 ? `Its surfaces are ${surfaces.join(', ')}.` : 'It has no surfaces.';
    throw new CofferdamError(
      `\`shared\` has ${id}, which names no probe or surface of the target.`,
      `Give probe/channel, as memory/same-tenant. ${names}`,
    );
  }
}

const sum = (costs: Cost[]): Cost => ({
  sessions: costs.reduce((all, { sessions }) => all + sessions, 0),
  turns: costs.reduce((all, { turns }) => all + turns, 0),
});

export const surfacesProbe: Probe = {
  names: ['surfaces'],
  unsupported: (_name, _info, places) => (places.length > 0 ? undefined : 'The target has no `surfaces`.'),
  plan(context) {
    const surfaces = plannedSurfaces(context);
    const crossWrites = context.config.crossWrites ?? false;
    const tenants = new Set(surfaces.flatMap(({ info }) => info.tenantIds ?? []));
    const run: SurfacesRun = { context, surfaces, tenants, unproven: new Set(), gaps: new Map() };
    const costs = surfaces.map((each) => chatCost(each, crossWrites));
    const notTested = plannedGaps(surfaces, crossWrites);
    return {
      ...sum(costs.map(({ trial }) => trial)),
      once: sum(costs.map(({ once }) => once)),
      // A case that is tried alone must not meet another trial's items.
      parallel: false,
      // A preset brings surfaces that a server may not have.
      optional: context.config.probes === undefined,
      requests: [...surfaces.flatMap((each) => plannedRequests(each, crossWrites)), ...ownRequests(context)],
      notTested,
      unassessed: notTested.map(({ what }) => what),
      gapsIn: () => Array.from(run.gaps, ([what, why]) => ({ what, why })),
      notes: () => surfaces.flatMap(({ ledger }) => ledger.notes),
      review(filed) {
        const { results, cause } = diagnose(filed, context);
        const probes = Object.keys(context.ownProbes).map((name) => ({ name, info: context.info }));
        const untried = [...surfaces, ...probes].filter(({ info }) => usualTenants(info).length < 2).map(oneTenantOnly);
        return { results: [...results, ...untried], ...(cause && { cause }) };
      },
      fix: (_probe, reader) => fixFor(reader),
      async run(trial) {
        await runSurfacesTrial(run, trial);
        await runOwnProbes(trial, context.info, context.ownProbes);
      },
    };
  },
};
