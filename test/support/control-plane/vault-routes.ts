import { Hono } from 'hono';
import { pageOf, refuse } from '../../../src/demo/control-plane/wire.js';

/** Each vault's id, and the URLs of the MCP servers that it holds a credential for. */
export type Vaults = Record<string, string[]>;

export const urlsIn = (vaults: Vaults, id: string): string[] => vaults[id] ?? refuse(404, `No vault ${id}.`);

export function vaultRoutes(vaults: Vaults = {}): Hono {
  return new Hono()
    .get('/:id', (c) => {
      urlsIn(vaults, c.req.param('id'));
      return c.json({ type: 'vault', id: c.req.param('id'), archived_at: null });
    })
    .get('/:id/credentials', (c) => {
      const credentials = urlsIn(vaults, c.req.param('id')).map((mcp_server_url, index) => ({
        type: 'vault_credential',
        id: `vcrd_${index}`,
        auth: { type: 'static_bearer', mcp_server_url },
      }));
      return c.json(pageOf(c, credentials));
    });
}
