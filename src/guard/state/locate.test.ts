import { createHash } from 'node:crypto';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratchForTest } from '../../../test/support/host.js';
import { objectionToConversation, objectionToSession } from '../policy/decide.js';
import { explainObjection } from '../policy/explain.js';
import { readAwsProfiles } from './aws-profiles.js';
import { addEndpoints } from './endpoints.js';
import { inheritHistory, readHistory } from './history.js';
import { findPlace } from './locate.js';
import { openNodeState } from './node-files.js';
import { effectiveEnv } from './settings-files.js';
import { loadGuardConfig } from './state.js';

const hashOf = (key: string) => createHash('sha256').update(key).digest('hex');
const bedrock = (env: object, more = {}) => ({ provider: 'bedrock', env, ...more });
const on = (AWS_PROFILE?: string, more = {}) => ({ CLAUDE_CODE_USE_BEDROCK: '1', AWS_PROFILE, ...more });
const BOUNDARIES = {
  acme: bedrock({ AWS_PROFILE: 'acme', AWS_REGION: 'eu-west-1' }, { profiles: ['acme-admin'] }),
  'acme-us': bedrock({ AWS_PROFILE: 'acme', AWS_REGION: 'us-west-2' }),
  tokyo: bedrock({ AWS_REGION: 'ap-northeast-1' }),
  initech: { provider: 'anthropic', apiKeyHashes: [hashOf('sk-old'), hashOf('sk-new')] },
};
const AWS_CONFIG = `[default]\r\nregion=sa-east-1\r\n[profile acme] ; theirs\r\nsso_session = work\r\nregion = eu-west-1 # Ireland\r\ns3 =\r\n  region = us-east-2\r\n[profile "acme-admin"]\r\nregion = eu-west-1\r\n[sso-session work]\r\nsso_region = eu-north-1\r\n`;

async function machine(boundaries: object = BOUNDARIES) {
  const { env, cwd } = scratchForTest();
  const state = openNodeState(env);
  const file = `${state.root}/boundaries.json`;
  const configure = (all: object) => state.files.write(file, JSON.stringify({ boundaries: all }));
  await configure(boundaries);
  await state.files.write(`${state.home}/.aws/config`, AWS_CONFIG);
  const place = async (session: object, dialect?: 'early') =>
    findPlace(state, session, await loadGuardConfig(state), dialect);
  /** The boundary's name, or why the session is refused. */
  const where = async (session: object, dialect?: 'early') => {
    const [found, config] = [await place(session, dialect), await loadGuardConfig(state)];
    const objection = objectionToSession({ labels: [], unknownOrigin: false }, found, [], config);
    return objection ? explainObjection(objection, found, 'id', config).why : (found.boundary?.name ?? 'open');
  };
  return { state, file, cwd, configure, place, where };
}

test.each([
  [on('acme'), 'acme'],
  [on('acme-admin'), 'acme'],
  [on('acme', { AWS_ACCESS_KEY_ID: 'mine', AWS_BEARER_TOKEN_BEDROCK: '' }), 'acme'],
  [on('acme', { AWS_DEFAULT_REGION: 'us-west-2' }), 'acme-us'],
  [on('mine', { AWS_REGION: 'eu-west-1' }), 'bedrock'],
  [on('mine', { AWS_REGION: 'ap-northeast-1' }), 'tokyo'],
  [{ ANTHROPIC_API_KEY: 'sk-new' }, 'initech'],
  [{ ANTHROPIC_API_KEY: 'sk-mine' }, 'open'],
])('a session with %j is in %s', async (session, name) => {
  expect(await (await machine()).where(session)).toBe(name);
});

test.each([
  [on('acme', { AWS_REGION: 'eu-west-3' }), 'AWS_REGION is eu-west-3, and it needs eu-west-1'],
  [on('acme', { AWS_REGION: 'ap-northeast-1' }), 'the AWS_PROFILE of "acme"'],
  [on('acme', { AWS_CONFIG_FILE: '~/none' }), 'AWS_REGION is not set, which gives us-east-1'],
  [on('acme', { AWS_BEARER_TOKEN_BEDROCK: 'mine' }), 'AWS_PROFILE is overruled by AWS_BEARER_TOKEN_BEDROCK'],
  [{ ANTHROPIC_API_KEY: 'sk-old', ANTHROPIC_AUTH_TOKEN: 'mine' }, 'overruled by ANTHROPIC_AUTH_TOKEN'],
])('a session with %j half matches, and is told so', async (session, why) => {
  expect(await (await machine()).where(session)).toContain(why);
});

test("keys overrule the default profile, and a boundary's own token overrules nothing", async () => {
  const token = { AWS_BEARER_TOKEN_BEDROCK: 'theirs' };
  const { where } = await machine({
    acme: bedrock({ AWS_PROFILE: 'default' }),
    globex: bedrock({ AWS_PROFILE: 'globex', ...token }),
  });
  expect([await where(on()), await where(on('globex', token))]).toEqual(['acme', 'globex']);
  expect(await where(on(undefined, { AWS_ACCESS_KEY_ID: 'mine' }))).toContain('overruled by AWS_ACCESS_KEY_ID');
});

test("an early client takes no profile's region, and a declined key is not in use", async () => {
  const { where, state } = await machine();
  expect(await where(on('acme'), 'early')).toContain('gives us-east-1');
  // The file of a long-time user is more than one read gives.
  const clientState = { projects: 'x'.repeat(5_000_000), customApiKeyResponses: { rejected: ['sk-new'] } };
  await state.files.write(`${state.home}/.claude.json`, JSON.stringify(clientState));
  expect(await where({ ANTHROPIC_API_KEY: 'sk-new' })).toContain('/config');
});

