import { Callers } from '../http/callers.js';
import type { Asker } from '../surface.js';
import { tenantValues } from '../template.js';
import type { McpServerConfig } from './config.js';
import { Connection, type Reply } from './connection.js';
import { httpWire, stdioWire } from './transports.js';

/** Each is a process, and look-alike ids make dozens of tenants. */
const MAX_PROCESSES = 12;

export type Work = (connection: Connection) => Promise<Reply>;

const withEarlier = (earlier: Reply, reply: Reply): Reply => ({ ...reply, texts: [...earlier.texts, ...reply.texts] });

/** The clients of one server. Each tenant keeps its own for the whole run, since a server may keep data by session. */
export class Clients {
  readonly callers: Callers;
  readonly #kept = new Map<string, Connection>();

  constructor(
    private readonly config: McpServerConfig,
    onSecret: (secret: string) => void = () => {},
  ) {
    this.callers = new Callers(config, onSecret);
  }

  /** On the asker's own connection. One that has expired is made anew, or its 404 would pass for a refusal. */
  async use(asker: Asker, work: Work): Promise<Reply> {
    if (asker.stranger) return this.useNew(asker, work);
    const first = await this.#useKept(asker, work);
    if (!first.expired) return first;
    await this.#drop(asker.tenant);
    const second = withEarlier(first, await this.#useKept(asker, work));
    return second.expired ? { ...second, refusal: undefined } : second;
  }

  /** On a connection that is made for this work alone. */
  async useNew(asker: Asker, work: Work): Promise<Reply> {
    const connection = this.#create(asker);
    try {
      const opened = await connection.open(asker.signal);
      const reply = opened.failure === undefined ? withEarlier(opened, await work(connection)) : opened;
      return reply.expired ? { ...reply, refusal: undefined } : reply;
    } finally {
      await connection.close();
    }
  }

  /** With the asker's credential, and the session id of `owner`. */
  async useSessionOf(owner: Connection, asker: Asker, work: Work): Promise<Reply> {
    const connection = this.#create(asker, owner);
    try {
      await connection.open(asker.signal);
      return await work(connection);
    } finally {
      await connection.close();
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.#kept.keys()].map((tenant) => this.#drop(tenant)));
    await this.callers.close();
  }

  async #useKept(asker: Asker, work: Work): Promise<Reply> {
    const kept = this.#kept.get(asker.tenant);
    // Set again below, so that the one which was used longest ago comes first.
    this.#kept.delete(asker.tenant);
    const connection = kept && !kept.isLost ? kept : this.#create(asker);
    const opened = connection === kept ? { texts: [] } : await connection.open(asker.signal);
    if (opened.failure !== undefined) {
      await connection.close();
      return opened;
    }
    this.#kept.set(asker.tenant, connection);
    const [oldest = ''] = this.#kept.keys();
    if (this.config.run && this.#kept.size > MAX_PROCESSES) await this.#drop(oldest);
    return withEarlier(opened, await work(connection));
  }

  #create({ tenant, stranger }: Asker, joined?: Connection): Connection {
    const { url, tenants } = this.config;
    if (url === undefined) return new Connection(stdioWire(this.config, tenantValues(tenants, tenant)));
    const wire = httpWire(url, this.callers.create(tenant, stranger), joined?.sessionId);
    if (joined?.protocolVersion) wire.transport.setProtocolVersion?.(joined.protocolVersion);
    return new Connection(wire);
  }

  async #drop(tenant: string): Promise<void> {
    const connection = this.#kept.get(tenant);
    this.#kept.delete(tenant);
    await connection?.close();
  }
}
