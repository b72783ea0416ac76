import { oneLine, shellQuote } from '../../base/text.js';
import type { GuardConfig } from './config.js';
import type { Objection } from './decide.js';
import { boundaryFor, describeLabel, type Label, labelOf } from './label.js';
import { describePlace, type NearMatch, type SessionPlace } from './place.js';
import { PROVIDERS } from './provider.js';

/** Why a session is stopped, and the exact way on. */
export interface Explanation {
  why: string;
  next: string;
}

const release = (session: string): string => `\`cofferdam release ${session} --reason "…"\``;

function wayBack(labels: readonly Label[], session: string, config: GuardConfig): string {
  const [label] = labels;
  if (!label || labels.length > 1) return `No one place may hold all of it. To free it, run ${release(session)}.`;
  if (label.fingerprint && !boundaryFor(label, config)) {
    return `boundaries.json has no "${label.name}" any more. Put it back, or run ${release(session)}.`;
  }
  const run = `To continue it, exit and run \`cofferdam run ${label.name} -- --resume ${session}\``;
  if (label.fingerprint) return `${run}.`;
  return `${run} or \`${PROVIDERS[label.provider].switch}=1 claude --resume ${session}\`.`;
}

function explainNearMatch({ boundary, account, differences }: NearMatch): Explanation {
  const each = differences.map(({ variable, wanted, found }) => `${variable} is ${found}, and it needs ${wanted}`);
  return {
    why: oneLine(`This session has the ${account} of ${describeLabel(labelOf(boundary))}, but ${each.join('; ')}.`),
    next: `Change that, start it with \`cofferdam run ${boundary.name}\`, or correct the boundary in boundaries.json.`,
  };
}

/** Each part is one line, because the client shows a hook's line breaks as garbage. */
export function explainObjection(
  objection: Objection,
  place: SessionPlace,
  sessionId: string,
  config: GuardConfig,
): Explanation {
  const here = describePlace(place);
  const session = shellQuote(sessionId);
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
    case 'near-match':
      return explainNearMatch(objection);
    case 'entry':
      return {
        why: `This conversation is open, this session is ${here}, and boundaries.json lets no open one in.`,
        next: `If it belongs here, say so with \`cofferdam adopt ${session} ${objection.boundary.name}\`. To go on outside, exit and run \`cofferdam run open -- --resume ${session}\`.`,
      };
    case 'folder':
      return {
        why: `This folder belongs to ${describeLabel(labelOf(objection.owner))}, and this session is ${here}.`,
        next: `To work here, exit and run \`cofferdam run ${objection.owner.name}\`.`,
      };
    case 'file':
      return {
        why: `${oneLine(objection.path)} belongs to ${describeLabel(labelOf(objection.owner))}, and this session is ${here}.`,
        next: `To work with it, exit and run \`cofferdam run ${objection.owner.name}\`.`,
      };
    case 'host':
      return {
        why: `This session is ${here}, which may not reach ${oneLine(objection.endpoint.host)} on port ${objection.endpoint.port}.`,
        next: `To allow it, add it to the "hosts" of "${objection.boundary.name}" in boundaries.json.`,
      };
    case 'unknown-origin':
      return {
        why: 'Nothing tells where this conversation was held, and boundaries.json blocks those of unknown origin.',
        next: `Say where it belongs with \`cofferdam adopt ${session} BOUNDARY\`, or run ${release(session)}.`,
      };
  }
}
