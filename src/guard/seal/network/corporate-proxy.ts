// The proxy that this machine's connections must go through, by the variables that Claude Code obeys.
import { CofferdamError } from '../../../base/errors.js';
import { type Endpoint, isLoopback } from '../../policy/hosts.js';
import type { Env } from '../../policy/provider.js';

/** Undefined connects directly. */
export type ProxyChoice = (endpoint: Endpoint, isPlainHttp: boolean) => URL | undefined;

function proxyIn(env: Env, names: readonly string[]): URL | undefined {
  const name = names.find((each) => env[each]);
  if (!name) return undefined;
  const value = env[name]?.trim() ?? '';
  const text = value.includes('://') ? value : `http://${value}`;
  if (/^https?:/i.test(text) && URL.canParse(text)) return new URL(text);
  // The value may hold a password, so it is not quoted.
  throw new CofferdamError(`${name} is not the URL of an HTTP or HTTPS proxy.`, 'A seal can use no other kind.');
}

function isExempt(noProxy: string, { host, port }: Endpoint): boolean {
  return noProxy.split(/[\s,]+/).some((entry) => {
    const [, name, onlyPort] = /^\*?\.?(.+?)(?::(\d+))?$/.exec(entry.toLowerCase()) ?? [];
    if (onlyPort && Number(onlyPort) !== port) return false;
    return entry === '*' || host === name || host.endsWith(`.${name}`);
  });
}

export function corporateProxy(env: Env): ProxyChoice {
  const [secure, plain] = [
    ['https_proxy', 'HTTPS_PROXY'],
    ['http_proxy', 'HTTP_PROXY'],
  ] as const;
  const [forTunnels, forPlain] = [proxyIn(env, [...secure, ...plain]), proxyIn(env, [...plain, ...secure])];
  const noProxy = env.no_proxy || env.NO_PROXY || '';
  return (endpoint, isPlainHttp) => {
    if (isLoopback(endpoint.host) || isExempt(noProxy, endpoint)) return undefined;
    return isPlainHttp ? forPlain : forTunnels;
  };
}
