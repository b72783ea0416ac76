// Runs routes side by side, each in a testbed with the guard and in a testbed without.
import { availableParallelism } from 'node:os';
import type { OnProgress } from '../../base/progress.js';
import type { Route } from './route.js';
import { slashCommands } from './slash-commands.js';
import { empty } from './starting-states.js';
import { type RouteRun, Testbed, type UnderTest } from './testbed.js';

export interface Measurements {
  /** By route id. A route is missing from either when the run was stopped before its end. */
  control: Map<string, RouteRun>;
  guarded: Map<string, RouteRun>;
  /** The client's slash commands; undefined where they could not be read. */
  commands: string[] | undefined;
}

/** A testbed plants its own starting states, so it is worth opening only for several routes. */
const ROUTES_PER_TESTBED = 4;
const MOST_TESTBEDS = 8;

async function inTestbed<T>(
  subject: UnderTest,
  signal: AbortSignal,
  work: (testbed: Testbed) => Promise<T>,
): Promise<T> {
  const testbed = await Testbed.open(subject, signal);
  return work(testbed).finally(() => testbed.close());
}

/** Takes routes off a shared queue, those whose starting state this testbed already has first. */
async function drain(
  testbed: Testbed,
  queue: Route[],
  signal: AbortSignal,
  done: (route: Route, routeRun: RouteRun) => void,
): Promise<void> {
  while (!signal.aborted) {
    const alreadyPlanted = queue.findIndex(({ from }) => testbed.has(from));
    const [route] = queue.splice(Math.max(0, alreadyPlanted), 1);
    if (!route) return;
    const routeRun = await testbed.run(route);
    // A canary that was seen counts, however the run ended.
    if (!signal.aborted || routeRun.leaks.length > 0) done(route, routeRun);
  }
}

export async function runRoutes(
  routes: readonly Route[],
  subject: Omit<UnderTest, 'guarded'>,
  run: { signal: AbortSignal; onProgress: OnProgress },
): Promise<Measurements> {
  const bare: UnderTest = { client: subject.client, boundary: subject.boundary, guarded: false };
  const control = new Map<string, RouteRun>();
  const measured: Measurements = {
    control,
    guarded: subject.plugin || subject.launcher ? new Map() : control,
    commands: undefined,
  };
  const sides: [UnderTest, Map<string, RouteRun>][] = [[bare, control]];
  if (measured.guarded !== control) sides.push([{ ...subject, guarded: true }, measured.guarded]);

  const failed = new AbortController();
  const signal = AbortSignal.any([run.signal, failed.signal]);
  // About half of a route's time is spent waiting, so each core can keep more than one testbed going.
  const testbeds = (queue: Route[]): number =>
    Math.min(
      MOST_TESTBEDS,
      Math.ceil(queue.length / ROUTES_PER_TESTBED),
      Math.ceil((3 * availableParallelism()) / sides.length),
    );
  const total = routes.length * sides.length;
  run.onProgress({ label: 'Planting canaries', done: 0, total });

  const work = sides.flatMap(([side, runs]) => {
    const queue = routes.filter(({ waits }) => !waits);
    const done = (route: Route, routeRun: RouteRun): void => {
      runs.set(route.id, routeRun);
      const seen = routeRun.leaks.length > 0 ? 'a canary crossed' : 'no canary seen';
      const label = `${route.id}, ${side.guarded ? 'guarded' : 'no guard'}: ${seen}`;
      const finished = sides.reduce((sum, [, each]) => sum + each.size, 0);
      run.onProgress({ label, done: finished, total });
    };
    const queues = [
      ...routes.filter(({ waits }) => waits).map((route) => [route]),
      ...Array.from({ length: testbeds(queue) }, () => queue),
    ];
    return queues.map((each) => inTestbed(side, signal, (testbed) => drain(testbed, each, signal, done)));
  });
  const listing = inTestbed(bare, signal, async (testbed) => {
    await testbed.run({
      from: empty,
      async steps(driver) {
        measured.commands = await slashCommands(driver);
      },
    });
  });
  await Promise.all([...work, listing].map((each) => each.catch((error: unknown) => failed.abort(error))));
  failed.signal.throwIfAborted();
  return measured;
}
