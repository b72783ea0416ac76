import { type AddressInfo, connect } from 'node:net';
import { Agent, buildConnector, fetch as undiciFetch } from 'undici';

/**
 * A `fetch` that reaches the control plane through the relay. The relay only copies bytes: TLS runs from here to the
 * control plane, and is checked against its real name. Other hosts, such as a redirect's, are dialled directly.
 */
export function relayFetch(baseUrl: URL, relay: AddressInfo): typeof fetch {
  const dial = buildConnector({});
  const dispatcher = new Agent({
    connect(options, done): void {
      const relayed = options.host === baseUrl.host && options.protocol === baseUrl.protocol;
      if (!relayed) dial(options, done);
      else dial(throughRelay(options, relay), done);
    },
  });
  // The two sets of types describe the same standard, from different releases.
  const send = undiciFetch as unknown as (input: unknown, init: object) => Promise<Response>;
  return (input, init) => send(input, { ...init, dispatcher });
}

/** For HTTPS the host name must stay, to check the certificate against, so only the socket beneath is swapped. */
function throughRelay(options: buildConnector.Options, { address, port }: AddressInfo): buildConnector.Options {
  if (options.protocol === 'https:') return { ...options, httpSocket: connect(port, address) };
  return { ...options, hostname: address, port: String(port) };
}
