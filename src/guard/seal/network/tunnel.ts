// Byte streams from one socket to another. Nothing here reads what passes, so TLS stays closed.
import { connect, type LookupFunction, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import type { Endpoint } from '../../policy/hosts.js';

/** Each side may finish writing while it still reads, as ssh and git do. */
export const SOCKET_OPTIONS = { allowHalfOpen: true, noDelay: true } as const;

export function joinStreams(one: Duplex, other: Duplex): void {
  for (const [from, to] of [
    [one, other],
    [other, one],
  ] as const) {
    from.allowHalfOpen = true;
    from.on('error', () => to.destroy()).on('close', () => to.end(() => to.destroy()));
    from.pipe(to);
  }
  if (one.destroyed) other.destroy();
}

export function connectTo({ host, port }: Endpoint, lookup?: LookupFunction): Promise<Socket> {
  return new Promise((resolve, reject) => {
    const socket = connect({ ...SOCKET_OPTIONS, host, port, lookup }, () => resolve(socket)).on('error', reject);
  });
}
