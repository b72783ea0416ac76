// `cofferdam exec`: any program inside a boundary. No hook runs in it, so its variables and homes keep it apart.
import { CofferdamError } from '../../../base/errors.js';
import { ownersOf } from '../../policy/place.js';
import type { Env } from '../../policy/provider.js';
import type { SealPlan } from '../../seal/plan.js';
import { appendLog } from '../../state/log.js';
import { enclosingSeal } from '../../state/seal-record.js';
import type { Person } from '../person.js';
import { readClientArguments } from '../run/client-arguments.js';
import { type Destination, findDestination } from '../run/destination.js';
import { environmentOf, forcedEnvOfSession } from '../run/environment.js';
import { runInForeground } from '../run/foreground.js';
import { objectionTo, refuseCaller, refuseCrossing, refusePluginOff } from '../run/refusals.js';
import { prepareFolderOf } from '../run/run.js';
import { planSeal } from '../run/sealed.js';
import { withoutCodexServer } from './codex-server.js';
import { refuseContested } from './contested.js';
import { homeVariables, makeHomes } from './homes.js';
import { othersVariables } from './others-variables.js';
import { recordedAsRunning } from './running.js';

export interface ExecRequest {
  boundary: string;
  /** The program and its arguments. */
  line: readonly string[];
  /** `--sealed`. boundaries.json may ask for a seal without it. */
  sealed: boolean;
  env: Env;
  cwd: string;
  person: Person;
}

function environmentOfProgram(to: Destination, credentials: Env, person: Person): Env {
  const env = environmentOf(to, credentials, forcedEnvOfSession(to));
  const others = othersVariables(to, env);
  if (others.length > 0) person.say(`Left out as another boundary's: ${others.join(', ')}.`);
  const own = { ...env, ...Object.fromEntries(others.map((name) => [name, undefined])) };
  const homes = homeVariables(to, own);
  const overruled = Object.keys(homes).filter((name) => to.place.boundary?.env[name]);
  if (overruled.length > 0) person.say(`Not used, as the homes are in ${to.folder}: ${overruled.join(', ')}.`);
  return { ...own, ...homes };
}

/** In warn mode `run` leaves this to the hooks. */
async function logWarnedCrossing(to: Destination): Promise<void> {
  const objection = objectionTo(to, { labels: [], unknownOrigin: false });
  if (!objection) return;
  const from = ownersOf(to.cwdSpellings, to.config).map(({ name }) => name);
  await appendLog(to.folders.state, { event: 'crossing', session: '', cause: objection.kind, from, to: to.name });
}

function start(line: readonly string[], env: Env, planned: SealPlan | undefined): Promise<number> {
  const seal = planned && withoutCodexServer(planned, env);
  const hint = 'Give a program on PATH or its path, and each argument as its own word.';
  return runInForeground(line, env, { seal, hint });
}

/** Resolves to the program's exit status. */
export async function exec({ boundary, line, sealed, env, cwd, person }: ExecRequest): Promise<number> {
  if (!line[0]) throw new CofferdamError('The program has no name.', 'For example: cofferdam exec acme -- codex');
  const to = await findDestination(boundary, readClientArguments([]), env, cwd);
  const seal = await planSeal(to, sealed, person);
  await refuseCaller(to, env, person);
  await refuseCrossing(to, undefined, person);
  await logWarnedCrossing(to);
  if (!to.place.boundary) {
    await refusePluginOff(to, ['A program that starts Claude Code with no plugins'], person);
    return start(line, environmentOfProgram(to, {}, person), seal);
  }

  const prepared = await prepareFolderOf(to, person);
  const programEnv = environmentOfProgram(to, prepared?.credentials ?? {}, person);
  await refuseContested(to, programEnv);
  makeHomes(to.folder);
  // The launcher that made the seal is on record already, and the records are out of reach in here.
  if (await enclosingSeal(to.folders.state)) return start(line, programEnv, seal);
  return recordedAsRunning(to.folders.state, to.folder, () => start(line, programEnv, seal));
}
