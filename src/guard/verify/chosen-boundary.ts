// What `--boundary` names. This is all that `verify` reads of the user's own files.
import { CofferdamError } from '../../base/errors.js';
import { findBoundary, identityOf } from '../policy/config.js';
import { isProvider, PROVIDERS } from '../policy/provider.js';
import { openNodeState } from '../state/node-files.js';
import { loadGuardConfig } from '../state/state.js';
import { type BoundaryPlan, clientOn, providersOwn } from './played-boundary.js';

export async function chosenBoundary(name = 'bedrock'): Promise<BoundaryPlan> {
  // A provider that is no boundary by itself is played as a client's own endpoint there.
  if (isProvider(name)) return PROVIDERS[name].enclosed ? providersOwn(name) : clientOn(name);
  const config = await loadGuardConfig(openNodeState());
  const boundary = findBoundary(config, name);
  if (!boundary) {
    const names = new Set([...config.boundaries.map((each) => each.name), ...Object.keys(PROVIDERS)]);
    throw new CofferdamError(`There is no boundary "${name}".`, `Give --boundary one of: ${[...names].join(', ')}.`);
  }
  const variables = identityOf(boundary).map(([variable]) => variable);
  if (boundary.apiKeyHashes?.length) variables.push('ANTHROPIC_API_KEY');
  return { ...clientOn(boundary.provider, variables.length > 0 ? variables : undefined), name };
}
