// Where a request went, for one that got no reply to tell: it failed, was interrupted, or was a compaction.
// The conversation was sent all the same.
import { isProvider, type Provider } from '../boundary/provider.js';
import { evidenceIn } from '../boundary/row.js';
import type { Row } from '../transcript/row.js';

export interface Unanswered {
  row: Row;
  provider: Provider | undefined;
}

const asProvider = (name: string | undefined): Provider | undefined => (isProvider(name) ? name : undefined);

export class Requests {
  /** The latest request, until a reply to it is seen. */
  open: Unanswered | undefined;
  /** The client's own word on the provider. Only a sole route says where a given reply came from. */
  soleRoute: Provider | undefined;
  /** The client notes a route just before its first use, and from then on repeats every route that it has used. */
  private readonly routes = new Map<string, string | undefined>();
  private newRoute: Row | undefined;
  private replied = false;

  /** False for a row that tells of no request. */
  take(row: Row): boolean {
    if (row.type === 'api-request-route') this.takeRoute(row);
    else if (row.type === 'api-request') this.takeRequest(row);
    else if (row.failed) this.takeFailure(row);
    else if (row.subtype !== 'compact_boundary') return false;
    // A fork begins with its source's routes, so none is new before the first reply.
    else if (this.newRoute && this.replied) this.takeRequest(row);
    return true;
  }

  answered(): void {
    this.open = undefined;
    this.newRoute = undefined;
    this.replied = true;
  }

  private takeRoute(row: Row): void {
    const key = `${row.provider} ${row.credential}`;
    if (!this.routes.has(key)) this.newRoute = row;
    this.routes.set(key, row.provider);
    this.soleRoute = new Set(this.routes.values()).size === 1 ? asProvider(row.provider) : undefined;
  }

  private takeRequest(row: Row): void {
    const byModel = evidenceIn({ requestedModel: row.model })?.provider;
    const provider = asProvider(this.newRoute?.provider) ?? byModel ?? this.soleRoute;
    this.open = { row, provider: provider ?? this.open?.provider };
    this.newRoute = undefined;
  }

  private takeFailure(row: Row): void {
    const { requestId } = row;
    const byId = requestId?.startsWith('req_01') ? 'anthropic' : evidenceIn({ requestId })?.provider;
    this.open = { row, provider: this.open?.provider ?? byId };
  }
}
