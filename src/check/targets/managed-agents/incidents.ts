import type { NotTested } from '../../../evidence/record.js';
import { isOnBedrock, type ManagedAgentsConfig } from './config.js';
import type { PassingError } from './turn-log.js';

const UNMOUNTED =
  "A worker left a session with a memory store unanswered. One that cannot mount the store tells only its own log: it needs a writable /mnt/memory, the work item's secret, and a sandbox for each session that attaches the store.";

/** What went wrong in a run's sessions beside their turns, each once, for the record. */
export class Incidents {
  readonly #unreached = new Map<string, string>();
  readonly #notes = new Set<string>();

  constructor(private readonly config: ManagedAgentsConfig) {}

  outlived(error: PassingError): void {
    const what = 'vault_id' in error ? `a host of vault ${error.vault_id}` : `MCP server ${error.mcp_server_name}`;
    if (this.#unreached.has(what)) return;
    this.#unreached.set(what, `A session could not reach it: ${error.type} (${error.message}).`);
    this.#notes.add(`The agent ran without ${what}. ${this.#remedy(error)}`);
  }

  storeMayNotHaveMounted(): void {
    this.#notes.add(UNMOUNTED);
  }

  unreached(): NotTested[] {
    return Array.from(this.#unreached, ([what, why]) => ({ what, why }));
  }

  notes(): string[] {
    return [...this.#notes];
  }

  #remedy(error: PassingError): string {
    if ('vault_id' in error) return "Allow that host in the environment's network policy.";
    return isOnBedrock(this.config)
      ? 'Check that it is up, and give a role that may call it as target.role.'
      : 'Check that it is up, and list a vault with a valid credential for it under target.vaults.';
  }
}
