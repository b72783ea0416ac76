// The one policy: may a session in this place have this conversation, folder, file or host? The hooks, the launcher
// and the audit all ask here. Undefined allows, and the caller applies `config.mode`.
import type { Boundary, GuardConfig } from './config.js';
import { allowedHosts, type Endpoint, hostMatches, type ProviderSettings } from './hosts.js';
import { currentLabels, type Label, labelKey, labelOf } from './label.js';
import { type NearMatch, ownersOf, type SessionPlace } from './place.js';

/** What is known of where a conversation has been, less what was released. */
export interface History {
  labels: readonly Label[];
  /** It has replies, and nothing tells where they were made. */
  unknownOrigin: boolean;
  /** The providers whose ids a gateway passed on to it, before the guard was there. */
  relayed?: readonly Label[];
}

export type Objection =
  /** The conversation belongs somewhere else. `foreign` is the first of its `labels` that keeps it from here. */
  | { kind: 'crossing'; labels: Label[]; foreign: Label }
  /** It is labelled with this boundary's provider alone, and only a person knows whose it is. */
  | { kind: 'unadopted'; label: Label; boundary: Boundary }
  | { kind: 'unknown-origin' }
  /** It is open, and boundaries.json lets none of those into a boundary. */
  | { kind: 'entry'; boundary: Boundary }
  /** The session has a boundary's account and is not in that boundary, so what it says would be filed elsewhere. */
  | ({ kind: 'near-match' } & NearMatch)
  /** The working folder belongs to another boundary. */
  | { kind: 'folder'; owner: Boundary }
  /** The file belongs to another boundary. `path` is the spelling that lies in its `paths`. */
  | { kind: 'file'; owner: Boundary; path: string }
  /** The host is neither the boundary's provider nor among its `hosts`. */
  | { kind: 'host'; boundary: Boundary; endpoint: Endpoint };

/** The labels that keep data from this place. */
export function foreignLabels(labels: readonly Label[], place: SessionPlace, config: GuardConfig): Label[] {
  const here = place.boundary && labelKey(labelOf(place.boundary));
  return currentLabels(labels, config).filter((label) => labelKey(label) !== here);
}

export function objectionToConversation(
  history: History,
  place: SessionPlace,
  config: GuardConfig,
): Objection | undefined {
  // Which gateway it was is not recorded, so any will do. Elsewhere it is held as that provider's.
  const isHeldByIds = history.labels.length === 0 && !place.viaGateway;
  const labels = currentLabels(isHeldByIds ? (history.relayed ?? []) : history.labels, config);
  if (labels.length === 0) {
    return history.unknownOrigin && config.unknownOrigin === 'block' ? { kind: 'unknown-origin' } : undefined;
  }
  const [foreign] = foreignLabels(labels, place, config);
  if (!foreign) return undefined;

  const { boundary } = place;
  const namesOnlyProvider = labels.length === 1 && !foreign.fingerprint;
  if (namesOnlyProvider && foreign.provider === boundary?.provider) {
    return { kind: 'unadopted', label: foreign, boundary };
  }
  return { kind: 'crossing', labels, foreign };
}

/** May a conversation that has had turns go on here? Ask it only of one that nothing else objects to. */
export function objectionToEntry(
  { labels }: History,
  { boundary }: SessionPlace,
  config: GuardConfig,
): Objection | undefined {
  const isRefused = boundary && labels.length === 0 && config.openConversations === 'block';
  return isRefused ? { kind: 'entry', boundary } : undefined;
}

/** Each spelling is weighed alone, or a link in one's own folder would open another boundary's. */
function foreignOwner(
  spellings: readonly string[],
  place: SessionPlace,
  config: GuardConfig,
): { owner: Boundary; path: string } | undefined {
  for (const path of spellings) {
    const owners = ownersOf([path], config);
    const isOwn = owners.some(({ name }) => name === place.boundary?.name);
    if (owners[0] && !isOwn) return { owner: owners[0], path };
  }
  return undefined;
}

/** May the session work there? `spellings` are the folder's absolute paths, as given and with links followed. */
export function objectionToFolder(
  spellings: readonly string[],
  place: SessionPlace,
  config: GuardConfig,
): Objection | undefined {
  const found = foreignOwner(spellings, place, config);
  return found && { kind: 'folder', owner: found.owner };
}

/** May the session read or write it? `spellings` are the file's absolute paths, as given and with links followed. */
export function objectionToFile(
  spellings: readonly string[],
  place: SessionPlace,
  config: GuardConfig,
): Objection | undefined {
  const found = foreignOwner(spellings, place, config);
  return found && { kind: 'file', ...found };
}

/** May the session connect there? An open session holds nothing to keep in, so its network is left alone. */
export function objectionToHost(
  endpoint: Endpoint,
  { boundary }: SessionPlace,
  settings: ProviderSettings,
): Objection | undefined {
  if (!boundary) return undefined;
  const isAllowed = allowedHosts(boundary, settings).some((allowed) => hostMatches(allowed, endpoint));
  return isAllowed ? undefined : { kind: 'host', boundary, endpoint };
}

/** May the session go on at all, with this conversation and in this working folder? */
export function objectionToSession(
  history: History,
  place: SessionPlace,
  folders: readonly string[],
  config: GuardConfig,
): Objection | undefined {
  if (place.nearMatch) return { kind: 'near-match', ...place.nearMatch };
  const toConversation = objectionToConversation(history, place, config);
  // The folder's owner says where to go on, which is more help than "nothing is known".
  if (toConversation && toConversation.kind !== 'unknown-origin') return toConversation;
  return objectionToFolder(folders, place, config) ?? toConversation;
}

/** Whose conversation, folder or file an objection keeps in. The log files the decision under these. */
export function labelsKeptBy(objection: Objection): Label[] {
  if (objection.kind === 'crossing') return objection.labels;
  return 'owner' in objection ? [labelOf(objection.owner)] : [];
}
