import { expect, test } from 'vitest';
import { parseBoundariesFile } from './config-file.js';

const parse = (text: string) => parseBoundariesFile(text, 'boundaries.json', '/home/me');
const one = (boundary: string, name = 'acme') => `{\r\n  "boundaries": {\r\n    "${name}":\r\n      ${boundary}\r\n} }`;

test('reads comments, trailing commas and ~', async () => {
  const { boundaries } = await parse(one('{ "provider": "bedrock", /* theirs */ "paths": ["~/clients/acme/",], }'));
  expect(boundaries).toMatchObject([{ name: 'acme', provider: 'bedrock', paths: ['/home/me/clients/acme'] }]);
});

test.each(['~/clients/acme ', '~\\clients\\acme'])('the path %j is the folder that was meant', async (path) => {
  const { boundaries } = await parse(one(JSON.stringify({ provider: 'bedrock', paths: [path] })));
  expect(boundaries[0]?.paths).toEqual(['/home/me/clients/acme']);
});

test('the fingerprint follows the identity, not the name or other variables', async () => {
  const print = async (env: object, name?: string) =>
    (await parse(one(JSON.stringify({ provider: 'bedrock', env }), name))).boundaries[0]?.fingerprint;
  const plain = await print({ AWS_PROFILE: 'a' });
  expect(await print({ ANTHROPIC_MODEL: 'm', AWS_PROFILE: 'a' }, 'renamed')).toBe(plain);
  expect(await print({ AWS_PROFILE: 'b' })).not.toBe(plain);
});

test.each([
  ['', 'line 1: This is not valid JSON'],
  ['{\n"mode": "off"}', 'line 2: "mode" must be one of block, warn'],
  ['{\n\n"boundries": {}}', 'line 3: "boundries" is not a key'],
  ['{"mode": "block",\n"mode": "warn"}', 'line 2: "mode" stands twice'],
  [one('{ "provider": "bedrock" "env": {} }'), 'line 4: This is not valid JSON: comma expected'],
  [one('{}'), 'line 4: Boundary "acme" needs a "provider"'],
  [one('{ "provider": "aws" }'), '"provider" must be one of'],
  [one('{ "provider": "anthropic" }'), 'needs ANTHROPIC_BASE_URL'],
  [one('{ "provider": "bedrock", "env": { "AWS_PROFLE": "a" } }'), 'Did you mean AWS_PROFILE?'],
  [one('{ "provider": "bedrock", "env": { "aws_profile": "a" } }'), 'Did you mean AWS_PROFILE?'],
  [one('{ "provider": "bedrock", "env": { "AWS_PROFILE": 1 } }'), 'AWS_PROFILE must be a string'],
  [one('{ "provider": "bedrock", "env": { "CLAUDE_CODE_USE_VERTEX": "1" } }'), 'selects a provider other than'],
  [one('{ "provider": "bedrock", "paths": ["clients/acme"] }'), 'must be absolute'],
  [one('{ "provider": "bedrock", "paths": ["~/clients/*"] }'), 'without *'],
  [one('{ "provider": "bedrock" }', 'open'), 'reserved name'],
  [one('{ "provider": "bedrock" }', '../up'), 'must be 1 to 64 letters'],
])('refuses %j', async (text, cause) => {
  await expect(parse(text)).rejects.toThrow(cause);
});
