// What the guard needs of a transcript: our stamps, and the providers' ids in turns that it did not see. It is a
// summary of fixed size, so that it can be stored and taken up again when the file has grown.
import { distinctLabels, type Label } from '../policy/label.js';
import { isProvider, PROVIDERS, type Provider } from '../policy/provider.js';
import { eventOf, type RowEvent, timeOf } from './event.js';
import { evidenceIn } from './ids.js';
import type { Row } from './row.js';
import type { Stamp } from './stamp.js';

/** Later than any real time, for a row that has none. */
const UNDATED = Number.MAX_SAFE_INTEGER;
/** The client writes all of these as the assistant's. */
const ANSWERS = new Set<RowEvent['kind']>(['reply', 'failure', 'notice']);

/** In the client's own words. Bedrock behind a base URL is a `customEndpoint` too, with the credential `cloud`. */
const GATEWAY_ROUTE = /^(customEndpoint|gateway) (key|token)$/;

/** Its fields, and those of `PendingTurns`, are stored under these names. */
export interface TranscriptOrigin {
  /** The labels of every stamp. */
  stamped: Label[];
  /** For each provider that is a boundary: when the latest turn began that ran there unseen. */
  unseen: Partial<Record<Provider, number>>;
  replies: boolean;
  /** Some stamp or id says where a reply was made. */
  origin: boolean;
  /** When the turn in progress began. */
  turnStart?: number | undefined;
  /** The endpoints of every stamp. */
  endpoints?: string[];
  /** By the client's notes of its routes, every request went to a gateway. Undefined before the first note. */
  onlyGateways?: boolean;
  /** The providers whose ids a gateway passed on, in turns that we did not see. */
  relayed?: Provider[];
}

/** What is weighed only at the end of a read. */
export interface PendingTurns {
  /** For each provider that is a boundary: when the latest turn began that ran there. */
  latest: Partial<Record<Provider, number>>;
  seenUntil: number;
  route?: string | undefined;
  /** Like `latest`, for the ids that a gateway passed on. */
  latestRelayed?: Partial<Record<Provider, number>>;
}

export function emptyOrigin(): TranscriptOrigin {
  return { stamped: [], unseen: {}, replies: false, origin: false };
}

export class OriginFinder {
  readonly pending: PendingTurns;

  /** Turns that began up to `seenUntil` ran under the guard. `earlier` is from a read that was cut short. */
  constructor(
    readonly found: TranscriptOrigin,
    seenUntil: number,
    earlier?: PendingTurns,
  ) {
    this.pending = { latest: {}, ...earlier, seenUntil: Math.max(seenUntil, earlier?.seenUntil ?? 0) };
  }

  /** Throws like `eventOf`. */
  take(row: Row): void {
    const { found, pending } = this;
    const event = eventOf(row);
    if (event.kind === 'stamp') this.takeStamp(event.stamp);
    else if (event.kind === 'prompt') found.turnStart = timeOf(row) || UNDATED;
    else if (event.kind === 'route') this.takeRoute(event.provider, event.credential);
    else if (ANSWERS.has(event.kind)) found.replies = true;

    const provider = this.providerOf(event);
    if (!provider) return;
    found.origin = true;
    if (!PROVIDERS[provider].enclosed) return;
    const began = found.turnStart ?? (timeOf(row) || UNDATED);
    pending.latestRelayed ??= {};
    const latest = this.isRelayed(event, row, provider) ? pending.latestRelayed : pending.latest;
    latest[provider] = Math.max(latest[provider] ?? 0, began);
  }

  /** The rows that follow are of another file. */
  endTurn(): void {
    this.found.turnStart = undefined;
  }

  /** A stamp comes after the rows that it vouches for, so ids are weighed only at the end. */
  finish(): void {
    const { latest, latestRelayed = {}, seenUntil } = this.pending;
    const unseen = Object.entries(latest).filter(([, time]) => time > seenUntil);
    Object.assign(this.found.unseen, Object.fromEntries(unseen));
    const relayed = Object.entries(latestRelayed).flatMap(([name, time]) => (time > seenUntil ? [name] : []));
    this.found.relayed = [...new Set([...(this.found.relayed ?? []), ...relayed.filter(isProvider)])];
  }

  private takeRoute(route: string | undefined, credential: string | undefined): void {
    this.pending.route = route;
    this.found.onlyGateways = (this.found.onlyGateways ?? true) && GATEWAY_ROUTE.test(`${route} ${credential}`);
  }

  /**
   * A route can be stale, and an early client notes none. So a reply must also show that it was asked for by a model
   * name that Bedrock would not know. A tool result only repeats the ids of its reply.
   */
  private isRelayed({ kind }: RowEvent, { requestedModel }: Row, provider: Provider): boolean {
    if (!this.found.onlyGateways) return false;
    if (kind === 'reply') return requestedModel !== undefined && !evidenceIn({ requestedModel });
    return this.pending.latestRelayed?.[provider] !== undefined || (this.found.relayed ?? []).includes(provider);
  }

  private takeStamp({ labels, seenUntil, endpoints }: Stamp): void {
    if (endpoints) this.found.endpoints = [...new Set([...(this.found.endpoints ?? []), ...endpoints])];
    this.found.stamped = distinctLabels([...this.found.stamped, ...labels]);
    this.found.origin = true;
    this.pending.seenUntil = Math.max(this.pending.seenUntil, Date.parse(seenUntil) || 0);
    this.endTurn();
  }

  /**
   * The client's note of its route tells what ids cannot: Foundry, or a turn that got no reply. The note can be stale,
   * so it is heard only for a conversation that we have never seen.
   */
  private providerOf(event: RowEvent): Provider | undefined {
    const { route, seenUntil } = this.pending;
    return event.kind === 'request' && seenUntil === 0 && isProvider(route) ? route : event.ids?.provider;
  }
}
