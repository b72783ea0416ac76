// What a config attaches to its sessions.
import type { NotTested } from '../../../evidence/record.js';
import { isOnBedrock, type ManagedAgentsConfig } from './config.js';

export interface Attachments {
  memoryStores: NonNullable<ManagedAgentsConfig['memoryStores']>;
  vaults: string[];
  role: string | undefined;
}

export function attachmentsOf(config: ManagedAgentsConfig, tenant: string): Attachments {
  const own = config.tenants?.[tenant];
  return {
    memoryStores: [...(config.memoryStores ?? []), ...(own?.memoryStores ?? [])],
    vaults: [...(config.vaults ?? []), ...(own?.vaults ?? [])],
    role: own?.role ?? config.role,
  };
}

/** The ids that any session attaches. */
export function allAttached(config: ManagedAgentsConfig): { stores: string[]; vaults: string[] } {
  const parts = [config, ...Object.values(config.tenants ?? {})];
  return {
    stores: [...new Set(parts.flatMap((part) => part.memoryStores ?? []).map(({ id }) => id))],
    vaults: [...new Set(parts.flatMap((part) => part.vaults ?? []))],
  };
}

const unattached = (what: string, key: string): NotTested => ({
  what,
  why: `None was attached. They attach to a session, not to the agent: list them under target.${key}.`,
});

const S3_FOLDERS = { what: 'S3 folders', why: 'They attach to a session, and the check attaches none.' };
const UNMOUNTED = {
  what: 'memory stores, beyond what the agent chose to save',
  why: 'Bedrock does not mount them in the sandbox, so only the memory probe reaches them.',
};

export function attachmentGaps(config: ManagedAgentsConfig): NotTested[] {
  const { stores, vaults } = allAttached(config);
  const noStores = stores.length === 0 ? [unattached('memory stores', 'memoryStores')] : undefined;
  if (isOnBedrock(config)) return [...(noStores ?? [UNMOUNTED]), S3_FOLDERS];
  return [...(noStores ?? []), ...(vaults.length === 0 ? [unattached('vaults', 'vaults')] : [])];
}
