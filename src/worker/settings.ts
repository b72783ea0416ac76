export type NetworkMode = 'none' | 'private' | 'host';

/** A host folder or file that every sandbox sees. */
export interface Mount {
  source: string;
  target: string;
  writable: boolean;
}

export interface SandboxSettings {
  /** The control plane. */
  baseUrl: URL;
  network: NetworkMode;
  mounts: Mount[];
  /** Host folders that no sandbox may see, even when they lie inside a system folder. */
  hidden: string[];
  /** A file of certificates that the worker trusts beside Node's own. */
  extraCerts?: string | undefined;
}

export interface ClaimSettings {
  baseUrl: URL;
  environmentId: string;
  environmentKey: string;
  concurrency: number;
  maxIdleMs: number;
  timeLimitMs: number;
  drainMs: number;
  /** Added to the environment of the agent's shell. */
  env: Record<string, string>;
}
