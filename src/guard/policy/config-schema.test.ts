import { Ajv } from 'ajv';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseBoundariesFile } from './config-file.js';
import { BOUNDARIES_SCHEMA } from './config-schema.js';
import { PROVIDERS, SWITCHES } from './provider.js';

const validate = new Ajv({ strictTypes: false }).compile(BOUNDARIES_SCHEMA);
const mostly = (good: unknown[], bad: unknown[]) =>
  fc.oneof({ weight: 12, arbitrary: fc.constantFrom(...good) }, { weight: 1, arbitrary: fc.constantFrom(...bad) });
const ABSENT = undefined;
const IDENTITIES = Object.values(PROVIDERS).flatMap(({ identity }) => identity.map((name) => ({ [name]: 'x' })));

const boundary = fc.record({
  provider: mostly([...Object.keys(PROVIDERS), 'bedrock', 'bedrock', 'vertex'], ['aws', ABSENT]),
  env: mostly(
    [ABSENT, {}, ...IDENTITIES],
    [[], { 'A-B': 'x' }, { A: 1 }, { A: ' ' }, ...SWITCHES.map((name) => ({ [name]: '1' }))],
  ),
  profiles: mostly([ABSENT], [['a'], [], [''], 'a']),
  apiKeyHashes: mostly([ABSENT], [['aB'.repeat(32)], [], ['sk-ant']]),
  paths: mostly([ABSENT, ['~', '~/a ', '/a', 'C:\\a', '~\\a']], [['a'], ['~a'], ['/a/*'], '/a']),
  takes: mostly([ABSENT, {}, { skills: [], hooks: ['!Stop'], mcpServers: ['a*'] }], [{ agents: [] }, { hooks: 'a' }]),
  formerly: mostly([ABSENT, ['old']], [[1]]),
  sealed: mostly([ABSENT, true, false], ['true']),
  writable: mostly([ABSENT, ['~/a']], [['a']]),
  hosts: mostly([ABSENT, ['a.test', '*.a.test:22', '[::1]:8080']], [['https://a.test'], ['*'], 'a.test']),
  other: mostly([ABSENT], [1]),
});
const name = mostly(['acme', 'Société.1', 'bedrock', 'a'.repeat(64)], ['open', 'gateway', '-a', 'a b', 'a'.repeat(65)]);
const file = fc.record({
  $schema: mostly([ABSENT], ['boundaries.schema.json']),
  boundaries: fc.tuple(name, boundary).map(([key, value]) => ({ [String(key)]: value })),
  mode: mostly([ABSENT, 'block', 'warn'], ['off']),
  unknownOrigin: mostly([ABSENT, 'allow', 'block'], ['ask']),
  openConversations: mostly([ABSENT, 'ask', 'block'], ['allow']),
  sealed: mostly([ABSENT, true], [1]),
});

test('the schema accepts just the files that the parser does', async () => {
  let accepted = 0;
  for (const text of fc.sample(file, { seed: 1, numRuns: 3000 }).map((value) => JSON.stringify(value))) {
    const parses = await parseBoundariesFile(text, 'boundaries.json', '/home/me').then(Boolean, () => false);
    expect(validate(JSON.parse(text)), text).toBe(parses);
    if (parses) accepted++;
  }
  expect(accepted).toBeGreaterThan(300);
});
