import { shellQuote } from '../base/text.js';
import type { Config } from './config.js';
import type { Objection } from './decide.js';
import { boundaryFor, describeLabel, type Label, labelOf } from './label.js';
import { describePlace, type Place } from './place.js';
import { PROVIDERS } from './provider.js';

/** Why a session is stopped, and the exact way on. */
export interface Explanation {
  why: string;
  next: string;
}

function wayBack(labels: readonly Label[], session: string, config: Config): string {
  const [label] = labels;
  const release = `  cofferdam release ${session} --reason "…"`;
  if (!label || labels.length > 1) return `No one place may hold all of it. To free it, run in a terminal:\n${release}`;
  if (label.fingerprint && !boundaryFor(label, config)) {
    return `boundaries.json has no "${label.name}" any more. Put it back, or free the conversation in a terminal:\n${release}`;
  }
  const run = `To continue it, exit and run:\n  cofferdam run ${label.name} -- --resume ${session}`;
  return label.fingerprint ? run : `${run}\nor\n  ${PROVIDERS[label.provider].switch}=1 claude --resume ${session}`;
}

export function explain(objection: Objection, place: Place, sessionId: string, config: Config): Explanation {
  const [here, session] = [describePlace(place), shellQuote(sessionId)];
  switch (objection.kind) {
    case 'crossing':
      return {
        why: `This conversation belongs to ${objection.labels.map(describeLabel).join(' and ')}, and this session is ${here}.`,
        next: wayBack(objection.labels, session, config),
      };
    case 'unadopted':
      return {
        why: `This conversation was held on ${describeLabel(objection.label)} under no named boundary, and this session is ${here}.`,
        next: `If it is that boundary's, confirm it once in a terminal:\n  cofferdam adopt ${session} ${objection.boundary.name}`,
      };
    case 'folder':
      return {
        why: `This folder belongs to ${describeLabel(labelOf(objection.owner))}, and this session is ${here}.`,
        next: `To work here, exit and run:\n  cofferdam run ${objection.owner.name}`,
      };
    case 'unknown-origin':
      return {
        why: 'Nothing tells where this conversation was held, and boundaries.json blocks those of unknown origin.',
        next: `Say where it belongs, in a terminal:\n  cofferdam adopt ${session} BOUNDARY\nor\n  cofferdam release ${session} --reason "…"`,
      };
  }
}
