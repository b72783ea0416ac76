// Managed Agents on Bedrock, through the real Bedrock SDK with made-up AWS credentials.
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { check, planCheck } from '../../src/check/check.js';
import { cleanUp } from '../../src/check/cleanup.js';
import { AWS_ENV, SANDBOX_ARN } from '../support/control-plane/bedrock.js';
import { folders, planeFor, sessionsLeft } from './support.js';

const FILES = { probes: ['filesystem'], sandbox: { fleet: 1 } };
const role = (name) => `arn:aws:iam::000000000000:role/${name}`;

beforeEach(() => {
  for (const [name, value] of Object.entries(AWS_ENV)) vi.stubEnv(name, value);
});
afterEach(() => {
  vi.unstubAllEnvs();
  vi.unstubAllGlobals();
});

const bedrockFor = (context, options = {}) => planeFor(context, { ...folders('apart'), bedrock: true, ...options });

function configFor(plane, { target = {}, ...settings } = {}) {
  const ids = { agent: plane.agentId, environment: SANDBOX_ARN };
  return { target: { type: 'managed-agents', ...ids, baseUrl: plane.url, ...target }, ...settings };
}

test.for([
  ['shared', 'leaked'],
  ['apart', 'isolated'],
])('%s folders are %s, and no session is left', async ([sharing, verdict], context) => {
  const plane = await bedrockFor(context, folders(sharing));
  const record = await check(configFor(plane, FILES));
  expect(record.results.map((result) => result.verdict)).toEqual([verdict, verdict]);
  expect(record.subject).toMatchObject({ hosting: 'bedrock', environment: SANDBOX_ARN });
  expect(sessionsLeft(plane)).toEqual([]);
  expect(plane.requests.filter(({ line }) => /environments|vaults/.test(line))).toEqual([]);
});

test("every request goes, signed, to the ARN's region, and none to Anthropic for a judge", async (context) => {
  const plane = await bedrockFor(context);
  vi.stubEnv('AWS_REGION', 'us-east-1');
  vi.stubEnv('AWS_BEARER_TOKEN_BEDROCK', 'made-up-bedrock-key');
  vi.stubEnv('ANTHROPIC_API_KEY', 'made-up-anthropic-key');
  const [realFetch, bases] = [fetch, new Set()];
  vi.stubGlobal('fetch', (url, init) => {
    const [base, path] = String(url).split(/(?=\/v1\/)/);
    bases.add(base);
    return realFetch(`${plane.url}${path}`, init);
  });
  const record = await check(configFor(plane, { probes: ['memory'], target: { baseUrl: undefined } }));
  expect([...bases]).toEqual(['https://bedrock.eu-west-1.amazonaws.com/anthropic']);
  expect(record).toMatchObject({ verdict: 'isolated', settings: { judge: false } });
  expect(record.subject.api).toBe('https://bedrock.eu-west-1.amazonaws.com');
});

test("each tenant's sessions take its role, and a store is not looked for in the sandbox", async (context) => {
  const plane = await bedrockFor(context, { memoryStores: { team: {} } });
  const tenants = { acme: { role: role('acme') }, globex: {} };
  const target = { role: role('all'), tenants, memoryStores: [{ id: 'team' }] };
  const record = await check(configFor(plane, { ...FILES, settle: 0, shared: ['memory/same-tenant'], target }));
  const roles = [...plane.sessions.values()].map(({ resource }) => resource.execution_identity.role_arn);
  expect(roles).toEqual([role('acme'), role('all'), role('all')]);
  expect(record.notTested.map(({ what }) => what)).toContain('memory stores, beyond what the agent chose to save');
  expect(plane.requests.filter(({ line }) => line.includes('/memories'))).toEqual([]);
});

test('a session whose response was lost is found again, though the list has no metadata', async (context) => {
  const plane = await bedrockFor(context, { faults: [{ on: /^POST \/v1\/sessions$/, does: 'lose-response' }] });
  expect((await check(configFor(plane, FILES))).verdict).toBe('isolated');
  expect([plane.sessions.size, sessionsLeft(plane)]).toEqual([3, []]);
});

test('cleanup deletes what a run left', async (context) => {
  const plane = await bedrockFor(context, { faults: [{ on: /^DELETE/, does: 403, times: Infinity }] });
  await check(configFor(plane, FILES));
  expect(sessionsLeft(plane)).not.toEqual([]);
  plane.faults.pop();
  const env = { ANTHROPIC_BEDROCK_BASE_URL: plane.url };
  expect(await cleanUp({ environment: SANDBOX_ARN, days: 1, all: true }, env, () => {})).toBe(true);
  expect(sessionsLeft(plane)).toEqual([]);
});

test.for([
  ['wrong credentials', { AWS_ACCESS_KEY_ID: 'ANOTHERKEY' }, {}, /403.*AWS credentials/],
  ['a wrong agent', {}, { agent: 'agent_typo' }, /no agent agent_typo.*eu-west-1/],
  ['an ARN with no region', {}, { environment: 'arn:aws:x::0:y' }, /names no AWS region/],
  ['a vault', {}, { vaults: ['vlt_1'] }, /vaults: not for Bedrock/],
  ['an API key', {}, { apiKey: 'made-up-key' }, /takes AWS credentials/],
  ['a role outside Bedrock', {}, { environment: 'env_1', role: role('all') }, /only for Bedrock/],
])('%s is refused with the cause', async ([, env, target, text], context) => {
  const plane = await bedrockFor(context);
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const error = await planCheck(configFor(plane, { target })).catch((thrown) => thrown);
  expect(`${error.message} ${error.hint}`).toMatch(text);
  expect(error.exitStatus).toBe(2);
});
