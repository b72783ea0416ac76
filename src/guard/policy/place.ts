import { CofferdamError } from '../../base/errors.js';
import { type Boundary, findBoundary, type GuardConfig } from './config.js';
import { compareIdentity, type Difference, type ResolvedIdentity } from './identity.js';
import { describeLabel, labelOf } from './label.js';
import { below } from './path.js';
import { type Dialect, detectProvider, type Env, PROVIDERS, type Provider } from './provider.js';

/** A boundary whose account a session has, without the rest of its identity. */
export interface NearMatch {
  boundary: Boundary;
  /** The variable that names the account. */
  account: string;
  differences: Difference[];
}

/** Where a session's requests go. With no boundary it is open. */
export interface SessionPlace {
  provider: Provider;
  boundary?: Boundary;
  nearMatch?: NearMatch;
  /** Its requests go to a gateway or a base URL of the user's own, which may pass them on to any provider. */
  viaGateway?: boolean;
  /** Of an open session: the fingerprints that a boundary would have which named its endpoint or key. */
  endpoints?: readonly string[];
}

function usesGateway(provider: Provider, { ANTHROPIC_BASE_URL: url }: Env): boolean {
  if (provider !== 'anthropic') return provider === 'gateway';
  return Boolean(url) && !/^\s*https:\/\/api\.anthropic\.com(:443)?(\/|\s*$)/i.test(url ?? '');
}

/**
 * For a real session call `findPlace`, which reads what `resolved` holds. Throws when two boundaries match, because
 * either choice could put one client's data under another's name.
 */
export function locateSession(
  env: Env,
  config: GuardConfig,
  dialect?: Dialect,
  resolved: ResolvedIdentity = {},
): SessionPlace {
  const { provider } = detectProvider(env, dialect);
  const compared = config.boundaries
    .filter((boundary) => boundary.provider === provider && boundary.fingerprint)
    .map((boundary) => ({ boundary, ...compareIdentity(boundary, env, resolved) }));
  const [first, second] = compared.filter(({ differences }) => differences.length === 0);
  if (first && second) {
    throw new CofferdamError(
      `This session matches two boundaries, "${first.boundary.name}" and "${second.boundary.name}".`,
      `Give each an "env" in ${second.boundary.source} that the other cannot match.`,
    );
  }
  // One account may be several boundaries, as one for each region. A match by that same account settles it.
  const nearMatch = compared.find(
    (each): each is NearMatch =>
      each.account !== undefined && each.account !== first?.account && each.differences.length > 0,
  );
  return {
    provider,
    boundary: first?.boundary ?? findBoundary(config, provider),
    ...(nearMatch && { nearMatch }),
    ...(usesGateway(provider, env) && { viaGateway: true }),
  };
}

/** The boundaries whose `paths` hold a folder. The machine's come first, and of nested paths the deepest. */
export function ownersOf(folders: readonly string[], config: GuardConfig): Boundary[] {
  const all = config.boundaries.flatMap((boundary) =>
    boundary.paths.flatMap((path) =>
      folders.flatMap((folder) => {
        const rest = below(path, folder);
        return rest === undefined ? [] : [{ boundary, path, distance: rest.length }];
      }),
    ),
  );
  const fixed = all.filter(({ boundary, path }) => boundary.fixedPaths?.includes(path));
  const claims = fixed.length > 0 ? fixed : all;
  const nearest = Math.min(...claims.map(({ distance }) => distance));
  return [...new Set(claims.filter(({ distance }) => distance === nearest).map(({ boundary }) => boundary))];
}

/** `on the Anthropic API`, `on AWS Bedrock` or `in "acme" (AWS Bedrock)`. */
export function describePlace({ provider, boundary }: SessionPlace): string {
  return boundary?.fingerprint ? `in ${describeLabel(labelOf(boundary))}` : `on ${PROVIDERS[provider].title}`;
}
