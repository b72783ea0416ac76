// Where a request went, for one that got no reply to tell: it failed, was interrupted, or was a compaction.
// The conversation was sent all the same.
import { isProvider, type Provider } from '../policy/provider.js';
import type { Row } from './row.js';

export interface UnansweredRequest {
  row: Row;
  provider: Provider | undefined;
}

/** The client's own words, which may name a provider that we lack. */
interface RouteNote {
  provider: string | undefined;
  credential: string | undefined;
}

const asProvider = (name: string | undefined): Provider | undefined => (isProvider(name) ? name : undefined);

export class RequestTracker {
  /** The client's own word on the provider. Only a sole route says where a given reply came from. */
  soleRoute: Provider | undefined;
  /** The latest request, until a reply to it is seen. */
  private unanswered: UnansweredRequest | undefined;
  /** The client notes a route just before its first use, and from then on repeats every route that it has used. */
  private readonly routes = new Map<string, string | undefined>();
  private newRoute: RouteNote | undefined;
  private replied = false;

  routed(route: RouteNote): void {
    const key = `${route.provider} ${route.credential}`;
    if (!this.routes.has(key)) this.newRoute = route;
    this.routes.set(key, route.provider);
    this.soleRoute = new Set(this.routes.values()).size === 1 ? asProvider(route.provider) : undefined;
  }

  sent(row: Row, hint?: Provider): void {
    const provider = asProvider(this.newRoute?.provider) ?? hint ?? this.soleRoute;
    this.unanswered = { row, provider: provider ?? this.unanswered?.provider };
    this.newRoute = undefined;
  }

  failed(row: Row, hint: Provider | undefined): void {
    this.unanswered = { row, provider: this.unanswered?.provider ?? hint };
  }

  compacted(row: Row): void {
    // A fork begins with its source's routes, so none is new before the first reply.
    if (this.newRoute && this.replied) this.sent(row);
  }

  answered(): void {
    this.unanswered = undefined;
    this.newRoute = undefined;
    this.replied = true;
  }

  /** Gives the request that is still waiting for its reply, and forgets it. */
  takeUnanswered(): UnansweredRequest | undefined {
    const { unanswered } = this;
    this.unanswered = undefined;
    return unanswered;
  }
}
