// Default deny. In a locked conversation every provider's base URL is one that cannot be sent, even through a proxy,
// so a request that no hook hears has nowhere to go. The real URL rides inside it, which lets a reloaded module or a
// client started from this one put it back.

import { type Env, PROVIDERS } from '../../policy/provider.js';
import type { ClientBridge } from './bridge.js';

const LOCKED = 'cofferdam-locked://blocked/';
const BASE_URLS = [...new Set(Object.values(PROVIDERS).flatMap(({ identity }) => identity))].filter((name) =>
  name.endsWith('_URL'),
);

function mapUrls(env: Env, change: (url: string | undefined) => string | undefined): Env {
  return { ...env, ...Object.fromEntries(BASE_URLS.map((name) => [name, change(env[name])])) };
}

export function withRealUrls(env: Env): Env {
  return mapUrls(env, (url) =>
    url?.startsWith(LOCKED) ? decodeURIComponent(url.slice(LOCKED.length)) || undefined : url,
  );
}

function withLockedUrls(env: Env): Env {
  return mapUrls(withRealUrls(env), (url) => LOCKED + encodeURIComponent(url ?? ''));
}

export function sameUrls(one: Env, other: Env): boolean {
  return BASE_URLS.every((name) => one[name] === other[name]);
}

export class RequestLock {
  isOn = false;
  /** How many calls of `during` are running. Nothing unlocks while the next conversation is unknown. */
  private holds = 0;

  async set(client: ClientBridge, on: boolean): Promise<void> {
    const env = await client.env();
    this.isOn = on || this.holds > 0;
    const wanted = this.isOn ? withLockedUrls(env) : withRealUrls(env);
    if (!sameUrls(env, wanted)) await client.setBaseUrls(wanted);
  }

  /** Runs a swap of conversations, or anything else that must send nothing. The next check lifts the lock. */
  async during<Result>(client: ClientBridge, work: () => Promise<Result>): Promise<Result> {
    this.holds++;
    try {
      await this.set(client, true);
      return await work();
    } finally {
      this.holds--;
    }
  }
}
