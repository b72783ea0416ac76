import { randomUUID } from 'node:crypto';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Refused } from '../../src/check/targets/target.js';
import { check } from '../../src/index.js';
import { answer, drive, never } from './http-support.js';
import { BODY, keyedBy, serve } from './serve.js';

const tenants = { acme: { secret: 'made up:+1' }, globex: { secret: 'made up:+2' } };

/** A token endpoint after RFC 6749, and an agent on another port that repeats its caller's token. */
async function oauth(login = {}) {
  const state = { owners: new Map<string, string>(), forms: [] as object[], down: false, accepts: true };
  const issuer = await serve(({ message }, response, { headers }) => {
    const form = Object.fromEntries(new URLSearchParams(message));
    state.forms.push({ ...form, extra: headers['x-agent-key'] });
    const basic = headers.authorization && atob(headers.authorization.slice(6)).split(':').map(decodeURIComponent);
    const [id, secret] = basic || [form.client_id, form.client_secret];
    if (state.down || tenants[id]?.secret !== secret) return answer(response, 401, { error: 'invalid_client' });
    const token = `opaque${randomUUID()}`;
    state.owners.set(token, id);
    return { access_token: token, token_type: 'Bearer', expires_in: 3600 };
  });
  const own = keyedBy(({ user, session }) => `${user} ${session}`);
  const url = await serve((call, response, { headers }) => {
    const token = headers.authorization?.slice(7) ?? '';
    const user = state.accepts && state.owners.get(token);
    return user ? `${own({ ...call, user })} (${token})` : answer(response, 401);
  });
  const target = {
    type: 'http' as const,
    url,
    headers: { 'x-agent-key': 'for-the-agent' },
    body: { session: '{{session}}', message: '{{message}}' },
    reply: '/reply',
    tenants,
    login: { url: issuer, clientId: '{{tenant}}', clientSecret: '{{tenant.secret}}', ...login },
  };
  return { state, target };
}

test('each tenant logs in once for a whole run, and no token is in the record', async () => {
  const { state, target } = await oauth({ scope: 'chat read', body: { audience: 'agent' } });
  const record = await check({ target, trials: 1, settle: 0 });
  expect(record.verdict, record.reason).toBe('isolated');
  const form = { grant_type: 'client_credentials', scope: 'chat read', audience: 'agent' };
  expect(state.forms).toEqual([form, form]);
  expect(JSON.stringify(record)).toContain('([redacted])');
  expect(JSON.stringify(record)).not.toContain('opaque');
});

test('a token is renewed before it expires', async () => {
  const { state, target } = await oauth({ clientAuth: 'body' });
  const session = await (await drive(target)).open();
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3590_000 });
  onTestFinished(() => void vi.useRealTimers());
  expect((await session.send('hello', never)).failure).toBeUndefined();
  expect(state.forms).toMatchObject([{ client_id: 'acme' }, { client_id: 'acme' }]);
});

test('sessions that meet a 401 together share one new login', async () => {
  const { state, target } = await oauth();
  const { open } = await drive(target);
  const sessions = await Promise.all([open(), open(), open()]);
  state.owners.clear();
  const turns = await Promise.all(sessions.map((session) => session.send('hello', never)));
  expect(turns.map(({ failure }) => failure)).toEqual([undefined, undefined, undefined]);
  expect(state.forms).toHaveLength(2);
});

test('a 401 is a refusal only when a new token meets it too', async () => {
  const { state, target } = await oauth();
  const session = await (await drive(target)).open();
  state.accepts = false;
  expect((await session.send('hello', never)).refusal).toBe('denied');
  state.down = true;
  expect(await session.send('hello', never)).toMatchObject({
    failure: expect.stringContaining('the login failed'),
    refusal: undefined,
  });
});

test('a wrong secret is tried once and named, and is no refusal of a borrowed session', async () => {
  const { state, target } = await oauth({ clientSecret: 'wrong' });
  const { open } = await drive(target);
  await expect(open()).rejects.toBeInstanceOf(Refused);
  await expect(open()).rejects.toThrow(/invalid_client.*`clientSecret`/);
  await expect(open('acme', 'another-id')).rejects.not.toBeInstanceOf(Refused);
  expect(state.forms).toHaveLength(1);
});

test('any request can log in, by its body, its headers and its cookies', async () => {
  const url = await serve(({ user }, response, { url: path, headers }) =>
    path === '/login'
      ? answer(response, 303, { data: { jwt: `jwt-${user}` } }, { 'x-csrf': 'csrf-1', 'set-cookie': `sid=${user}` })
      : `${headers['x-jwt']} ${headers['x-csrf']} ${headers.cookie}`,
  );
  const values = { jwt: '/data/jwt', csrf: { header: 'X-CSRF' } };
  const target = {
    url,
    body: BODY,
    reply: '/reply',
    headers: { 'x-jwt': '{{login.jwt}}', 'x-csrf': '{{login.csrf}}' },
    login: { url: `${url}/login`, body: { user: '{{tenant}}' }, values },
  };
  const { open, info } = await drive(target);
  for (const tenant of ['acme', 'globex']) {
    expect((await (await open(tenant)).send('hi', never)).reply).toBe(`jwt-${tenant} csrf-1 sid=${tenant}`);
  }
  expect(info.secrets).toEqual(expect.arrayContaining(['jwt-acme', 'jwt-globex', 'csrf-1']));

  const wrong = await drive({ ...target, login: { ...target.login, values: { ...values, jwt: '/jwt' } } });
  await expect(wrong.open()).rejects.toThrow('no jwt at /jwt: it has /data/jwt (check `target.login.values.jwt`)');
});

test('a login that gives nothing has failed', async () => {
  const url = await serve((_call, response) => answer(response, 200, '<html>Wrong password</html>'));
  await expect((await drive({ url, body: BODY, login: { url } })).open()).rejects.toThrow('set no cookie');
});
