import { connect, type Server, type Socket } from 'node:net';

/** More than the SDK opens for its memory uploads, and few enough that one session cannot use up our descriptors. */
const MAX_CONNECTIONS = 256;
const FIRST_UNPRIVILEGED_PORT = 1024;

function portOf(url: URL): number {
  return Number(url.port || (url.protocol === 'https:' ? 443 : 80));
}

/** Where the relay listens inside a sandbox. A control plane on the host's loopback keeps its address there. */
export function relayAddress(baseUrl: URL): [host: string, port: string] {
  const numeric = /^127(\.\d+){3}$/.test(baseUrl.hostname);
  const keepsPort = (numeric || baseUrl.hostname === 'localhost') && portOf(baseUrl) >= FIRST_UNPRIVILEGED_PORT;
  return [numeric ? baseUrl.hostname : '127.0.0.1', keepsPort ? baseUrl.port : '0'];
}

/**
 * Joins each connection to `server`, which listens inside a sandbox, to the control plane. The sandbox has no say in
 * where they go. Returns the function that closes the relay.
 */
export function relayTo(baseUrl: URL, server: Server): () => void {
  const host = baseUrl.hostname.replace(/^\[|\]$/g, '');
  const open = new Set<Socket>();
  const forward = (from: Socket, to: Socket): void => {
    open.add(from);
    from.setNoDelay().on('error', () => to.destroy());
    from.on('close', () => {
      open.delete(from);
      to.destroySoon();
    });
    from.pipe(to);
  };
  server.on('error', () => {});
  server.on('connection', (inner) => {
    // Each connection has a socket on either side.
    if (open.size >= 2 * MAX_CONNECTIONS) return void inner.destroy();
    const outer = connect({ host, port: portOf(baseUrl), keepAlive: true, keepAliveInitialDelay: 60_000 });
    forward(inner, outer);
    forward(outer, inner);
  });
  return () => {
    server.close();
    for (const socket of open) socket.destroy();
  };
}

/** Gives each connection to `server` to `accept`, in place of relaying it. Returns the function that stops that. */
export function handTo(accept: (socket: Socket) => void, server: Server): () => void {
  server.on('error', () => {}).on('connection', (socket) => accept(socket.setNoDelay()));
  return () => void server.close();
}
