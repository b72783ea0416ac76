// The list that a person sees before a purge. It is for that person alone, so it gives every path.
import { count, oneLine } from '../../base/text.js';
import type { NotTested } from '../../evidence/record.js';
import { describeLabel } from '../policy/label.js';
import type { PurgePlan } from './purge.js';

export interface Listing {
  boundary: string;
  places: { id: string; place: string; fault?: string; items: { path: string; part?: string; stays?: string }[] }[];
  notReached: NotTested[];
}

export function listingOf({ scope, found, outOfReach }: PurgePlan): Listing {
  return {
    boundary: scope.owner.label.name,
    places: found.map(({ place, items, fault }) => ({
      id: place.id,
      place: place.title,
      fault: fault?.message,
      items: items.map(({ path, part, obstacle }) => ({ path, part, stays: obstacle })),
    })),
    notReached: outOfReach,
  };
}

export function listingText(plan: PurgePlan): string {
  const { places, notReached } = listingOf(plan);
  const block = (title: string, lines: string[]): string[] =>
    lines.length === 0 ? [] : [[title, ...lines.map((line) => `  ${oneLine(line)}`)].join('\n')];
  const going = places.flatMap(({ items }) => items).filter(({ stays }) => !stays);
  const blocks = [
    ...places.flatMap(({ place, items, fault }) =>
      block(place, [
        ...items.map(
          ({ path, part, stays }) => `${stays ? `stays (${stays}): ` : ''}${part ? `${part} in ` : ''}${path}`,
        ),
        ...(fault ? [`cannot be searched: ${fault}`] : []),
      ]),
    ),
    ...block(
      'Not reached',
      notReached.map(({ what, why }) => `${what}: ${why}`),
    ),
    `A purge of ${describeLabel(plan.scope.owner.label)} removes ${count(going.length, 'item')}, for good.`,
  ];
  return `${blocks.join('\n\n')}\n\n`;
}
