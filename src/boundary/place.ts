import { CofferdamError } from '../base/errors.js';
import { type Boundary, type Config, findBoundary, identityOf, plainValue } from './config.js';
import { describeLabel, labelOf } from './label.js';
import { below } from './path.js';
import { type Dialect, detectProvider, type Env, PROVIDERS, type Provider } from './provider.js';

/** Where a session's requests go. With no boundary it is open. */
export interface Place {
  provider: Provider;
  boundary?: Boundary;
}

/** What the client and the AWS SDK use when a variable is not set. */
function effectiveValue(env: Env, name: string): string {
  const fallback = { AWS_PROFILE: 'default', AWS_REGION: env.AWS_DEFAULT_REGION }[name];
  return plainValue(name, env[name] || fallback || '');
}

/** Throws when two boundaries match, because either choice could put one client's data under another's name. */
export function locate(env: Env, config: Config, dialect?: Dialect): Place {
  const { provider } = detectProvider(env, dialect);
  const matches = config.boundaries.filter(
    (boundary) =>
      boundary.provider === provider &&
      boundary.fingerprint &&
      identityOf(boundary).every(([name, value]) => effectiveValue(env, name) === value),
  );
  const [first, second] = matches;
  if (first && second) {
    throw new CofferdamError(
      `This session matches two boundaries, "${first.name}" and "${second.name}".`,
      `Give each an "env" in ${second.source} that the other cannot match.`,
    );
  }
  return { provider, boundary: first ?? findBoundary(config, provider) };
}

/** The boundaries whose `paths` hold a folder. The machine's come first, and of nested paths the deepest. */
export function ownersOf(folders: readonly string[], config: Config): Boundary[] {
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
export function describePlace({ provider, boundary }: Place): string {
  return boundary?.fingerprint ? `in ${describeLabel(labelOf(boundary))}` : `on ${PROVIDERS[provider].title}`;
}
