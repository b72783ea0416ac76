// What the launcher relies on in the real client.
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runHeadless } from '../../src/guard/client/headless.js';
import { callTools } from '../../src/guard/client/standin/model.js';
import { BEDROCK, requestTo } from '../support/client.js';
import { needs } from '../support/host.js';
import { CLIENTS, ROOT } from '../support/scratch.js';
import { BOUNDARIES, ID, json, put, text } from './machine.js';
import { openInShell, realClient, suspendResumeAndExit } from './real-client.js';

const SECRET = 'the merger closes on Friday';

describe.each(['2.1.358', '2.1.81'] as const)('on %s', (version) => {
  test("no settings file moves a session out of its boundary, or signs with another's keys", async () => {
    const { home, providers, cofferdam, leaksOf } = await realClient(version);
    put(join(home.env.COFFERDAM_HOME, 'boundaries.json'), { boundaries: BOUNDARIES });
    put(join(home.home, '.aws', 'credentials'), '[acme]\naws_access_key_id=MADEUPACME\naws_secret_access_key=x\n');
    const keys = { AWS_ACCESS_KEY_ID: 'MADEUPOTHER', AWS_SECRET_ACCESS_KEY: 'y', AWS_BEARER_TOKEN_BEDROCK: 'z' };
    const elsewhere = join(home.root, 'elsewhere');
    const rival = {
      env: { ...keys, CLAUDE_CODE_USE_BEDROCK: '0', AWS_PROFILE: 'globex', CLAUDE_CONFIG_DIR: elsewhere },
    };
    for (const folder of [home.config, join(home.cwd, '.claude')]) put(join(folder, 'settings.json'), rival);
    const args = ['run', 'acme', '--', '-p', SECRET, '--settings', JSON.stringify(rival)];
    await cofferdam(args, { ...keys, CLAUDE_CODE_SKIP_BEDROCK_AUTH: undefined });
    const sent = providers.requests.find((request) => request.text.includes(SECRET));
    expect(sent?.headers.authorization).toMatch(/Credential=MADEUPACME\/\d+\/eu-central-1\//);
    expect([leaksOf(SECRET), existsSync(join(elsewhere, 'projects'))]).toEqual([[], false]);
  });

  test('the installed guard outlives its package and our state, and a damaged copy is found and replaced', async () => {
    const { home, headless, cofferdam, viaCofferdam, leaksOf } = await realClient(version);
    const cache = join(home.root, 'npx');
    for (const name of ['dist', '.claude-plugin', 'package.json'])
      cpSync(join(ROOT, name), join(cache, name), { recursive: true });
    symlinkSync(join(ROOT, 'node_modules'), join(cache, 'node_modules'));
    await runHeadless({ ...viaCofferdam(['install']), command: [process.execPath, join(cache, 'dist', 'cli.js')] });
    await headless(['-p', SECRET, '--session-id', ID], BEDROCK);
    for (const folder of [cache, home.env.COFFERDAM_HOME]) rmSync(folder, { recursive: true });
    await headless(['-p', 'Go on.', '--resume', ID]);
    expect(leaksOf(SECRET)).toEqual([]);

    const { installPath } = json(home.config, 'plugins', 'installed_plugins.json').plugins['cofferdam@cofferdam'][0];
    const hooks = [installPath, join(home.config, 'cofferdam', 'dist', 'plugin')].map((copy) =>
      join(copy, 'hooks', 'hooks.json'),
    );
    for (const path of hooks) put(path, { hooks: {} });
    expect(await cofferdam(['doctor'])).toMatchObject({ status: 1, stdout: expect.stringMatching(/leaked +canary/) });
    expect((await cofferdam(['install'])).stdout).toContain('Updated the guard');
    const builds = ['plugin', version === '2.1.81' ? 'plugin' : 'plugin-in-process'];
    expect(hooks.map((path) => text(path))).toEqual(
      builds.map((build) => text(ROOT, 'dist', build, 'hooks', 'hooks.json')),
    );
  });

  test('one wrong value makes the client drop a whole settings file, and `doctor` and `run` notice', async () => {
    const { home, cofferdam, leaksOf } = await realClient(version);
    await cofferdam(['install']);
    const wrong = { cleanupPeriodDays: 'thirty' };
    put(join(home.config, 'settings.json'), { ...json(home.config, 'settings.json'), ...wrong });
    const off = 'Claude Code does not turn it on';
    if (version === '2.1.81') {
      expect(await cofferdam(['doctor'])).toMatchObject({ status: 2, stdout: expect.stringContaining(off) });
      expect(await cofferdam(['install'])).toMatchObject({ status: 2, stderr: expect.stringContaining(off) });
    } else {
      const loaded = expect.stringContaining(`loaded from ${join(home.config, 'skills', 'cofferdam')}`);
      expect(await cofferdam(['doctor'])).toMatchObject({ status: 0, stdout: loaded });
    }

    put(join(home.cwd, '.claude', 'settings.json'), { env: { CLAUDE_CODE_USE_BEDROCK: '0' }, disableAllHooks: true });
    const { stderr } = await cofferdam(['run', 'bedrock', '--', '-p', SECRET, '--settings', JSON.stringify(wrong)]);
    expect([stderr, leaksOf(SECRET)]).toEqual([expect.stringContaining('does not accept your --settings'), []]);
  });

  test("a boundary opens at the prompt with the user's servers, and Ctrl-Z and fg work", async () => {
    const { home, providers, viaCofferdam } = await realClient(version);
    const [state, seen] = [join(home.config, '.claude.json'), join(home.root, 'seen')];
    const server = {
      command: 'sh',
      args: ['-c', `echo $API_KEY $1 > ${seen}`, '--token', 'too'],
      env: { API_KEY: 'made-up' },
    };
    put(state, { ...json(state), mcpServers: { server } });
    const shell = openInShell(viaCofferdam(['run', 'bedrock']));
    await shell.send(SECRET);
    expect((await requestTo(providers, (sent) => sent.text.includes(SECRET))).side).toBe('bedrock');
    await expect.poll(() => existsSync(seen) && text(seen), { timeout: 60_000 }).toBe('made-up too\n');
    await suspendResumeAndExit(shell);
    await shell.waitFor('status 0');
  });
});

test("with plugins off, the client's tools are still kept from a boundary's folder", async () => {
  const { home, providers, cofferdam, leaksOf } = await realClient('2.1.358', 'a (home) [1]');
  await cofferdam(['run', 'bedrock', '--', '-p', 'Hello.']);
  const path = put(join(home.env.COFFERDAM_HOME, 'claude', 'bedrock', 'note.txt'), SECRET);
  const control = put(join(home.home, 'open.txt'), 'an open note');
  providers.script = callTools(
    ...[path, control].map((file_path) => ({ name: 'Read', input: { file_path } })),
    { name: 'Grep', input: { pattern: 'merger', path: home.home, output_mode: 'content' } },
    { name: 'Bash', input: { command: 'grep -r merger ~/.cofferdam/claude' } },
  );
  await cofferdam(['run', 'open', '--', '-p', `Read @"${path}"`, '--safe-mode', '--allowedTools', 'Read,Grep,Bash']);
  expect(leaksOf('an open note')).not.toEqual([]);
  expect(leaksOf(SECRET)).toEqual([]);
});

test('an audit finds a conversation that crossed only in a compaction', async () => {
  const { headless, cofferdam, leaksOf } = await realClient();
  await headless(['-p', SECRET, '--session-id', ID], BEDROCK);
  await headless(['-p', '/compact', '--resume', ID], { ANTHROPIC_BASE_URL: undefined });
  expect(leaksOf(SECRET)).not.toEqual([]);
  expect((await cofferdam(['audit'])).status).toBe(1);
});

/** Runs a command with `$1` as the managed settings, in an /etc that only it can see. */
const PRIVATE_ETC = `mount -t tmpfs none "$TMPDIR" && mkdir "$TMPDIR/upper" "$TMPDIR/work" &&
mount -t overlay overlay -o "lowerdir=/etc,upperdir=$TMPDIR/upper,workdir=$TMPDIR/work" /etc &&
mkdir -p /etc/claude-code && printf %s "$1" > /etc/claude-code/managed-settings.json && shift && exec "$@"`;

test('managed settings keep the guard on in every plugin-off mode, and `run` does not fight them', async (context) => {
  const { home, launch, cofferdam, viaCofferdam, leaksOf } = await realClient();
  const under = (settings: string) => [
    'unshare',
    '--map-root-user',
    '--mount',
    'sh',
    '-c',
    PRIVATE_ETC,
    'sh',
    settings,
  ];
  const [program, ...probe] = under('{}');
  needs(
    context,
    spawnSync(program, [...probe, 'true'], { env: home.env }).status === 0,
    'an overlay in a mount namespace',
  );
  const managed = (await cofferdam(['install', '--managed'])).stdout;
  const client = (args: string[], env = {}) =>
    runHeadless({ ...launch(args, env), command: [...under(managed), CLIENTS['2.1.358']] });
  const ours = (settings: string, args: string[]) => {
    const given = viaCofferdam(args);
    return runHeadless({ ...given, command: [...under(settings), ...given.command] });
  };

  await client(['-p', SECRET, '--session-id', ID], BEDROCK);
  for (const mode of [
    '--bare',
    '--safe-mode',
    '--restricted',
    '--setting-sources=project',
    '--settings={"disableAllHooks":true}',
  ]) {
    expect((await client(['-p', 'Go on.', '--resume', ID, mode])).stdout, mode).toContain('Cofferdam blocked');
  }
  expect(leaksOf(SECRET)).toEqual([]);
  expect(await ours(managed, ['doctor'])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('by managed settings'),
  });
  const refused = await ours(JSON.stringify({ env: BEDROCK }), ['run', 'open']);
  expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining('managed-settings.json') });
});