test('profiles come from both files, with no key', async () => {
  const { state } = await machine();
  await state.files.write(`${state.home}/.aws/credentials`, '[default]\nregion=ca-west-1\n[keys]\naws_access_key_id=A');
  expect(Object.fromEntries(await readAwsProfiles(state, {}))).toEqual({
    default: { region: 'ca-west-1' },
    acme: { region: 'eu-west-1', ssoRegion: 'eu-north-1' },
    'acme-admin': { region: 'eu-west-1' },
    keys: {},
  });
});

test("a host that manages the provider keeps a current client's settings from choosing one", () => {
  const shell = { CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST: '1' };
  const env = { ...on('acme'), CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST: '0', EDITOR: 'vi' };
  expect(effectiveEnv(shell, [{ settings: { env } }])).toEqual({ ...shell, EDITOR: 'vi' });
  expect(effectiveEnv(shell, [{ settings: { env } }], 'early')).toEqual(env);
});

test.each([
  ['its URL', { env: { ANTHROPIC_BASE_URL: 'https://vendor.test/' } }, ['vendor']],
  ['its key', { apiKeyHashes: [hashOf('sk-next'), hashOf('sk-v')] }, ['vendor']],
  ['its URL and another key', { env: { ANTHROPIC_BASE_URL: 'https://vendor.test' }, apiKeyHashes: [hashOf('x')] }, []],
])('an open conversation and its fork, once a boundary names %s', async (_, identity, names) => {
  const { state, place, configure } = await machine({});
  const { endpoints } = await place({ ANTHROPIC_BASE_URL: 'https://vendor.test', ANTHROPIC_API_KEY: 'sk-v' });
  await addEndpoints(state, { sessionId: 's' }, endpoints);
  await inheritHistory(state, { sessionId: 'fork' }, await readHistory(state, { sessionId: 's' }));
  await configure({ vendor: { provider: 'anthropic', ...identity } });
  expect((await readHistory(state, { sessionId: 'fork' })).labels.map(({ name }) => name)).toEqual(names);
});

const route = (provider: string, credential = 'key') => ({ type: 'api-request-route', provider, credential });
const reply = (requestedModel?: string) => ({ type: 'assistant', requestedModel, message: { id: 'msg_bdrk_01' } });
const RESULT = { type: 'user', message: { content: [{ tool_use_id: 'toolu_bdrk_01' }] } };

test.each([
  ['that a gateway passed on', [route('customEndpoint'), reply('claude-x'), RESULT], undefined],
  ['from Bedrock behind a base URL', [route('customEndpoint', 'cloud'), reply('claude-x')], 'crossing'],
  ['under a stale route', [route('customEndpoint'), reply('us.anthropic.claude-x')], 'crossing'],
  ['from an early client', [reply(), route('customEndpoint'), reply('claude-x')], 'crossing'],
])('Bedrock ids %s, at a gateway and on the Anthropic API', async (_, rows, atGateway) => {
  const { state, place, cwd } = await machine({});
  const [source, fork] = ['s', 'f'].map((sessionId) => ({ sessionId, transcript: `${cwd}/${sessionId}.jsonl` }));
  await state.files.write(source.transcript, rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
  await inheritHistory(state, fork, await readHistory(state, source));
  for (const conversation of [source, fork]) {
    const [history, config] = [await readHistory(state, conversation), await loadGuardConfig(state)];
    const kindAt = async (url: string) =>
      objectionToConversation(history, await place({ ANTHROPIC_BASE_URL: url }), config)?.kind;
    expect([await kindAt('https://gateway.test'), await kindAt('https://api.anthropic.com')]).toEqual([
      atGateway,
      'crossing',
    ]);
  }
});

const MUELLER = '{ "boundaries": { "m": { "provider": "bedrock", "paths": ["~/Müller"] } } }';

test.each([
  ['UTF-16', Buffer.from(`\ufeff${MUELLER}`, 'utf16le')],
  ['a Windows-1252 comment', Buffer.concat([Buffer.from('// für\n', 'latin1'), Buffer.from(MUELLER)])],
])('boundaries.json with %s is read', async (_, bytes) => {
  const { state, file } = await machine();
  writeFileSync(file, bytes);
  expect((await loadGuardConfig(state)).boundaries[0]?.paths).toEqual([`${state.home}/Müller`]);
});

test.each([
  ['Save the file as UTF-8', Buffer.from(MUELLER, 'latin1')],
  ['no byte order mark', Buffer.from(MUELLER, 'utf16le')],
  ['nested too deeply', Buffer.from('['.repeat(200_000))],
  ['never the key', Buffer.from('{"boundaries":{"k":{"provider":"anthropic","apiKeyHashes":["sk-ant-1"]}}}')],
])('boundaries.json is refused: %s', async (cause, bytes) => {
  const { state, file } = await machine();
  writeFileSync(file, bytes);
  await expect(loadGuardConfig(state)).rejects.toThrow(cause);
});

test.each(['state', 'state/boundaries.json'])('a dangling link at %s is refused', async (name) => {
  const { state, cwd } = await machine();
  if (name !== 'state') mkdirSync(`${cwd}/state`);
  symlinkSync(`${cwd}/away`, `${cwd}/${name}`);
  await expect(loadGuardConfig({ ...state, root: `${cwd}/state` })).rejects.toThrow('is a link to something');
});
