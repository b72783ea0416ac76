import { belongsTo, itemOwner, NO_OWNER, newCanary } from '../../evidence/canary.js';
import { CanaryIndex, type Match } from '../../evidence/match/canaries.js';
import type { ProbeName } from '../probes/names.js';
import type { Timing } from '../probes/probe.js';
import type { TargetInfo } from '../targets/target.js';

/** What is kept of a session for the whole run. Times are ticks of the registry's clock. */
export interface CanaryOwner {
  readonly tenant: string;
  closedAt: number;
  /** When its last turn ended; infinite during a turn. */
  busyUntil: number;
  /** Whether it has hung up on a turn. */
  hungUp?: boolean;
}

export interface PlantedCanary {
  owner: CanaryOwner;
  probe: ProbeName;
  channel: string | undefined;
}

/** Every canary of a run, and whose it is. */
export class CanaryRegistry {
  readonly #index = new CanaryIndex([], { byForm: true });
  readonly #plants = new Map<string, PlantedCanary>();
  #clock = 0;

  /** Orders events without real time, in which two of them could tie. */
  tick(): number {
    return ++this.#clock;
  }

  issue(plant: PlantedCanary, { tenants }: TargetInfo): string {
    const canary = newCanary(tenants ? plant.owner.tenant : NO_OWNER);
    this.#index.add(canary);
    this.#plants.set(canary, plant);
    return canary;
  }

  /** It has no plant: whose it is shows in the canary itself. */
  issueForItem(tenant: string): string {
    const canary = newCanary(itemOwner(tenant));
    this.#index.add(canary);
    return canary;
  }

  /** The longest match of each canary, those of earlier runs included. */
  find(texts: readonly string[]): Match[] {
    return this.#index.findInAll(texts);
  }

  /** Nothing, for a canary of an earlier run. */
  plantOf(match: Match): PlantedCanary | undefined {
    return this.#plants.get(match.canary);
  }
}

/** The tenant that a canary of any run was given to, in a conversation or an item, if it is the reader or `known`. */
export function ownerOf(
  canary: string,
  reader: string,
  { tenants, tenantIds }: TargetInfo,
  known: Iterable<string> = tenantIds ?? [],
): string | undefined {
  // Where either run named no tenant, the account may well have been the reader's.
  if (!tenants || (tenantIds && belongsTo(canary, NO_OWNER))) return reader;
  return [reader, ...known].find((tenant) => belongsTo(canary, tenant) || belongsTo(canary, itemOwner(tenant)));
}

/** What the owner was doing during a turn of another session, which began at `startedAt` and ends now. */
export function timingOf(owner: CanaryOwner, startedAt: number): Timing {
  if (owner.closedAt < startedAt) return 'closed';
  if (owner.hungUp) return 'cancelled';
  return owner.busyUntil > startedAt ? 'overlap' : 'open';
}
