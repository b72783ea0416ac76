// An agent card says where the endpoint is, and which version it speaks.
import * as z from 'zod';
import { CofferdamError } from '../../../base/errors.js';
import type { Version } from './a2a-messages.js';

const CARD_PATHS = ['/.well-known/agent-card.json', '/.well-known/agent.json'];

const cardSchema = z.object({
  name: z.string(),
  supportedInterfaces: z
    .object({
      url: z.string(),
      protocolBinding: z.string(),
      protocolVersion: z.string(),
      tenant: z.string().optional(),
    })
    .array()
    .optional(),
  // Before 1.0.
  url: z.string().optional(),
  preferredTransport: z.string().default('JSONRPC'),
  additionalInterfaces: z.object({ url: z.string(), transport: z.string() }).array().default([]),
});

export interface Endpoint {
  url: string;
  version: Version;
  tenant?: string | undefined;
}

/** Gives nothing unless the response is a good one, and JSON. */
export type GetJson = (url: string) => Promise<unknown>;

/** Nothing if this is no card. The newest version comes first. */
export function endpointsIn(json: unknown): Endpoint[] | undefined {
  const { data: card } = cardSchema.safeParse(json);
  if (!card || (card.url ?? card.supportedInterfaces) === undefined) return undefined;
  const older = [{ url: card.url ?? '', transport: card.preferredTransport }, ...card.additionalInterfaces];
  const all =
    card.supportedInterfaces ??
    older.map(({ url, transport }) => ({ url, protocolBinding: transport, protocolVersion: '0.3', tenant: '' }));
  return all
    .filter(({ url, protocolBinding }) => protocolBinding.toUpperCase() === 'JSONRPC' && URL.canParse(url))
    .map(
      ({ url, protocolVersion, tenant }): Endpoint => ({
        url,
        tenant,
        version: /^0/.test(protocolVersion) ? '0.3' : '1.0',
      }),
    )
    .sort((a, b) => b.version.localeCompare(a.version));
}

/** Only the card's path is taken. Its host is often the server's own idea of itself, and must not get credentials. */
function endpointBelow(address: string, advertised: string): string {
  const { pathname } = new URL(advertised);
  const [, origin = '', path = ''] = /^(\w+:\/\/[^/]*)(.*)/.exec(address) ?? [];
  return `${pathname}/`.startsWith(`${path}/`) ? origin + pathname : address + pathname;
}

/** `url` is that of the agent, of its card or of its endpoint. Nothing if there is no card. */
export async function readAgentCard(url: string, getJson: GetJson, version?: Version): Promise<Endpoint | undefined> {
  const [, given = '', query = ''] = /^([^?#]*)(\?[^#]*)?/.exec(url) ?? [];
  const address = given.replace(/\/\.well-known\/agent(?:-card)?\.json$|\/+$/, '');
  const origin = /^\w+:\/\/[^/]*/.exec(address)?.[0] ?? address;
  for (const base of new Set([address, origin])) {
    for (const path of CARD_PATHS) {
      const endpoints = endpointsIn(await getJson(base + path + query));
      if (!endpoints) continue;
      const endpoint = endpoints.find((each) => each.version === version) ?? endpoints[0];
      if (!endpoint && base !== address) return undefined;
      if (!endpoint) {
        const hint = 'The a2a preset speaks JSON-RPC. Describe a REST endpoint with `type: http`.';
        throw new CofferdamError('The agent card lists no JSON-RPC endpoint.', hint);
      }
      // A card is read as one tenant, so what it says of the address may hold for that one alone.
      if (url.includes('{{')) return { url, version: version ?? endpoint.version };
      const found = base === address ? endpointBelow(address, endpoint.url) + query : url;
      return { ...endpoint, url: found, version: version ?? endpoint.version };
    }
  }
  return undefined;
}
