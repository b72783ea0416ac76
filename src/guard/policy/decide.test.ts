import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type GuardConfig, mergeConfig } from './config.js';
import { parseBoundariesFile } from './config-file.js';
import { objectionToFile, objectionToFolder, objectionToSession } from './decide.js';
import { explainObjection } from './explain.js';
import { type Label, labelOf, providerLabel } from './label.js';
import { locateSession } from './place.js';

const file = (content: object) => parseBoundariesFile(JSON.stringify(content), 'boundaries.json', '/home/me');
const bedrock = (env: object, more = {}) => ({ provider: 'bedrock', env, ...more });
const configOf = async (boundaries: object) => mergeConfig(undefined, await file({ boundaries }));
const on = (AWS_PROFILE?: string, more = {}) => ({ CLAUDE_CODE_USE_BEDROCK: '1', AWS_PROFILE, ...more });
const kind = (labels: Label[], env: Record<string, string | undefined>, config: GuardConfig, cwd = '/work') =>
  objectionToSession({ labels, unknownOrigin: false }, locateSession(env, config), [cwd], config)?.kind;

const config = await configOf({
  acme: bedrock({ AWS_PROFILE: 'acme' }, { paths: ['~/acme'] }),
  globex: bedrock({ AWS_PROFILE: 'globex' }, { paths: ['~/acme/vendor/globex'] }),
});
const [acme, globex] = config.boundaries.map(labelOf);

test('a labelled conversation is allowed in its own boundary and nowhere else', () => {
  const places = [
    [acme, on('acme')],
    [globex, on('globex')],
    [providerLabel('bedrock'), on('other')],
    [providerLabel('vertex'), { CLAUDE_CODE_USE_VERTEX: '1' }],
    [undefined, {}],
    [undefined, { CLAUDE_CODE_USE_ANTHROPIC_AWS: '1' }],
  ] as const;
  const held = fc.subarray([acme, globex, providerLabel('vertex')]);
  fc.assert(
    fc.property(held, fc.constantFrom(...places), (labels, [here, env]) => {
      expect(kind(labels, env, config) === undefined).toBe(labels.every((label) => label.name === here?.name));
    }),
    { seed: 7, numRuns: 300 },
  );
});

test('a provider-only label waits for adoption, and then follows the named one', () => {
  const older = providerLabel('bedrock');
  expect(kind([older], on('acme'), config)).toBe('unadopted');
  expect(kind([older, acme], on('acme'), config)).toBeUndefined();
  expect(kind([older, acme], on('other'), config)).toBe('crossing');
});

test.each([
  ['a rename', { renamed: bedrock({ AWS_PROFILE: 'acme' }) }, 'acme', undefined],
  ['a new profile', { acme: bedrock({ AWS_PROFILE: 'new' }) }, 'new', undefined],
  ['both, with "formerly"', { b: bedrock({ AWS_PROFILE: 'new' }, { formerly: ['acme'] }) }, 'new', undefined],
  [
    'two names swapped',
    { globex: bedrock({ AWS_PROFILE: 'acme' }), acme: bedrock({ AWS_PROFILE: 'globex' }) },
    'globex',
    'crossing',
  ],
  ['its removal', {}, 'acme', 'crossing'],
])("acme's label after %s", async (_, boundaries, profile, expected) => {
  expect(kind([acme], on(profile), await configOf(boundaries))).toBe(expected);
});

test('the deepest path owns a folder, and a name that only begins alike is outside', () => {
  expect(kind([], {}, config, '/home/me/acme/src')).toBe('folder');
  expect(kind([], {}, config, '/home/me/acme-corp')).toBeUndefined();
  expect(kind([], on('acme'), config, '/home/me/acme/vendor/globex')).toBe('folder');
  expect(kind([], on('globex'), config, '/home/me/acme/vendor/globex')).toBeUndefined();
});

test('two matches are an error', async () => {
  const both = await configOf({ a: bedrock({ AWS_PROFILE: 'a' }), eu: bedrock({ AWS_REGION: 'eu-west-1' }) });
  expect(() => locateSession(on('a', { AWS_DEFAULT_REGION: 'eu-west-1' }), both)).toThrow(
    'two boundaries, "a" and "eu"',
  );
});

test("the user's file cannot loosen the machine's", async () => {
  const merged = mergeConfig(
    await file({ mode: 'block', boundaries: { acme: bedrock({ AWS_PROFILE: 'acme' }, { paths: ['/srv/acme'] }) } }),
    await file({
      mode: 'warn',
      boundaries: {
        acme: bedrock({ AWS_PROFILE: 'mine' }),
        own: bedrock({ AWS_PROFILE: 'own' }, { paths: ['/srv/acme/x'] }),
      },
    }),
  );
  expect(merged.mode).toBe('block');
  for (const profile of ['mine', 'own']) expect(kind([], on(profile), merged, '/srv/acme/x')).toBe('folder');
});

test("beside a machine's file, the user's adds paths and cannot turn blocks into warnings", async () => {
  const merged = mergeConfig(
    await file({ boundaries: { acme: bedrock({ AWS_PROFILE: 'acme' }) } }),
    await file({ mode: 'warn', boundaries: { client: bedrock({ AWS_PROFILE: 'acme' }, { paths: ['~/acme'] }) } }),
  );
  expect(merged.mode).toBe('block');
  expect(kind([], {}, merged, '/home/me/acme')).toBe('folder');
  expect(kind([], on('acme'), merged, '/home/me/acme')).toBeUndefined();
});

test.each([
  ['/home/me/acme/plan.md', undefined, 'acme'],
  ['/home/me/acme/plan.md', 'globex', 'acme'],
  ['/home/me/acme/plan.md', 'acme', undefined],
  ['/home/me/other/../acme/plan.md', undefined, 'acme'],
  ['/home/me/acme/vendor/globex/a.md', 'acme', 'globex'],
  ['/home/me/acme-corp/plan.md', undefined, undefined],
  ['/home/me', undefined, undefined],
])('the file %s, from %s, is kept for %s', (path, profile, owner) => {
  const objection = objectionToFile([path], locateSession(profile ? on(profile) : {}, config), config);
  expect(objection?.owner.name).toBe(owner);
});

test("a link in a boundary's own folder does not open another's", () => {
  const place = locateSession(on('acme'), config);
  const spellings = ['/home/me/acme/l', '/home/me/acme/vendor/globex/deep/below'];
  expect(objectionToFolder(spellings, place, config)).toMatchObject({ owner: { name: 'globex' } });
  const { why, next } = explainObjection(objectionToFile(spellings, place, config), place, 'id', config);
  expect(why).toContain('/home/me/acme/vendor/globex/deep/below belongs to "globex"');
  expect(next).toContain('cofferdam run globex');
});

test("a folder's owner is named before an unknown origin", () => {
  const strict: GuardConfig = { ...config, unknownOrigin: 'block' };
  const inFolder = (cwd: string) =>
    objectionToSession({ labels: [], unknownOrigin: true }, { provider: 'anthropic' }, [cwd], strict)?.kind;
  expect([inFolder('/home/me/acme'), inFolder('/work')]).toEqual(['folder', 'unknown-origin']);
});
