// The program inside a sandbox. Its arguments, if any, are the address on which the control plane's relay listens.
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { formatReport, RESOURCES, type SessionJob, type SessionReport } from '../protocol.js';
import { LimitStop } from './limit-stop.js';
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

function report(news: SessionReport): void {
  const line = formatReport(news);
  if (!said.has(line)) process.stdout.write(`${line}\n`);
  said.add(line);
}

// An agent that runs `pkill node` means its own servers.
process.title = 'cofferdam';

const relay = await announce(process.argv.slice(2));
const orders = { drain: new AbortController(), stop: new AbortController() };
const limitStop = new LimitStop();
const job = await new Promise<SessionJob>((resolve) => {
  createInterface({ input: process.stdin })
    .on('line', (line) => {
      const resource = RESOURCES.find((each) => each === line);
      if (resource) {
        limitStop.stop(resource);
        // Once it is stopping, the SDK puts its own words in place of a call's error.
        setImmediate(() => orders.stop.abort());
      } else if (line === 'drain' || line === 'stop') orders[line].abort();
      else resolve(JSON.parse(line));
    })
    .on('close', () => process.exit());
});

await serveJob(job, { relay, report, limitStop, drain: orders.drain.signal, stop: orders.stop.signal });
// The agent's leftovers would keep the event loop alive. Exit once the last report is out.
process.stdout.write('', () => process.exit());
