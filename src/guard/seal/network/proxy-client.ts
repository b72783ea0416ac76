// Speaks to an HTTP proxy: the company's from the launcher, and the launcher's from inside.
import { request as httpRequest, type RequestOptions } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { isIP, type Socket } from 'node:net';
import { unescape as decoded } from 'node:querystring';
import { authorityOf, type Endpoint } from '../../policy/hosts.js';

/** A request to a proxy, with the password that its URL holds. */
export function askProxy(proxy: URL, { headers, ...options }: RequestOptions): ReturnType<typeof httpRequest> {
  const login = `${decoded(proxy.username)}:${decoded(proxy.password)}`;
  const authorization = proxy.username
    ? { 'proxy-authorization': `Basic ${Buffer.from(login).toString('base64')}` }
    : {};
  const host = proxy.hostname.replace(/^\[|\]$/g, '');
  // Without `servername`, the proxy's certificate would be checked against the Host header.
  const place = { host, port: proxy.port, servername: isIP(host) ? '' : host, agent: false };
  const send = proxy.protocol === 'https:' ? httpsRequest : httpRequest;
  return send({ ...place, ...options, headers: { ...headers, ...authorization } });
}

/** Rejects with the proxy's own reason when it refuses. */
export function connectThrough(proxy: URL, endpoint: Endpoint): Promise<Socket> {
  const path = authorityOf(endpoint);
  return new Promise((resolve, reject) => {
    askProxy(proxy, { method: 'CONNECT', path, headers: { host: path, connection: 'keep-alive' } })
      .on('connect', ({ statusCode, statusMessage }, socket, head) => {
        if (statusCode === 200) {
          if (head.length > 0) socket.unshift(head);
          return resolve(socket.setNoDelay());
        }
        socket.destroy();
        reject(new Error(`the proxy at ${proxy.host} answered ${statusCode} ${statusMessage}`));
      })
      .on('error', reject)
      .end();
  });
}
