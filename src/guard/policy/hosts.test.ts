import { expect, test } from 'vitest';
import type { Boundary } from './config.js';
import { objectionToHost } from './decide.js';
import type { Provider } from './provider.js';

const inBoundary = (provider: Provider, env: Boundary['env'], hosts: string[] = []) => ({
  provider,
  boundary: { name: 'acme', provider, env, hosts, paths: [], formerly: [] },
});
const reaches = (place, host: string, port = 443, settings = { env: {} }) =>
  objectionToHost({ host, port }, place, settings) === undefined;

test.each([
  ['bedrock', { AWS_REGION: 'eu-west-1' }, 'bedrock-runtime.eu-west-1.amazonaws.com'],
  ['bedrock', { AWS_REGION: 'eu-west-1', CLAUDE_CODE_USE_MANTLE: '1' }, 'bedrock-mantle.eu-west-1.api.aws'],
  ['vertex', { CLOUD_ML_REGION: 'europe-west1' }, 'europe-west1-aiplatform.googleapis.com'],
  ['vertex', { CLOUD_ML_REGION: 'global' }, 'aiplatform.googleapis.com'],
  ['vertex', { VERTEX_REGION_CLAUDE_HAIKU_4_5: 'asia-east1' }, 'asia-east1-aiplatform.googleapis.com'],
  ['vertex', { CLOUD_ML_REGION: 'eu' }, 'aiplatform.eu.rep.googleapis.com'],
  ['foundry', { ANTHROPIC_FOUNDRY_RESOURCE: 'Acme' }, 'acme.services.ai.azure.com'],
  ['anthropic', { ANTHROPIC_BASE_URL: 'https://llm.acme.example/v1' }, 'llm.acme.example'],
] as const)('%s with %o reaches %s, and not the Anthropic API', (provider, env, host) => {
  const place = inBoundary(provider, env);
  expect(reaches(place, host)).toBe(true);
  expect(reaches(place, host, 80)).toBe(false);
  expect(reaches(place, `${host}.other.example`)).toBe(false);
  expect(reaches(place, 'api.anthropic.com')).toBe(false);
});

test("an inherited region does not move a boundary, and its profile's login is reached", () => {
  const place = inBoundary('bedrock', { AWS_REGION: 'eu-west-1' });
  const settings = { env: { AWS_REGION: 'us-west-2' }, ssoRegion: 'eu-north-1' };
  expect(reaches(place, 'bedrock-runtime.us-west-2.amazonaws.com', 443, settings)).toBe(false);
  expect(reaches(place, 'portal.sso.eu-north-1.amazonaws.com', 443, settings)).toBe(true);
});

test('a base URL opens its own port in place of the usual host', () => {
  const place = inBoundary('bedrock', { AWS_REGION: 'eu-west-1', ANTHROPIC_BEDROCK_BASE_URL: 'http://[::1]:4000' });
  expect(reaches(place, '::1', 4000)).toBe(true);
  expect(reaches(place, '::1', 4001)).toBe(false);
  expect(reaches(place, 'bedrock-runtime.eu-west-1.amazonaws.com')).toBe(false);
});

test.each([
  ['github.com', 'GitHub.com.', 22, true],
  ['github.com', 'gist.github.com', 443, false],
  ['github.com:22', 'github.com', 443, false],
  ['*.acme.example', 'git.acme.example', 443, true],
  ['*.acme.example', 'notacme.example', 443, false],
  ['*', 'api.anthropic.com', 443, false],
])('listing %s: %s on port %i is allowed: %s', (entry, host, port, allowed) => {
  expect(reaches(inBoundary('bedrock', {}, [entry]), host, port)).toBe(allowed);
});

test("an open session's network is left alone", () => {
  expect(reaches({ provider: 'anthropic' }, 'anything.example', 1234)).toBe(true);
});
