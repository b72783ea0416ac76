import type { AddressInfo } from 'node:net';
import express, { type Express, type Request } from 'express';
import { onTestFinished } from 'vitest';

export const LOGIN = {
  headers: { authorization: 'Bearer {{tenant.token}}' },
  tenants: { alice: { token: 'token-of-alice' }, bob: { token: 'token-of-bob' } },
};

/** The same, as lines of a config file. */
export const LOGIN_LINES = `headers: { authorization: "Bearer {{tenant.token}}" }
  tenants:
    alice: { token: token-of-alice }
    bob: { token: token-of-bob }`;

export const userOf = (request: Request): string =>
  /^Bearer token-of-(alice|bob)$/.exec(request.headers.authorization ?? '')?.[1] ?? '';

/** An app that turns away whoever has no token, except from its well-known files. */
export function appWithLogin(): Express {
  return express().use((request, response, next) =>
    userOf(request) || request.path.startsWith('/.well-known/') ? next() : response.sendStatus(401),
  );
}

export async function listen(app: Express): Promise<string> {
  const server = app.listen(0, '127.0.0.1');
  await new Promise((resolve) => server.once('listening', resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
