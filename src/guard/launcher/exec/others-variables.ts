// A shell may hold another client's variables: it was opened inside that boundary, or they were exported for it. `run`
// knows which of them Claude Code reads. Any other program may read any.
import { plainValue } from '../../policy/config.js';
import type { Env } from '../../policy/provider.js';
import type { Destination } from '../run/destination.js';

/** These say nothing of a client, and a program would behave differently, or not start, without them. */
const COMMON_NAME = /^(PATH|HOME)$|_(REGION|LOCATION)$/i;
const SWITCH_VALUE = /^(0|1|true|false)$/i;

/** The variables of `env` that have the value which another boundary gives them, and this one does not. */
export function othersVariables({ config, name: own, forcedEnv }: Destination, env: Env): string[] {
  const given = config.boundaries
    .filter(({ name }) => name !== own)
    .flatMap((other) => [
      ...Object.entries(other.env),
      ...(other.profiles ?? []).map((profile): [string, string] => ['AWS_PROFILE', profile]),
    ]);
  const inherited = given
    .filter(([name, value]) => !(name in forcedEnv) && !COMMON_NAME.test(name) && !SWITCH_VALUE.test(value))
    .filter(([name, value]) => env[name] && plainValue(name, env[name]) === plainValue(name, value));
  return [...new Set(inherited.map(([name]) => name))];
}
