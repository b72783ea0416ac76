// The servers of one test host. Each argument is a JSON object that describes one. Prints a line once all listen.
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import net from 'node:net';
import tls from 'node:tls';

/** Answers every question for an IPv4 address with `address`, and any other with nothing. */
function nameServer(address) {
  const server = createSocket('udp4', (query, { port, address: asker }) => {
    const end = query.indexOf(0, 12) + 5;
    const wanted = query.readUInt16BE(end - 4) === 1;
    const header = [query[0], query[1], 0x81, 0x80, 0, 1, 0, wanted ? 1 : 0, 0, 0, 0, 0];
    const answer = wanted ? [0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 60, 0, 4, ...address.split('.').map(Number)] : [];
    server.send(Buffer.from([...header, ...query.subarray(12, end), ...answer]), port, asker);
  });
  return server;
}

function serve({ host, port, says, forwardsTo, pem, resolvesTo }) {
  if (resolvesTo) return nameServer(resolvesTo).bind(port, host);
  const onConnection = (socket) => {
    socket.on('error', () => {});
    if (says) socket.end(`${says}\n`);
    else socket.pipe(net.connect(forwardsTo).on('error', () => socket.destroy())).pipe(socket);
  };
  const identity = pem && { key: readFileSync(pem), cert: readFileSync(pem) };
  return (identity ? tls.createServer(identity, onConnection) : net.createServer(onConnection)).listen(port, host);
}

await Promise.all(process.argv.slice(2).map((text) => once(serve(JSON.parse(text)), 'listening')));
console.log('listening');
