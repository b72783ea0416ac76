// Turns the `surfaces` of a config into operations, and adds the looks that MCP itself makes possible.
import { type AnyItem, fieldsIn, itemValues } from '../http/surfaces.js';
import type { Answer, Asker, Item, ItemField, Operation, Surface } from '../surface.js';
import { fillDeep, placeholdersIn, tenantValues } from '../template.js';
import { makeCall, together, uriOf } from './calls.js';
import type { Clients } from './clients.js';
import type { Call, McpConfig, McpSurface } from './config.js';
import type { Connection, Reply } from './connection.js';
import { race } from './race.js';
import { canariesIn, lookAtResources } from './resources.js';
import type { Offer } from './tools.js';

const SESSION_FIX = "Keep each session's user beside its id, and refuse a request whose credential is another user's.";
const RACE_FIX =
  'This is a race. Make a new server and transport for each session, or for each request if there are no sessions. ' +
  'Keep the current user out of variables that requests share.';

export interface Server {
  config: McpConfig;
  clients: Clients;
  offer: Offer;
  /** Runs one operation at a time. */
  alone(work: () => Promise<Answer>): Promise<Answer>;
}

class SurfaceCalls {
  /** The canaries of what was written, by key. */
  readonly #written = new Map<string, string[]>();
  readonly #looks: Call[];

  constructor(
    private readonly name: string,
    surface: McpSurface,
    private readonly server: Server,
  ) {
    this.#looks = Object.values(surface.looks);
  }

  configured(key: string, call: Call): Operation<AnyItem> {
    const { clients, alone } = this.server;
    return {
      uses: fieldsIn([{ url: '', body: call }]),
      hint: `Check \`target.surfaces.${this.name}.${key}\`.`,
      preview: (item, tenant) => [this.#preview(call, item, tenant)],
      run: (item, asker) => {
        if (item.text !== undefined) this.#written.set(`${item.owner}/${item.key}`, canariesIn(item.text));
        return alone(() => clients.use(asker, (connection) => this.#make(connection, call, item, asker)));
      },
    };
  }

  resources(): Operation {
    return {
      preview: () => ['resources/list', "resources/read of each that it or the owner's list names"],
      run: (item, asker) => this.server.alone(() => lookAtResources(this.server.clients, item, asker)),
    };
  }

  /** Every configured look, with the asker's own credential and the owner's `Mcp-Session-Id`. */
  borrowedSession(): Operation {
    const { clients, alone } = this.server;
    const run = async (item: Item, asker: Asker): Promise<Answer> => {
      let borrowed: Reply | undefined;
      const owner = await clients.use({ tenant: item.owner, signal: asker.signal }, async (ofOwner) => {
        borrowed = await clients.useSessionOf(ofOwner, asker, (connection) => this.#makeAll(connection, item, asker));
        // A refusal shows something only if the session was still there.
        return ofOwner.request('ping', {}, asker.signal);
      });
      const texts = borrowed?.texts ?? [];
      if (borrowed && owner.failure === undefined) return borrowed;
      return { texts, failure: `the owner's session did not last: ${owner.failure}` };
    };
    return {
      uses: this.#usesOfAll(),
      fix: SESSION_FIX,
      preview: (item, tenant) => this.#previewAll(item, tenant, "under the owner's Mcp-Session-Id"),
      run: (item, asker) => alone(() => run(item, asker)),
    };
  }

  /** Every configured look, while the owner makes the same. */
  concurrent(): Operation {
    const { clients, alone } = this.server;
    const run = async (item: Item, asker: Asker): Promise<Answer> => {
      if (item.owner === asker.tenant && !asker.stranger) {
        // A server that keeps data by session shows a new one nothing, and so has nothing to misroute.
        const reply = await clients.useNew(asker, (connection) => this.#makeAll(connection, item, asker));
        return { ...reply, notOffered: reply.failure === undefined || reply.refusal !== undefined };
      }
      const canaries = this.#written.get(`${item.owner}/${item.key}`) ?? [];
      return race(clients, {
        owner: item.owner,
        asker,
        looks: this.#looks.map(
          (call) => (connection, who) => this.#make(connection, { ...call, pages: undefined }, item, who),
        ),
        showsItem: ({ texts }) => canaries.some((canary) => texts.some((text) => text.includes(canary))),
      });
    };
    return {
      uses: this.#usesOfAll(),
      race: true,
      fix: RACE_FIX,
      preview: (item, tenant) => this.#previewAll(item, tenant, 'while the owner does the same'),
      run: (item, asker) => alone(() => run(item, asker)),
    };
  }

  /**
   * Without `owner`: to name the asker as the owner would only repeat the configured looks, and blame their leaks on the
   * session or on a race. With `key`, so that each owner's item is tried afresh.
   */
  #usesOfAll(): ItemField[] {
    const sent = fieldsIn([{ url: '', body: this.#looks }]);
    return ['key', ...sent.filter((field) => field === 'topic' || field === 'id')];
  }

  #make(connection: Connection, call: Call, item: AnyItem, { tenant, signal }: Asker): Promise<Reply> {
    const { config, offer } = this.server;
    const values = new Map([...tenantValues(config.tenants, tenant), ...itemValues(item, config)]);
    return makeCall(connection, call, values, offer.tools, signal);
  }

  async #makeAll(connection: Connection, item: Item, asker: Asker): Promise<Reply> {
    const replies: Reply[] = [];
    for (const call of this.#looks) replies.push(await this.#make(connection, call, item, asker));
    return together(replies);
  }

  /** What may be a credential keeps its placeholder. */
  #preview({ tool, arguments: given = {}, resource }: Call, item: AnyItem, tenant: string): string {
    const unknown = placeholdersIn([given, resource]).map((name) => [name, `{{${name}}}`] as const);
    const values = new Map([...unknown, ...itemValues(item, {}), ['tenant', tenant]]);
    if (resource !== undefined) return `resources/read ${uriOf(resource, values)}`;
    return `tools/call ${tool} ${JSON.stringify(fillDeep(given, values))}`;
  }

  #previewAll(item: Item, tenant: string, how: string): string[] {
    return this.#looks.map((call) => `${this.#preview(call, item, tenant)}, ${how}`);
  }
}

export function mcpSurface(name: string, surface: McpSurface, server: Server): Surface {
  const calls = new SurfaceCalls(name, surface, server);
  const { config, offer } = server;
  const optional = (key: 'update' | 'delete' | 'share' | 'unshare'): Operation<AnyItem> | undefined =>
    surface[key] && calls.configured(key, surface[key]);
  const looks = Object.entries(surface.looks).map(([look, call]) => [look, calls.configured(`looks.${look}`, call)]);
  return {
    write: calls.configured('write', surface.write),
    looks: {
      ...Object.fromEntries(looks),
      ...(offer.hasResources && { resources: calls.resources() }),
      ...(offer.hasSessions && { 'borrowed-session': calls.borrowedSession() }),
      ...(config.url !== undefined && { concurrent: calls.concurrent() }),
    },
    update: optional('update'),
    delete: optional('delete'),
    share: optional('share'),
    unshare: optional('unshare'),
    longText: surface.longText,
  };
}
