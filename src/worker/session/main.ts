// The program inside a sandbox. Its arguments, if any, are the address on which the control plane's relay listens.
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { formatReport, type Job, type Report } from '../protocol.js';
import { serveJob } from './serve.js';

/** Listens in the sandbox's network, and hands the socket to the supervisor, which accepts on it from outside. */
async function announce([host, port]: string[]): Promise<AddressInfo | undefined> {
  const server = host === undefined ? undefined : createServer().listen(Number(port), host);
  if (server) await once(server, 'listening');
  const address = server?.address() as AddressInfo | undefined;
  await new Promise((sent) => process.send?.('ready', server, {}, sent));
  server?.close();
  return address;
}

const said = new Set<string>();

function report(news: Report): void {
  const line = formatReport(news);
  if (!said.has(line)) process.stdout.write(`${line}\n`);
  said.add(line);
}

// An agent that runs `pkill node` means its own servers.
process.title = 'cofferdam';

const relay = await announce(process.argv.slice(2));
const orders = { drain: new AbortController(), stop: new AbortController() };
const job = await new Promise<Job>((resolve) => {
  createInterface({ input: process.stdin })
    .on('line', (line) => (line === 'drain' || line === 'stop' ? orders[line].abort() : resolve(JSON.parse(line))))
    .on('close', () => process.exit());
});

await serveJob(job, { relay, report, drain: orders.drain.signal, stop: orders.stop.signal });
process.stdout.write('', () => process.exit());
