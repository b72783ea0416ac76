import { type Env, isProvider, PROVIDERS, type Provider } from './provider.js';

export const TAKEN_KINDS = ['mcpServers', 'hooks', 'skills'] as const;

/** Patterns for those of the user's tools that a boundary's config folder gets. With no list it gets all. */
export type Takes = Partial<Record<(typeof TAKEN_KINDS)[number], readonly string[]>>;

export interface Boundary {
  name: string;
  provider: Provider;
  /** What `cofferdam run` sets. A session is matched on the part that is the provider's identity. */
  env: Readonly<Record<string, string>>;
  /** Further AWS profiles of the same client, beside the AWS_PROFILE in `env`. */
  profiles?: readonly string[];
  /** The SHA-256 of each Anthropic API key that is the boundary's own. */
  apiKeyHashes?: readonly string[];
  /** Absolute folders in which only this boundary may work. */
  paths: readonly string[];
  /** What its sessions may reach beside their provider: `host`, `host:port` or `*.domain`. */
  hosts?: readonly string[];
  /** Absolute paths that its sealed sessions may write to, beside their own folders. */
  writable?: readonly string[];
  /** Unset, it follows the top of the file. */
  sealed?: boolean;
  takes?: Takes;
  /** Earlier names, for a boundary whose name and identity changed at once. */
  formerly: readonly string[];
  /** A hash of the identity, by which labels find the boundary after a rename. A provider's own boundary has none. */
  fingerprint?: string;
  /** One for each of its keys, or else `fingerprint` alone. By these it claims turns from before it was named. */
  endpoints?: readonly string[];
  /** The file that defines it, if one does. */
  source?: string;
  /** Those of `paths` that the machine-wide file sets. */
  fixedPaths?: readonly string[];
}

export interface GuardConfig {
  boundaries: readonly Boundary[];
  /** `warn` tells and logs what `block` would stop. */
  mode: 'block' | 'warn';
  unknownOrigin: 'allow' | 'block';
  /** What happens before an open conversation enters a boundary. */
  openConversations: 'ask' | 'block';
  /** For open sessions, and for each boundary that does not say. */
  sealed?: boolean;
}

/** What one file says. */
export type BoundariesFile = Pick<GuardConfig, 'boundaries'> & Partial<GuardConfig>;

/**
 * The machine's file wins for each option that it sets, and for each name or identity that it defines. Beside it the
 * user's can only tighten: it adds boundaries, paths and seals, and cannot turn blocks into warnings.
 */
export function mergeConfig(machine?: BoundariesFile, user?: BoundariesFile): GuardConfig {
  const same = (one: Boundary, other: Boundary): boolean =>
    one.name === other.name || (one.endpoints ?? []).some((endpoint) => other.endpoints?.includes(endpoint));
  const own = user?.boundaries ?? [];
  const fixed = (machine?.boundaries ?? []).map((boundary) => ({
    ...boundary,
    paths: [...boundary.paths, ...own.filter((other) => same(boundary, other)).flatMap(({ paths }) => paths)],
    fixedPaths: boundary.paths,
    ...(own.some((other) => same(boundary, other) && other.sealed) && { sealed: true }),
  }));
  const added = own
    .filter((boundary) => !fixed.some((other) => same(boundary, other)))
    .map((boundary) => (machine?.sealed ? { ...boundary, sealed: true } : boundary));
  return {
    boundaries: [...fixed, ...added],
    mode: (machine ?? user)?.mode ?? 'block',
    unknownOrigin: machine?.unknownOrigin ?? user?.unknownOrigin ?? 'allow',
    openConversations: machine?.openConversations ?? user?.openConversations ?? 'ask',
    ...((machine?.sealed || user?.sealed) && { sealed: true }),
  };
}

/** Must a session there be sealed? With no boundary, it is asked of an open one. */
export function isSealed(boundary: Boundary | undefined, config: GuardConfig): boolean {
  return boundary?.sealed ?? config.sealed ?? false;
}

/** A configured boundary, or the one that `bedrock`, `vertex` and `foundry` are by themselves. */
export function findBoundary(config: GuardConfig, name: string): Boundary | undefined {
  const configured = config.boundaries.find((boundary) => boundary.name === name);
  if (configured || !isProvider(name) || !PROVIDERS[name].enclosed) return configured;
  return { name, provider: name, env: {}, paths: [], formerly: [] };
}

/** The variables that a session must have to be in this boundary. */
export function identityOf({ provider, env }: Pick<Boundary, 'provider' | 'env'>): [string, string][] {
  return PROVIDERS[provider].identity.flatMap((name): [string, string][] => {
    const value = env[name];
    return value === undefined ? [] : [[name, plainValue(name, value)]];
  });
}

/** The boundary's `env`, but with the profile that `ambient` has chosen, where that is one of its own. */
export function envOfBoundary({ env, profiles }: Boundary, { AWS_PROFILE }: Env): Record<string, string> {
  return AWS_PROFILE && profiles?.includes(AWS_PROFILE) ? { ...env, AWS_PROFILE } : { ...env };
}

/** Drops the differences in spelling that change nothing. */
export function plainValue(name: string, value: string): string {
  return name.endsWith('_URL') ? value.trim().replace(/\/+$/, '') : value.trim();
}
