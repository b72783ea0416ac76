// What a seal adds to a launch and to a model request, and whether it holds a stream back. Sealed and unsealed runs
// take turns, so that load on the machine falls on both.
//   npm run build && npm run contained -- tsx bench/seal.ts

import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CLI, makeScratch, start } from '../test/support/scratch.js';
import { median } from './support/median.js';

const [LAUNCHES, ROUNDS, REQUESTS, EVENTS] = [15, 3, 100, 20];
const BODY_BYTES = 200_000;

/** Stands in for the client. Sealed, it opens a tunnel through the proxy for each request, which is the worst case. */
const REQUESTER = `#!/usr/bin/env node
const { request } = require('node:http');
const { connect } = require('node:net');
const { once } = require('node:events');
const { host, port } = new URL(process.env.ANTHROPIC_BEDROCK_BASE_URL);
async function open() {
  if (!process.env.HTTPS_PROXY) return connect({ port, host: '127.0.0.1', noDelay: true });
  const [, socket] = await once(request(process.env.HTTPS_PROXY, { method: 'CONNECT', path: host }).end(), 'connect');
  return socket.setNoDelay();
}
async function ask(path, body) {
  const socket = await open();
  return (await once(request({ path, method: 'POST', createConnection: () => socket }).end(body), 'response'))[0];
}
async function measure() {
  const [requests, events, body] = [[], [], Buffer.alloc(${BODY_BYTES})];
  while (requests.length < ${REQUESTS}) {
    const began = performance.now();
    await once((await ask('/', body)).resume(), 'end');
    requests.push(performance.now() - began);
  }
  for await (const piece of await ask('/stream')) {
    for (const sent of String(piece).trim().split(' ')) events.push(Number(process.hrtime.bigint() - BigInt(sent)) / 1e6);
  }
  console.log(JSON.stringify({ requests, events }));
}
if (process.argv[2] !== '--version') measure();
`;

const model = createServer({ noDelay: true }, async (request, response) => {
  await once(request.resume(), 'end');
  for (let sent = 0; request.url === '/stream' && sent < EVENTS; sent++) {
    await sleep(20);
    response.write(`${process.hrtime.bigint()} `);
  }
  response.end();
});
await once(model.listen(0, '127.0.0.1'), 'listening');
const env = { ANTHROPIC_BEDROCK_BASE_URL: `http://127.0.0.1:${(model.address() as AddressInfo).port}` };
const scratch = makeScratch();

function plant(): string {
  const names = Array.from({ length: 10 }, (_, number) => `client-${number}`);
  for (const name of names) mkdirSync(join(scratch.home, 'clients', name), { recursive: true });
  const boundaries = Object.fromEntries(
    names.map((name) => [name, { provider: 'bedrock', env: { AWS_PROFILE: name }, paths: [`~/clients/${name}`] }]),
  );
  mkdirSync(join(scratch.home, '.cofferdam'));
  writeFileSync(join(scratch.home, '.cofferdam', 'boundaries.json'), JSON.stringify({ boundaries }));
  const requester = join(scratch.root, 'bin', 'requester');
  writeFileSync(requester, REQUESTER, { mode: 0o755 });
  return requester;
}

async function timed(line: string[]): Promise<{ ms: number; stdout: string }> {
  const began = performance.now();
  const { status, stdout, stderr } = await start(scratch, line, { env }).finished;
  if (status !== 0) throw new Error(`${line.join(' ')} failed: ${stderr}`);
  return { ms: performance.now() - began, stdout };
}

function unsealedAndSealed(client: string): string[][] {
  const line = [process.execPath, CLI, 'run', 'client-0', '--claude', client];
  return [line, [...line, '--sealed']];
}

async function inTurns(lines: string[][], rounds: number): Promise<{ ms: number; stdout: string }[][]> {
  const results = lines.map((): { ms: number; stdout: string }[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, line] of lines.entries()) results[index]?.push(await timed(line));
  }
  return results;
}

try {
  const requester = plant();
  const launches = await inTurns([[process.execPath, '-e', ''], ...unsealedAndSealed('/usr/bin/true')], LAUNCHES);
  const [node = 0, unsealed = 0, sealed = 0] = launches.map((runs) => median(runs.map(({ ms }) => ms)));
  console.log(`A launch, median of ${LAUNCHES}: ${unsealed.toFixed(0)} ms unsealed, ${sealed.toFixed(0)} ms sealed`);
  console.log(`  adds ${((sealed - unsealed) / node).toFixed(2)} Node starts of ${node.toFixed(0)} ms (goal: 3)`);

  const sessions = await inTurns(unsealedAndSealed(requester), ROUNDS);
  const titles = {
    requests: `A ${BODY_BYTES / 1000} kB request on a new connection (goal: 5 ms added)`,
    events: 'From the model to the client, for one event of a stream with one each 20 ms',
  };
  for (const [key, title] of Object.entries(titles)) {
    const [direct = 0, proxied = 0] = sessions.map((runs) =>
      median(runs.flatMap(({ stdout }) => JSON.parse(stdout)[key])),
    );
    console.log(`${title}: ${direct.toFixed(2)} ms unsealed, ${proxied.toFixed(2)} ms sealed`);
  }
} finally {
  model.close();
  scratch.remove();
}
