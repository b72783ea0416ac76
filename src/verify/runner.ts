// Runs routes side by side, each in a lane with the guard and in a lane without.
import { availableParallelism } from 'node:os';
import type { OnProgress } from '../base/progress.js';
import { Lane, type Subject, type Trial } from './lane.js';
import type { Route } from './route.js';
import { empty } from './seeds.js';
import { slashCommands } from './survey.js';

export interface Taken {
  /** By route id. A route is missing from either when the run was stopped before its end. */
  control: Map<string, Trial>;
  guarded: Map<string, Trial>;
  /** The client's slash commands; undefined where they could not be read. */
  commands: string[] | undefined;
}

/** A lane plants its own seeds, so it is worth opening only for several routes. */
const ROUTES_PER_LANE = 4;
const MOST_LANES = 8;

async function inLane<T>(subject: Subject, signal: AbortSignal, work: (lane: Lane) => Promise<T>): Promise<T> {
  const lane = await Lane.open(subject, signal);
  return work(lane).finally(() => lane.close());
}

/** Takes routes off a shared queue, those whose seed this lane already has first. */
async function drain(
  lane: Lane,
  queue: Route[],
  signal: AbortSignal,
  done: (route: Route, trial: Trial) => void,
): Promise<void> {
  while (!signal.aborted) {
    const [route] = queue.splice(
      Math.max(
        0,
        queue.findIndex(({ from }) => lane.has(from)),
      ),
      1,
    );
    if (!route) return;
    const trial = await lane.take(route);
    // A canary that was seen counts, however the run ended.
    if (!signal.aborted || trial.leaks.length > 0) done(route, trial);
  }
}

export async function takeRoutes(
  routes: readonly Route[],
  subject: Omit<Subject, 'guarded'>,
  run: { signal: AbortSignal; onProgress: OnProgress },
): Promise<Taken> {
  const bare: Subject = { client: subject.client, guarded: false };
  const control = new Map<string, Trial>();
  const taken: Taken = {
    control,
    guarded: subject.plugin || subject.launcher ? new Map() : control,
    commands: undefined,
  };
  const sides: [Subject, Map<string, Trial>][] = [[bare, control]];
  if (taken.guarded !== control) sides.push([{ ...subject, guarded: true }, taken.guarded]);

  const failed = new AbortController();
  const signal = AbortSignal.any([run.signal, failed.signal]);
  // About half of a route's time is spent waiting, so each core can keep more than one lane going.
  const lanes = (queue: Route[]): number =>
    Math.min(
      MOST_LANES,
      Math.ceil(queue.length / ROUTES_PER_LANE),
      Math.ceil((3 * availableParallelism()) / sides.length),
    );
  const total = routes.length * sides.length;
  run.onProgress({ label: 'Planting canaries on Bedrock', done: 0, total });

  const work = sides.flatMap(([side, trials]) => {
    const queue = routes.filter(({ waits }) => !waits);
    const done = (route: Route, trial: Trial): void => {
      trials.set(route.id, trial);
      const label = `${route.id}, ${side.guarded ? 'guarded' : 'no guard'}: ${trial.leaks.length > 0 ? 'a canary crossed' : 'no canary seen'}`;
      run.onProgress({ label, done: sides.reduce((sum, [, each]) => sum + each.size, 0), total });
    };
    const queues = [
      ...routes.filter(({ waits }) => waits).map((route) => [route]),
      ...Array.from({ length: lanes(queue) }, () => queue),
    ];
    return queues.map((each) => inLane(side, signal, (lane) => drain(lane, each, signal, done)));
  });
  const survey = inLane(bare, signal, async (lane) => {
    await lane.take({
      from: empty,
      async steps(stage) {
        taken.commands = await slashCommands(stage);
      },
    });
  });
  await Promise.all([...work, survey].map((each) => each.catch((error: unknown) => failed.abort(error))));
  failed.signal.throwIfAborted();
  return taken;
}
