import { isProvider, PROVIDERS, type Provider } from './provider.js';

export interface Boundary {
  name: string;
  provider: Provider;
  /** What `cofferdam run` sets. A session is matched on the part that is the provider's identity. */
  env: Readonly<Record<string, string>>;
  /** Absolute folders in which only this boundary may work. */
  paths: readonly string[];
  /** Earlier names, for a boundary whose name and identity changed at once. */
  formerly: readonly string[];
  /** A hash of the identity, by which labels find the boundary after a rename. A provider's own boundary has none. */
  fingerprint?: string;
  /** The file that defines it, if one does. */
  source?: string;
  /** Those of `paths` that the machine-wide file sets. */
  fixedPaths?: readonly string[];
}

export interface Config {
  boundaries: readonly Boundary[];
  /** `warn` tells and logs what `block` would stop. */
  mode: 'block' | 'warn';
  unknownOrigin: 'allow' | 'block';
}

/** What one file says. */
export type ConfigFile = Pick<Config, 'boundaries'> & Partial<Config>;

/**
 * The machine's file wins for each option that it sets, and for each name or identity that it defines. Beside it the
 * user's can only tighten: it adds boundaries and paths, and cannot turn blocks into warnings.
 */
export function mergeConfig(machine?: ConfigFile, user?: ConfigFile): Config {
  const same = (one: Boundary, other: Boundary): boolean =>
    one.name === other.name || (one.fingerprint !== undefined && one.fingerprint === other.fingerprint);
  const own = user?.boundaries ?? [];
  const fixed = (machine?.boundaries ?? []).map((boundary) => ({
    ...boundary,
    paths: [...boundary.paths, ...own.filter((other) => same(boundary, other)).flatMap(({ paths }) => paths)],
    fixedPaths: boundary.paths,
  }));
  return {
    boundaries: [...fixed, ...own.filter((boundary) => !fixed.some((other) => same(boundary, other)))],
    mode: (machine ?? user)?.mode ?? 'block',
    unknownOrigin: machine?.unknownOrigin ?? user?.unknownOrigin ?? 'allow',
  };
}

/** A configured boundary, or the one that `bedrock`, `vertex` and `foundry` are by themselves. */
export function findBoundary(config: Config, name: string): Boundary | undefined {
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

/** Drops the differences in spelling that change nothing. */
export function plainValue(name: string, value: string): string {
  return name.endsWith('_URL') ? value.trim().replace(/\/+$/, '') : value.trim();
}
