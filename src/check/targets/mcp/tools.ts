// What a server says that it offers. No tool is called.
import { type Tool, ToolSchema } from '@modelcontextprotocol/sdk/types.js';
import type * as z from 'zod';
import { CofferdamError, EXIT } from '../../../base/errors.js';
import { Clients } from './clients.js';
import { type McpServerConfig, mcpServerSchema } from './config.js';

export type { Tool };

export interface Offer {
  tools: Tool[];
  hasResources: boolean;
  /** Whether it gives each client an `Mcp-Session-Id`. */
  hasSessions: boolean;
}

/** As the first tenant sees it. */
export async function readOffer(config: McpServerConfig, clients: Clients, signal: AbortSignal): Promise<Offer> {
  const [tenant = 'cofferdam'] = Object.keys(config.tenants ?? {});
  const offer: Offer = { tools: [], hasResources: false, hasSessions: false };
  const { failure } = await clients.useNew({ tenant, signal }, async (connection) => {
    offer.hasResources = connection.offers('resources');
    offer.hasSessions = connection.sessionId !== undefined;
    if (!connection.offers('tools')) return { texts: [] };
    const list = await connection.list('tools', signal);
    offer.tools = list.entries.flatMap((entry) => ToolSchema.safeParse(entry).data ?? []);
    return list;
  });
  if (failure === undefined) return offer;
  const hint = config.run
    ? 'Check that `target.run` starts a server that speaks MCP on stdio.'
    : 'Check that it is up, that `target.url` is its Streamable HTTP endpoint, such as /mcp, and the credentials.';
  throw new CofferdamError(`The MCP server could not be read: ${failure.replace(/\.$/, '')}.`, hint, EXIT.inconclusive);
}

/** `server` has a target's keys: `url` and `headers`, or `run` and `env`. */
export async function listMcpTools(server: z.input<typeof mcpServerSchema>, signal: AbortSignal): Promise<Offer> {
  const config = mcpServerSchema.parse(server);
  const clients = new Clients(config);
  return readOffer(config, clients, signal).finally(() => clients.close());
}
