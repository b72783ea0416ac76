// The JSON Schema of boundaries.json, for editors. config-file.ts decides, and a test holds the two together.
import type { TAKEN_KINDS } from './config.js';
import type { BOUNDARY_KEYS, FILE_KEYS } from './config-file.js';
import { isProvider, PROVIDERS, type Provider, SWITCHES } from './provider.js';

/** A key that the parser takes and the schema lacks does not compile. */
type Properties<Keys extends readonly string[]> = Record<Keys[number], object>;

const NAMES = Object.keys(PROVIDERS).filter(isProvider);
const TEXT = { type: 'string', pattern: '\\S' };
const PATH = {
  type: 'string',
  pattern: '^\\s*(~\\s*|(~[\\\\/]|/|\\\\\\\\|[A-Za-z]:[\\\\/])[^*]*)$',
};
const listOf = (description: string, items: object = TEXT): object => ({ description, type: 'array', items });
const objectOf = (properties: object): object => ({ type: 'object', properties, additionalProperties: false });
const lacks = (keys: readonly string[]): object => Object.fromEntries(keys.map((key) => [key, false]));

const TAKES: Properties<typeof TAKEN_KINDS> = {
  mcpServers: listOf('By name.'),
  hooks: listOf('By event, or by command or URL.'),
  skills: listOf('By name.'),
};

const BOUNDARY: Properties<typeof BOUNDARY_KEYS> = {
  provider: { description: 'Where its requests go.', enum: NAMES },
  env: {
    description: 'What `cofferdam run` sets. A session is in the boundary when it has the identifying variables.',
    type: 'object',
    propertyNames: { pattern: '^[A-Za-z_]\\w*$' },
    additionalProperties: TEXT,
  },
  profiles: listOf('More AWS profiles of the same client.'),
  apiKeyHashes: listOf('The SHA-256 of each of its Anthropic API keys.', {
    type: 'string',
    pattern: '^\\s*[0-9a-fA-F]{64}\\s*$',
  }),
  paths: listOf('Folders that only this boundary may use: absolute, or from ~/.', PATH),
  sealed: { description: 'Its sessions run only inside a seal. Unset, it follows the top level.', type: 'boolean' },
  writable: listOf('What its sealed sessions may write to, beside their own folders.', PATH),
  hosts: listOf('What its sealed sessions may reach beside the provider: host, host:port or *.domain.', {
    type: 'string',
    pattern: '^\\s*(\\*\\.)?([\\w.-]+|\\[[\\da-fA-F:.]+\\])(:\\d{1,5})?\\s*$',
  }),
  takes: {
    description: 'Which of your own tools it gets. No list is all. * is any text, and a leading ! leaves out.',
    ...objectOf(TAKES),
  },
  formerly: listOf('Earlier names, for a boundary whose name and identity changed at once.'),
};

function rulesOf(provider: Provider): object {
  const { enclosed, identity, switch: own } = PROVIDERS[provider];
  const rivals = SWITCHES.filter((name) => name !== own && !(provider === 'bedrock' && name.endsWith('_MANTLE')));
  const onlyOthers = Object.entries({ profiles: 'bedrock', apiKeyHashes: 'anthropic' })
    .filter(([, only]) => only !== provider)
    .map(([key]) => key);
  const identified = [
    { required: ['env'], properties: { env: { anyOf: identity.map((name) => ({ required: [name] })) } } },
    { required: ['apiKeyHashes'], properties: { apiKeyHashes: { minItems: 1 } } },
  ];
  return {
    properties: { provider: { const: provider }, env: { properties: lacks(rivals) }, ...lacks(onlyOthers) },
    ...(!enclosed && { anyOf: identified }),
  };
}

/** A cloud provider's name is for its own boundary, which names no account. */
function ownBoundaryOf(provider: Provider): object | false {
  const { enclosed, identity } = PROVIDERS[provider];
  const properties = { provider: { const: provider }, env: { properties: lacks(identity) }, profiles: { maxItems: 0 } };
  return enclosed && { allOf: [{ $ref: '#/definitions/boundary' }, { properties }] };
}

const FILE: Properties<typeof FILE_KEYS> = {
  $schema: {},
  boundaries: {
    description: 'By name: 1 to 64 letters, digits, dots, - or _.',
    type: 'object',
    // Editors differ on \p{L}, so every letter beyond ASCII is left to the parser.
    propertyNames: { maxLength: 64, pattern: '^[A-Za-z0-9\\u0080-\\uffff][\\w.\\u0080-\\uffff-]*$' },
    properties: { open: false, ...Object.fromEntries(NAMES.map((name) => [name, ownBoundaryOf(name)])) },
    additionalProperties: { $ref: '#/definitions/boundary' },
  },
  mode: { description: 'warn lets crossings through, and tells and logs them.', enum: ['block', 'warn'] },
  unknownOrigin: { description: 'For conversations whose replies tell no provider.', enum: ['allow', 'block'] },
  openConversations: { description: 'block lets one into a boundary only by `adopt`.', enum: ['ask', 'block'] },
  sealed: { description: 'Seals every `cofferdam run` and `exec`, open ones too.', type: 'boolean' },
};

export const BOUNDARIES_SCHEMA = {
  $schema: 'http://json-schema.org/draft-07/schema#',
  title: 'boundaries.json',
  ...objectOf(FILE),
  definitions: { boundary: { ...objectOf(BOUNDARY), required: ['provider'], anyOf: NAMES.map(rulesOf) } },
};
