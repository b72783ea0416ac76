// Takes the routes of one plan, inside the containment. The plan is the first line of stdin, and the end of stdin stops
// the run, so that it also stops when `verify` is killed outright.
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { CofferdamError, EXIT, messageOf } from '../base/errors.js';
import { clientVersion } from '../client/find.js';
import { makeClientHome } from '../client/home.js';
import type { VerifyRecord } from '../evidence/record.js';
import type { Message, Plan } from './plan.js';
import { selectRoutes } from './routes.js';
import { takeRoutes } from './runner.js';
import { summarise } from './summary.js';

function say(message: Message): void {
  process.stdout.write(`${JSON.stringify(message)}\n`);
}

async function take(plan: Plan, signal: AbortSignal): Promise<VerifyRecord> {
  const startedAt = new Date();
  const routes = selectRoutes(plan);
  const home = makeClientHome();
  const version = await clientVersion(plan.client, home.env, signal).finally(home.remove);
  const taken = await takeRoutes(routes, plan, { signal, onProgress: (progress) => say({ progress }) });
  return summarise(plan, routes, version, taken, startedAt);
}

const stop = new AbortController();
const abort = (): void => stop.abort(new Error('The run was stopped.'));
const input = createInterface({ input: process.stdin }).on('close', abort);
process.on('SIGTERM', abort).stdout.on('error', abort);
try {
  const [line] = await once(input, 'line');
  say({ record: await take(JSON.parse(line), stop.signal) });
} catch (error) {
  const known = error instanceof CofferdamError ? error : { hint: '', exitStatus: EXIT.inconclusive };
  say({ error: { message: messageOf(error), hint: known.hint, exitStatus: known.exitStatus } });
}
process.stdin.destroy();
