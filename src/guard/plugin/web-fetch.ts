// Before a WebFetch, the client asks Anthropic about the host, whatever the provider. Only a setting stops that, and a
// plugin cannot make it.

import { blockOrWarn, type Ruling } from './ruling.js';
import type { GuardedSession } from './session.js';

export const SKIP_HOST_CHECK = 'skipWebFetchPreflight';

/** `readSetting` gives the value of `SKIP_HOST_CHECK`. A user who set it to `false` has chosen the check. */
export async function ruleOnWebFetch(session: GuardedSession, readSetting: () => Promise<unknown>): Promise<Ruling> {
  const { place, env } = session;
  const talksToAnthropic = place.provider === 'anthropic' && !env.ANTHROPIC_BASE_URL;
  if (!place.boundary || talksToAnthropic || typeof (await readSetting()) === 'boolean') return {};
  const why = "WebFetch first sends the host's name to Anthropic, to check it against a list of unsafe sites.";
  const next = `To fetch without that check, set "${SKIP_HOST_CHECK}": true in settings.json, or start with \`cofferdam run ${place.boundary.name}\`.`;
  return blockOrWarn(session, 'host-check', `${why} ${next}`);
}
