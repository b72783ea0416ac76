// What `verify` hands to the process that takes the routes, and what that process says back.
import type { ExitStatus } from '../base/errors.js';
import type { OnProgress } from '../base/progress.js';
import type { Client } from '../client/find.js';
import type { VerifyRecord } from '../evidence/record.js';
import type { Plugin } from './guard.js';

export interface Plan {
  client: Client;
  plugin?: Plugin;
  /** The command that stands for `cofferdam`, under `--via run`. */
  launcher?: string[];
  routes?: string[];
  all?: boolean;
  acceptKnownGaps: boolean;
  containment: string;
  notes: string[];
}

/** One a line, on stdout. */
export type Message =
  | { progress: Parameters<OnProgress>[0] }
  | { record: VerifyRecord }
  | { error: { message: string; hint: string; exitStatus: ExitStatus } };
