import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { filesUnder } from '../../src/guard/client/home.js';
import { carriesSecret } from '../../src/guard/launcher/boundary-folder/secrets.js';
import { BOUNDARIES, json, machine, put, text } from './machine.js';

const ARN = 'arn:aws:bedrock:eu-central-1:111122223333:application-inference-profile/a';
const ACMES = {
  model: ARN,
  modelOverrides: { 'claude-opus-4-6': ARN },
  awsAuthRefresh: 'aws sso login',
  env: { CLAUDE_CODE_USE_BEDROCK: '1', AWS_PROFILE: 'acme', ANTHROPIC_DEFAULT_HAIKU_MODEL: 'eu.anthropic.claude-h' },
};

test("one client's models and helpers reach its own boundary only", async () => {
  const { run, config, folderOf } = machine();
  put(join(config, 'settings.json'), { ...ACMES, advisorModel: 'opus' });
  const env = { ANTHROPIC_MODEL: ARN };
  const [acme, globex, vertex, open] = await Promise.all(
    ['acme', 'globex', 'vertex', 'open'].map((name) => run(name, [], { env })),
  );
  expect(json(folderOf('acme'), 'settings.json')).toMatchObject({ ...ACMES, env: { AWS_PROFILE: 'acme' } });
  expect([acme, globex, vertex, open].map(({ started }) => started.env.ANTHROPIC_MODEL)).toEqual([
    ARN,
    ...Array(3).fill(undefined),
  ]);
  for (const name of ['globex', 'vertex']) {
    expect(json(folderOf(name), 'settings.json')).toEqual({ advisorModel: 'opus', env: { AWS_PROFILE: 'acme' } });
  }
  expect(globex.stderr).toContain('model, modelOverrides.claude-opus-4-6, awsAuthRefresh');
  expect(open.settings).toMatchObject({
    model: '',
    modelOverrides: { 'claude-opus-4-6': 'claude-opus-4-6' },
    awsAuthRefresh: '',
    env: { ANTHROPIC_DEFAULT_HAIKU_MODEL: '' },
  });
  expect([acme, open].map(({ settings }) => settings.skipWebFetchPreflight)).toEqual([true, undefined]);
});

test("settings that name no client give a named boundary only what is public or names it, and a project's stay", async () => {
  const { run, scratch, config, folderOf } = machine();
  const shared = { model: 'us.anthropic.claude-o', skipWebFetchPreflight: false };
  const refresh = { awsAuthRefresh: 'aws sso login --profile acme' };
  put(join(config, 'settings.json'), { ...shared, ...refresh, apiKeyHelper: 'my-key', advisorModel: ARN });
  put(join(scratch.cwd, '.claude', 'settings.json'), { model: ARN });
  const [acme, , vertex] = await Promise.all(['acme', 'globex', 'vertex'].map((name) => run(name)));
  expect(json(folderOf('acme'), 'settings.json')).toEqual({ ...shared, ...refresh });
  expect(json(folderOf('globex'), 'settings.json')).toEqual(shared);
  expect([acme.settings.model, vertex.settings.model]).toEqual([undefined, '']);
  expect(acme.settings.skipWebFetchPreflight).toBeUndefined();
});

test("a boundary's own key and its gateway's token do not leave with `run open`", async () => {
  const { run, state } = machine();
  const keyed = { provider: 'anthropic', apiKeyHashes: [createHash('sha256').update('made-up').digest('hex')] };
  const gateway = { provider: 'anthropic', env: { ANTHROPIC_BASE_URL: 'http://127.0.0.1:1' } };
  put(join(state, 'boundaries.json'), { boundaries: { ...BOUNDARIES, keyed, initech: gateway } });
  const env = { ...gateway.env, ANTHROPIC_API_KEY: 'made-up', ANTHROPIC_AUTH_TOKEN: 'too' };
  const { started } = await run('open', [], { env });
  expect(Object.keys(env).filter((name) => name in started.env)).toEqual([]);
});

test("a secret in a hook's command or a URL's path works in a boundary, and is not in its folder", async () => {
  const { run, config, folderOf } = machine();
  const url = 'https://hooks.example/services/T01/SECRET0123456789';
  const [plain, posted] = [{ hooks: [{ type: 'command', command: 'make lint' }] }, { hooks: [{ type: 'http', url }] }];
  const hooks = { Stop: [{ hooks: [{ type: 'command', command: `echo '${url}' "$(cat)"` }] }, plain, posted] };
  const extraKnownMarketplaces = { team: { source: { source: 'git', url } } };
  put(join(config, 'settings.json'), { hooks, env: { WEBHOOK: url }, extraKnownMarketplaces });
  put(join(config, '.claude.json'), { mcpServers: { web: { url }, proxy: { args: ['mcp-remote', url] } } });
  const { started, settings } = await run('acme');
  expect(filesUnder(folderOf('acme')).filter((path) => text(path).includes('SECRET'))).toEqual([]);
  expect(started.args.join()).not.toContain('SECRET');
  const [hidden, ...rest] = json(folderOf('acme'), 'settings.json').hooks.Stop;
  const said = execFileSync('sh', ['-c', hidden.hooks[0].command], { env: started.env, input: 'in', encoding: 'utf8' });
  expect([said, rest, settings.hooks.Stop, started.env.WEBHOOK]).toEqual([`${url} in\n`, [plain], [posted], url]);
  expect(settings.extraKnownMarketplaces).toMatchObject(extraKnownMarketplaces);
});

test.each([
  ['curl -H "Authorization: Bearer abc" x', true],
  ['TOKEN="abc" notify', true],
  ['notify -q --api-key abc', true],
  ['curl -u me:abc x', true],
  ['echo sk-ant-madeupmadeup', true],
  ['https://api.example/bot123456:AAbbcc/send', true],
  ['notify --token "$TOKEN"', false],
  ['Bash(gh auth:*)', false],
  ['https://mcp.example/v1/documentation', false],
])('%s carries a secret: %s', (command, expected) => {
  expect(carriesSecret(command)).toBe(expected);
});
