// Runs the routes of one job, inside the containment. The job is the first line of stdin, and the end of stdin stops
// the run, so that it also stops when `verify` is killed outright.
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { CofferdamError, EXIT, messageOf } from '../../base/errors.js';
import type { VerifyRecord } from '../../evidence/record.js';
import { clientVersion } from '../client/find.js';
import { makeClientHome } from '../client/home.js';
import type { JobMessage, VerifyJob } from './job.js';
import { selectRoutes } from './routes.js';
import { runRoutes } from './runner.js';
import { summarise } from './summary.js';

function say(message: JobMessage): void {
  process.stdout.write(`${JSON.stringify(message)}\n`);
}

async function runJob(job: VerifyJob, signal: AbortSignal): Promise<VerifyRecord> {
  const startedAt = new Date();
  const routes = selectRoutes(job);
  const home = makeClientHome();
  const version = await clientVersion(job.client, home.env, signal).finally(home.remove);
  const measured = await runRoutes(routes, job, { signal, onProgress: (progress) => say({ progress }) });
  return summarise(job, routes, version, measured, startedAt);
}

const stop = new AbortController();
const abort = (): void => stop.abort(new Error('The run was stopped.'));
const input = createInterface({ input: process.stdin }).on('close', abort);
process.on('SIGTERM', abort).stdout.on('error', abort);
try {
  const [line] = await once(input, 'line');
  say({ record: await runJob(JSON.parse(line), stop.signal) });
} catch (error) {
  const known = error instanceof CofferdamError ? error : { hint: '', exitStatus: EXIT.inconclusive };
  say({ error: { message: messageOf(error), hint: known.hint, exitStatus: known.exitStatus } });
}
// On Windows, each terminal leaves a thread behind that would keep this process alive.
process.stdout.write('', () => process.exit());
