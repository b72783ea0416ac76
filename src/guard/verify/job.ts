// What `verify` hands to the process that runs the routes, and what that process says back.
import type { ExitStatus } from '../../base/errors.js';
import type { OnProgress } from '../../base/progress.js';
import type { VerifyRecord } from '../../evidence/record.js';
import type { Client } from '../client/find.js';
import type { BoundaryPlan } from './played-boundary.js';
import type { PluginUnderTest } from './plugin-under-test.js';

export interface VerifyJob {
  client: Client;
  plugin?: PluginUnderTest;
  /** The command that stands for `cofferdam`, under `--via run`. */
  launcher?: string[];
  /** Whether `run` gets `--sealed`. */
  sealed?: boolean;
  /** The same command, where the guard under test is our own. */
  installer?: string[];
  boundary: BoundaryPlan;
  routes?: string[];
  all?: boolean;
  acceptKnownGaps: boolean;
  containment: string;
  notes: string[];
}

/** One a line, on stdout. */
export type JobMessage =
  | { progress: Parameters<OnProgress>[0] }
  | { record: VerifyRecord }
  | { error: { message: string; hint: string; exitStatus: ExitStatus } };
