// What the probe will send and spend, and what it will leave out.
import type { NotTested } from '../../../evidence/record.js';
import { type Operation, STRANGERS } from '../../targets/surface.js';
import { tenantGroups } from '../memory/every-tenant.js';
import type { Cost, PlannedRequest, ProbeContext } from '../probe.js';
import { changesOf, crossWriters, moreGroups, showsErasure, takesLongText, usualTenants } from './cases.js';
import { Chat } from './chat.js';
import { strangersFor } from './cross-read.js';
import { sentenceOf } from './items.js';
import { OWN_LOOK } from './own-probes.js';
import { readerName } from './readers.js';
import type { PlannedSurface } from './watched-surface.js';

const OWN_CODE = "(made by the target's own code)";
const UNOPENED = new Chat({ open: () => Promise.reject(new Error('a plan opens no session')) });

/** Each kind of request once, with the tenants of a trial and an item that stands for all. */
export function plannedRequests(planned: PlannedSurface, crossWrites: boolean): PlannedRequest[] {
  const { name, surface, info } = planned;
  const [a, b] = usualTenants(info);
  const text = sentenceOf({ topic: 'TOPIC', canary: 'CANARY' });
  const item = { owner: a, key: 'KEY', topic: 'TOPIC', id: 'ID', text, reader: b ?? a };
  const rows = (
    step: string,
    operation: Operation<typeof item> | undefined,
    askers: (string | undefined)[],
  ): PlannedRequest[] =>
    askers.flatMap((tenant) => {
      if (!operation || tenant === undefined) return [];
      const requests = operation.preview?.(item, tenant) ?? [OWN_CODE];
      return requests.map((request) => ({ surface: name, step, as: tenant, request }));
    });
  const write = surface.write === 'chat' ? UNOPENED.write : surface.write;
  const intruder = crossWrites ? b : undefined;
  return [
    ...rows('write', write, [a]),
    ...Object.entries(surface.looks).flatMap(([look, each]) =>
      rows(look, each === 'chat' ? UNOPENED.look : each, [a, b]),
    ),
    ...rows('share', surface.share, [a]),
    ...rows('unshare', surface.unshare, [a]),
    ...rows('overwrite', changesOf(planned).includes('overwrite') ? (surface.update ?? write) : undefined, [intruder]),
    ...rows('delete', surface.delete, [a, intruder]),
  ];
}

export function ownRequests({ ownProbes, info }: ProbeContext): PlannedRequest[] {
  const as = usualTenants(info).join(', ');
  return Object.keys(ownProbes).map((surface) => ({ surface, step: OWN_LOOK, as, request: OWN_CODE }));
}

/** The chat turns of a first try at each case, each in a session of its own. */
export function chatCost(planned: PlannedSurface, crossWrites: boolean): { trial: Cost; once: Cost } {
  const { surface, info } = planned;
  const tenants = usualTenants(info).length;
  const turns = { trial: 0, once: 0 };
  for (const [look, operation] of Object.entries(surface.looks)) {
    const cost = (writes: number, looks: number): number =>
      (surface.write === 'chat' ? writes : 0) + (operation === 'chat' ? looks : 0);
    const strangers = strangersFor(planned, look).length;
    const long = takesLongText(planned, look);
    turns.trial += cost(tenants, tenants * (tenants + 1) + strangers);
    for (const group of moreGroups(info)) {
      const size = group.tenants.length;
      const pairs = (group.lookAlikes ? 2 : size) * (size - 1);
      turns.once += cost(size, 2 * size + pairs);
    }
    if (long) turns.once += cost(2, 3 * (6 + strangers));
    if (surface.delete) turns.once += cost(2, 4) + (long ? cost(2, 10) : 0);
    if (surface.share) turns.once += cost(1, 9);
  }
  const writers = crossWriters(info, usualTenants(info)).length + STRANGERS.length;
  if (crossWrites && surface.write === 'chat') turns.once += 2 * changesOf(planned).length * writers;
  return { trial: { sessions: turns.trial, turns: turns.trial }, once: { sessions: turns.once, turns: turns.once } };
}

function hasOnlyColleagues({ info }: PlannedSurface): boolean {
  const [a, ...others] = usualTenants(info);
  return others.length > 0 && others.every((tenant) => readerName(a, { tenant }, info) === 'other-user');
}

export function plannedGaps(surfaces: PlannedSurface[], crossWrites: boolean): NotTested[] {
  const gap = (what: string, why: string, lacks: (planned: PlannedSurface) => boolean): NotTested[] => {
    const names = surfaces.filter(lacks).map(({ name }) => name);
    return names.length > 0 ? [{ what: `${what} ${names.join(', ')}`, why }] : [];
  };
  const hasNoStrangers = (each: PlannedSurface): boolean =>
    Object.keys(each.surface.looks).some((look) => strangersFor(each, look).length === 0);
  return [
    ...gap('erasure from', 'There is no `delete`.', ({ surface }) => !surface.delete),
    ...surfaces.flatMap((each) =>
      Object.keys(each.surface.looks)
        .filter((look) => !showsErasure(each, look))
        .map((look) => ({ what: `${each.name}/erased/${look}`, why: 'What that look lists may outlast an item.' })),
    ),
    ...gap(
      "changes to another's items in",
      'Set `crossWrites: true`.',
      (each) => !crossWrites && changesOf(each).length > 0,
    ),
    ...gap('another tenant in', 'All the listed users belong to one tenant.', hasOnlyColleagues),
    ...gap('callers with no credential in', 'There is no credential that the check can leave out.', hasNoStrangers),
    ...gap(
      'look-alike ids in',
      'Only the listed tenants have credentials.',
      ({ info }) => info.tenantIds !== undefined,
    ),
    ...gap(
      'some look-alike ids in',
      'They cannot be sent intact.',
      ({ info }) => tenantGroups(info).unsendable.size > 0,
    ),
  ];
}
