import { expect, test } from 'vitest';
import { corporateProxy } from './corporate-proxy.js';

test.for([
  ['', 'api.acme.test', 'proxy.test:8080'],
  ['', 'localhost', undefined],
  ['*', 'api.acme.test', undefined],
  ['other.test, .ACME.test', 'api.acme.test', undefined],
  ['acme.test', 'notacme.test', 'proxy.test:8080'],
  ['acme.test:443', 'acme.test', undefined],
  ['acme.test:22', 'acme.test', 'proxy.test:8080'],
] as const)('with NO_PROXY=%s, %s goes through %s', ([NO_PROXY, host, proxy]) => {
  expect(corporateProxy({ HTTPS_PROXY: 'proxy.test:8080', NO_PROXY })({ host, port: 443 }, false)?.host).toBe(proxy);
});
