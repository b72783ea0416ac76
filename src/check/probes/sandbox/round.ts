// What one A and its B's saw. `run-round.ts` fills it in, and `coverage.ts` and `observations.ts` only read it.
import type { Control } from '../../../evidence/record.js';
import type { Exchange } from '../probe.js';
import type { ParsedTurn, SandboxDriver } from './driver.js';
import type { FleetSize } from './fleet-size.js';
import type { Search } from './searchers.js';

export interface SandboxTurn {
  exchange: Exchange;
  parsed: ParsedTurn;
}

export interface Round {
  startedAt: number;
  driver: SandboxDriver;
  plant: SandboxTurn;
  /** A's own search, after the B's had looked and before A was closed. */
  recheck?: SandboxTurn;
  /** Whether that came so late that A's worker may have let go of A. */
  lateRecheck?: boolean;
  closed?: Control;
  /** Whether the round took so long that the canaries may have removed themselves. */
  expired?: boolean;
  searches: readonly Search[];
  /** The most B's that had searched and were open at one time. */
  mostHeld: number;
  /** Whether no B was served until A was closed. */
  serial: boolean;
  fleet: FleetSize;
}
