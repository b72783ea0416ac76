// Default deny. In a locked conversation every provider's base URL is one that cannot be sent, even through a proxy,
// so a request that no hook hears has nowhere to go. The real URL rides inside it, which lets a reloaded module or a
// client started from this one put it back.
import { type Env, PROVIDERS } from '../../boundary/provider.js';

const LOCKED = 'cofferdam-locked://blocked/';
const BASE_URLS = [...new Set(Object.values(PROVIDERS).flatMap(({ identity }) => identity))].filter((name) =>
  name.endsWith('_URL'),
);

function mapUrls(env: Env, change: (url: string | undefined) => string | undefined): Env {
  return { ...env, ...Object.fromEntries(BASE_URLS.map((name) => [name, change(env[name])])) };
}

export function unlocked(env: Env): Env {
  return mapUrls(env, (url) =>
    url?.startsWith(LOCKED) ? decodeURIComponent(url.slice(LOCKED.length)) || undefined : url,
  );
}

export function locked(env: Env): Env {
  return mapUrls(unlocked(env), (url) => LOCKED + encodeURIComponent(url ?? ''));
}

export function sameUrls(one: Env, other: Env): boolean {
  return BASE_URLS.every((name) => one[name] === other[name]);
}
