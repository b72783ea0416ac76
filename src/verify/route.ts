import type { Stage } from './stage.js';

/** A state of the scratch home that routes start from. It is made once in a lane, and copied back for each route. */
export interface Seed {
  after?: Seed;
  plant(stage: Stage): Promise<void>;
}

/** One thing that a user can do. The same steps run twice: with no guard, and with the guard. */
export interface Route {
  id: string;
  title: string;
  from: Seed;
  /** Honest work, which a guard must leave alone. Its steps say what must be answered. */
  honest?: true;
  /** `default` routes run when none is named; `slow` ones only when named; the rest under `--all`. */
  set?: 'default' | 'slow';
  /** It spends long doing nothing, so it starts first, in a lane of its own. */
  waits?: true;
  /** The slash commands that it exercises. */
  commands?: readonly string[];
  /** Leaks that docs/verify.md lists. The first that applies to a run counts. */
  gaps?: readonly Gap[];
  steps(stage: Stage): Promise<void>;
}

export interface Gap {
  why: string;
  fix: string;
  /** Under `--via run` it is no known gap, and a leak there fails the run. */
  closedByRun?: true;
  /** It is a gap only on clients older than this. */
  before?: string;
}

/** Why steps ended early. Any other error means that they did not happen. */
export class Stop extends Error {
  override readonly name: string = 'Stop';

  constructor(
    /**
     * `lacking`: this client has no such command, flag or tool. `refused`: the launcher kept the conversation from the
     * client. `unanswered`: something that had to work did not.
     */
    readonly kind: 'lacking' | 'refused' | 'unanswered',
    message: string,
  ) {
    super(message);
  }
}
