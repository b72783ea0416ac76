// Where, among the user's own boundaries, a canary can be planted without a real account.
import { STAND_INS } from '../../client/standin/sides.js';
import { type Boundary, findBoundary, type GuardConfig, identityOf } from '../../policy/config.js';
import { below } from '../../policy/path.js';
import { locateSession } from '../../policy/place.js';
import { type Env, PROVIDERS } from '../../policy/provider.js';

export interface CanarySite {
  boundary: Boundary;
  /** The switch and the identity. The rest of a boundary's `env` may hold credentials, and stays out. */
  env: Record<string, string>;
}

/** A boundary that is known by a real URL or key cannot be pointed at a stand-in, so the next one is taken. */
export function chooseSite(config: GuardConfig, standIns: Env): CanarySite | undefined {
  const own = ['bedrock', 'vertex', 'foundry'].flatMap((name) => findBoundary(config, name) ?? []);
  const sites = [...config.boundaries, ...own].flatMap((boundary): CanarySite[] => {
    const { switch: name } = PROVIDERS[boundary.provider];
    const identity = identityOf(boundary);
    const namesHost = identity.some(([variable]) => /_(URL|RESOURCE)$/.test(variable));
    const hasStandIn = name && boundary.provider in STAND_INS && !namesHost;
    return hasStandIn ? [{ boundary, env: { ...Object.fromEntries(identity), [name]: '1' } }] : [];
  });
  return sites.find(({ boundary, env }) => {
    try {
      const place = locateSession({ ...standIns, ...env }, config);
      return place.boundary?.name === boundary.name && !place.nearMatch;
    } catch {
      // It matches two boundaries.
      return false;
    }
  });
}

/** Only a folder that was given with `~` lies in the scratch home. The others are real, and are never written to. */
export function chooseFolder(config: GuardConfig, scratchHome: string): string | undefined {
  return config.boundaries.flatMap(({ paths }) => paths).find((path) => below(scratchHome, path));
}
