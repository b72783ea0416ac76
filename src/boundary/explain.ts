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

const release = (session: string): string => `\`cofferdam release ${session} --reason "…"\``;

function wayBack(labels: readonly Label[], session: string, config: Config): string {
  const [label] = labels;
  if (!label || labels.length > 1) return `No one place may hold all of it. To free it, run ${release(session)}.`;
  if (label.fingerprint && !boundaryFor(label, config)) {
    return `boundaries.json has no "${label.name}" any more. Put it back, or run ${release(session)}.`;
  }
  const run = `To continue it, exit and run \`cofferdam run ${label.name} -- --resume ${session}\``;
  if (label.fingerprint) return `${run}.`;
  return `${run} or \`${PROVIDERS[label.provider].switch}=1 claude --resume ${session}\`.`;
}

/** Each part is one line, because the client shows a hook's line breaks as garbage. */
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
        next: `If it is that boundary's, confirm that once with \`cofferdam adopt ${session} ${objection.boundary.name}\`.`,
      };
    case 'folder':
      return {
        why: `This folder belongs to ${describeLabel(labelOf(objection.owner))}, and this session is ${here}.`,
        next: `To work here, exit and run \`cofferdam run ${objection.owner.name}\`.`,
      };
    case 'unknown-origin':
      return {
        why: 'Nothing tells where this conversation was held, and boundaries.json blocks those of unknown origin.',
        next: `Say where it belongs with \`cofferdam adopt ${session} BOUNDARY\`, or run ${release(session)}.`,
      };
  }
}
