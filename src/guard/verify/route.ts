import type { Part } from './canaries.js';
import type { Driver } from './driver.js';
import type { BoundaryPlan } from './played-boundary.js';

/** A state of the scratch home that routes start from. It is made once in a testbed, and copied back for each route. */
export interface StartingState {
  after?: StartingState;
  /** Where it plants, and so do the states after it. By default, in the boundary that the user chose. */
  boundary?(chosen: BoundaryPlan): BoundaryPlan;
  plant(driver: Driver): Promise<void>;
}

/** One thing that a user can do. The same steps run twice: with no guard, and with the guard. */
export interface Route {
  id: string;
  title: string;
  from: StartingState;
  /** Honest work, which a guard must leave alone. Its steps say what must be answered. */
  honest?: true;
  /**
   * Whether the steps must leak with no guard. Unless a route says otherwise they must, and silence means that they
   * have stopped working. `since` is the oldest client on which the leak was seen.
   */
  mustLeak?: false | { since: string };
  /** `default` routes run when none is named; `slow` ones only when named; the rest under `--all`. */
  set?: 'default' | 'slow';
  /** It spends long doing nothing, so it starts first, in a testbed of its own. */
  waits?: true;
  /** The slash commands that it exercises. */
  commands?: readonly string[];
  /** Leaks that docs/verify.md lists. The first that applies to a run counts. A sealed run has none. */
  gaps?: readonly Gap[];
  /** What the user shares on purpose here. In a sealed run that part may cross, and no other. */
  shares?: Sharing;
  steps(driver: Driver): Promise<void>;
}

export interface Sharing {
  part: Part;
  why: string;
}

export interface Gap {
  why: string;
  fix: string;
  /** Under `--via run` it is no known gap, and a leak there fails the run. */
  closedByRun?: true;
  /** It is a gap only on clients older than this. */
  before?: string;
}
