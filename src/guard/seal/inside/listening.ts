// The servers inside the seal, from the kernel's tables of this network namespace.
import { existsSync, readFileSync } from 'node:fs';

/** A row's local address and port, in hex, where its state is LISTEN. */
const LISTENER = /^ *\d+: ([\dA-F]+):([\dA-F]{4}) \S+ 0A /gm;
const IPV6_LOOPBACK = /^0{24}(01000000|00000001)$/;

/** By port, the loopback address on which each answers. */
export function listeningPorts(): Map<number, string> {
  const tables = ['/proc/net/tcp6', '/proc/net/tcp'].filter(existsSync).map((path) => readFileSync(path, 'utf8'));
  const rows = [...tables.join('').matchAll(LISTENER)];
  return new Map(
    rows.map(([, address = '', port = '']) => [
      Number.parseInt(port, 16),
      IPV6_LOOPBACK.test(address) ? '::1' : '127.0.0.1',
    ]),
  );
}
