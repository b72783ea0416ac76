// The one decision: may this conversation go on in this place? Both kinds of hook and the launcher ask it.
import type { Boundary, Config } from './config.js';
import { keyOf, type Label, labelOf, settle } from './label.js';
import { ownersOf, type Place } from './place.js';

/** What the witnesses say of a conversation, less what was released. */
export interface History {
  labels: readonly Label[];
  /** It has replies, and nothing tells where they were made. */
  unknownOrigin: boolean;
}

export type Objection =
  /** The conversation belongs somewhere else. */
  | { kind: 'crossing'; labels: Label[] }
  /** It is labelled with this boundary's provider alone, and only a person knows whose it is. */
  | { kind: 'unadopted'; label: Label; boundary: Boundary }
  /** The working folder belongs to another boundary. */
  | { kind: 'folder'; owner: Boundary }
  | { kind: 'unknown-origin' };

/** The labels that keep data from this place. */
export function foreignLabels(labels: readonly Label[], place: Place, config: Config): Label[] {
  const here = place.boundary && keyOf(labelOf(place.boundary));
  return settle(labels, config).filter((label) => keyOf(label) !== here);
}

/**
 * Undefined allows. `folders` are the spellings of the working folder, as given and with links followed.
 * The caller applies `config.mode`.
 */
export function decide(
  history: History,
  place: Place,
  folders: readonly string[],
  config: Config,
): Objection | undefined {
  const { boundary } = place;
  const labels = settle(history.labels, config);
  const [foreign] = foreignLabels(labels, place, config);
  if (foreign) {
    const adoptable = labels.length === 1 && !foreign.fingerprint && foreign.provider === boundary?.provider;
    return adoptable ? { kind: 'unadopted', label: foreign, boundary } : { kind: 'crossing', labels };
  }
  const owners = ownersOf(folders, config);
  if (owners[0] && !owners.some(({ name }) => name === boundary?.name)) return { kind: 'folder', owner: owners[0] };
  if (history.unknownOrigin && labels.length === 0 && config.unknownOrigin === 'block')
    return { kind: 'unknown-origin' };
  return undefined;
}
