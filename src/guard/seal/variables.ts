// The variables of a sealed program. None of them enforces anything: they lead it to what the seal allows.

import { join } from 'node:path';
import type { JsonObject } from '../../base/json.js';
import { isWithin } from '../../base/paths.js';
import type { Env } from '../policy/provider.js';
import type { SealPlan } from './plan.js';

/** The namespace is new, so any port is free. This one lies above those that Linux picks by itself. */
export const PROXY = { host: '127.0.0.1', port: 61080 };
export const PROXY_URL = `http://${PROXY.host}:${PROXY.port}`;

/** These exist only inside. */
export const FETCH_PRELOAD = '/run/cofferdam/fetch.cjs';
export const REFUSALS = '/run/cofferdam/refusals';

const inBothCases = (name: string, value: string): Record<string, string> => ({
  [name]: value,
  [name.toLowerCase()]: value,
});

/** These must also beat the `env` of a settings file. */
function pinnedVariables({ place }: SealPlan): Record<string, string> {
  // A background session runs in a daemon, which may have been started outside.
  const always = { CLAUDE_CODE_DISABLE_AGENT_VIEW: '1' };
  if (!place.boundary) return always;
  return {
    ...always,
    ...inBothCases('HTTPS_PROXY', PROXY_URL),
    ...inBothCases('HTTP_PROXY', PROXY_URL),
    ...inBothCases('NO_PROXY', 'localhost,127.0.0.1,::1'),
    // These would be refused at each start, and bury the refusals that matter.
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: '1',
  };
}

/** A cache that other sessions read is a way out, so each boundary has its own, unless `writable` lists the user's. */
function cacheVariables({ state, folder, writable }: SealPlan, env: Env): Env {
  const caches = [
    ['XDG_CACHE_HOME', env.XDG_CACHE_HOME || join(state.home, '.cache'), 'xdg'],
    ['npm_config_cache', env.npm_config_cache || join(state.home, '.npm'), 'npm'],
  ] as const;
  const closed = caches.filter(([, usual]) => !writable.some((path) => isWithin(usual, path)));
  return Object.fromEntries(closed.map(([name, , own]) => [name, join(folder, 'caches', own)]));
}

export function sealedEnvironment(plan: SealPlan, env: Env): Env {
  const always = { ...env, ...pinnedVariables(plan), TMUX: undefined, TMUX_PANE: undefined };
  if (!plan.place.boundary) return always;
  return {
    ...always,
    ...cacheVariables(plan, env),
    ALL_PROXY: undefined,
    all_proxy: undefined,
    // These beat a corporate proxy in .npmrc, which cannot be reached from inside.
    npm_config_proxy: PROXY_URL,
    npm_config_https_proxy: PROXY_URL,
    NODE_USE_ENV_PROXY: '1',
    NODE_OPTIONS: `${env.NODE_OPTIONS ?? ''} --require ${FETCH_PRELOAD}`.trim(),
  };
}

/** What Claude Code needs in its `--settings`. Most programs print no proxy's answer, so a hook passes refusals on. */
export function sealSettings(plan: SealPlan): JsonObject {
  const env = pinnedVariables(plan);
  if (!plan.place.boundary) return { env };
  // With status 2, the client shows what a hook printed to both the user and the model.
  const command = `[ -s ${REFUSALS} ] || exit 0; sort -u ${REFUSALS} | head -n 10 >&2; : > ${REFUSALS}; exit 2`;
  const afterTools = [{ matcher: 'Bash|WebFetch|mcp__.*', hooks: [{ type: 'command', command }] }];
  return { env, hooks: { PostToolUse: afterTools, PostToolUseFailure: afterTools } };
}
