import { once } from 'node:events';
import { existsSync, mkdirSync, realpathSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { filesUnder } from '../../src/guard/client/home.js';
import { CLI, PLUGIN, start } from '../support/scratch.js';
import { BOUNDARIES, json, machine, put, text } from './machine.js';

describe('the environment', () => {
  test("sets the boundary's variables, and clears rivals and ambient AWS keys, in the shell and above settings", async () => {
    const { run, folderOf } = machine();
    const env = { CLAUDE_CODE_USE_VERTEX: '1', AWS_PROFILE: 'globex', AWS_SESSION_TOKEN: 'made-up', KEPT: 'yes' };
    const { started, settings } = await run('acme', ['-p', 'a b'], { env });
    const wanted = { ...BOUNDARIES.acme.env, CLAUDE_CODE_USE_BEDROCK: '1', CLAUDE_CONFIG_DIR: folderOf('acme') };
    expect(started.env).toMatchObject({ ...wanted, KEPT: 'yes' });
    expect([started.env.CLAUDE_CODE_USE_VERTEX, started.env.AWS_SESSION_TOKEN]).toEqual([undefined, undefined]);
    expect(settings.env).toMatchObject({ ...wanted, CLAUDE_CODE_USE_GATEWAY: '', AWS_BEARER_TOKEN_BEDROCK: '' });
    expect(started.args).toEqual(['--plugin-dir', PLUGIN, '--settings', expect.any(String), '-p', 'a b']);
    expect((await run('bedrock', [], { env: { ...env, AWS_PROFILE: '' } })).started.env.AWS_SESSION_TOKEN).toBe(
      'made-up',
    );
  });

  test('`open` leaves Bedrock and its models, keeps a gateway, and finds the default folder from inside a boundary', async () => {
    const { run, config, state } = machine();
    const inside = (await run('acme')).started.env;
    const env = { ...inside, ANTHROPIC_MODEL: 'us.anthropic.claude-x', CLAUDE_CODE_USE_GATEWAY: '1' };
    const { started, settings } = await run('open', [], { env });
    expect(started.env).toMatchObject({ CLAUDE_CONFIG_DIR: config, CLAUDE_CODE_USE_GATEWAY: '1' });
    expect([started.env.CLAUDE_CODE_USE_BEDROCK, started.env.ANTHROPIC_MODEL]).toEqual([undefined, undefined]);
    expect(settings.permissions.deny).toContain(`Read(/${state}/claude/**)`);
  });

  test("the user's --settings is merged into ours, and stays off the command line", async () => {
    const { run, scratch } = machine();
    put(join(scratch.cwd, 'mine.json'), '\ufeff{ // mine\r\n "env": { "CLAUDE_CODE_USE_BEDROCK": "1", "A": "b" } }');
    const { started, settings } = await run('open', [
      '--settings',
      'mine.json',
      '--settings={"permissions":{"deny":["Bash"]}}',
    ]);
    expect(settings.env).toMatchObject({ CLAUDE_CODE_USE_BEDROCK: '', A: 'b' });
    expect(settings.permissions.deny).toEqual(expect.arrayContaining(['Bash', expect.stringMatching(/^Read/)]));
    expect(started.args).toHaveLength(4);
    expect(statSync(started.args[3]).mode & 0o777).toBe(0o600);
  });

  test.each([
    ['acmee', [], {}, 'Use one of acme, globex, bedrock, vertex, foundry, open'],
    ['bedrock', [], { AWS_PROFILE: 'globex' }, 'cofferdam run globex'],
    ['acme', ['--settings', 'none.json'], {}, '--settings names no file'],
    ['acme', ['--settings', '{\n"a":'], {}, 'line 2'],
  ])('run %s %j with %j is refused', async (name, args, env, message) => {
    expect(await machine().run(name, args, { env })).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining(message),
    });
  });

  test("a client's folder admits only its own boundary, which --auto picks", async () => {
    const { run, scratch } = machine();
    const cwd = join(scratch.home, 'clients', 'acme', 'src');
    mkdirSync(cwd, { recursive: true });
    const env = { CLAUDE_CODE_USE_BEDROCK: '1', AWS_PROFILE: 'globex' };
    expect(await run('open', [], { cwd })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('cofferdam run acme'),
    });
    const picked = await Promise.all([{ cwd, env }, { env }, {}].map((options) => run('--auto', [], options)));
    expect(picked.map(({ started }) => started.env.COFFERDAM_RUN)).toEqual(['acme', 'globex', 'open']);
    expect((await run('--auto', ['mcp', 'list'], { cwd })).started.args).toEqual(['mcp', 'list']);
  });

  test("--auto sees a switch in .claude.json and in the repository's local settings, and turns none off", async () => {
    const { run, scratch, config } = machine();
    const [main, tree] = [join(scratch.cwd, 'main'), join(scratch.cwd, 'tree')];
    put(join(main, '.claude', 'settings.local.json'), { env: { CLAUDE_CODE_USE_VERTEX: '1' } });
    put(join(main, '.git', 'worktrees', 'tree', 'commondir'), '../..\n');
    put(join(tree, '.git'), `gitdir: ${main}/.git/worktrees/tree\n`);
    const [sub, worktree, outside] = await Promise.all(
      [join(main, '.claude'), tree, scratch.cwd].map((cwd) => run('--auto', [], { cwd })),
    );
    expect([sub, worktree].map(({ started }) => started.env.COFFERDAM_RUN)).toEqual(['vertex', 'vertex']);
    expect(Object.keys(outside.settings.env)).toEqual(['CLAUDE_CONFIG_DIR', 'COFFERDAM_RUN']);
    put(join(config, '.claude.json'), { env: { CLAUDE_CODE_USE_BEDROCK: '1', AWS_REGION: 'eu-west-1' } });
    expect((await run('--auto')).started.env).toMatchObject({ COFFERDAM_RUN: 'bedrock', AWS_REGION: 'eu-west-1' });
  });
});

describe('passing through', () => {
  test('the exit status', async () => {
    expect((await machine().run('bedrock', [], { env: { STATUS: '17' } })).status).toBe(17);
  });

  test.each([
    ['SIGINT', 42, null],
    ['SIGTERM', null, 'SIGTERM'],
  ] as const)('%s', async (signal, status, endedBy) => {
    const { scratch, client } = machine();
    const { child, finished } = start(scratch, [
      process.execPath,
      CLI,
      'run',
      'open',
      '--claude',
      client,
      '--',
      'wait',
    ]);
    await once(child.stdout as NodeJS.ReadableStream, 'data');
    child.kill(signal);
    expect([(await finished).status, child.signalCode]).toEqual([status, endedBy]);
  });
});

describe("a boundary's config folder", () => {
  test("gets the user's tools, settings, servers and trust, and no credential or history", async () => {
    const { run, config, folderOf, scratch } = machine('höme with space');
    const folder = folderOf('acme');
    for (const name of ['skills/tidy', 'commands', 'agents', 'plugins']) put(join(config, name, 'one.md'), name);
    put(join(config, '.credentials.json'), 'SECRET');
    put(join(config, 'history.jsonl'), 'SECRET');
    put(join(config, 'settings.json'), {
      model: 'opus',
      autoMemoryDirectory: '~/SECRET',
      env: { A: 'b', GH_TOKEN: 'SECRET-1' },
    });
    put(join(config, '.claude.json'), {
      hasCompletedOnboarding: true,
      primaryApiKey: 'SECRET',
      oauthAccount: { emailAddress: 'SECRET' },
      mcpServers: {
        docs: { command: 'docs', env: { LEVEL: '1', API_KEY: 'SECRET-2', PGPASSWORD: 'SECRET' } },
        db: { args: ['-y', '--token', 'SECRET', '--api-key=SECRET', 'Authorization: SECRET', 'pg://me:SECRET@db'] },
        web: { url: 'https://mcp.example/?apiKey=SECRET', headers: { 'X-Tenant-Sig': 'SECRET' } },
      },
      projects: { [scratch.cwd]: { hasTrustDialogAccepted: true, history: ['SECRET'] } },
    });
    const { started } = await run('acme');
    expect(realpathSync(join(folder, 'skills', 'tidy'))).toBe(join(config, 'skills', 'tidy'));
    expect(['commands', 'agents', 'plugins'].map((name) => text(folder, name, 'one.md'))).toEqual([
      'commands',
      'agents',
      'plugins',
    ]);
    expect(json(folder, 'settings.json')).toEqual({ model: 'opus', env: { A: 'b' } });
    const copy = json(folder, '.claude.json');
    expect(copy).toMatchObject({
      hasCompletedOnboarding: true,
      projects: { [scratch.cwd]: { hasTrustDialogAccepted: true } },
    });
    expect([started.env.GH_TOKEN, started.env[copy.mcpServers.docs.env.API_KEY.slice(2, -1)]]).toEqual([
      'SECRET-1',
      'SECRET-2',
    ]);
    expect(copy.mcpServers.db.args.slice(0, 2)).toEqual(['-y', '--token']);
    expect(filesUnder(folder).filter((path) => text(path).includes('SECRET'))).toEqual([]);
    expect(statSync(folder).mode & 0o777).toBe(0o700);
  });

  test('is refreshed at each launch, and keeps what was set only inside it', async () => {
    const { run, config, folderOf } = machine();
    const folder = folderOf('bedrock');
    put(join(config, 'settings.json'), { model: 'opus', language: 'nl' });
    put(join(config, '.claude.json'), { mcpServers: { old: {} } });
    await run('bedrock');
    put(join(folder, 'settings.json'), { ...json(folder, 'settings.json'), theme: 'light' });
    put(join(folder, '.claude.json'), { mcpServers: { old: {}, inner: {} } });
    put(join(config, 'settings.json'), { model: 'sonnet' });
    put(join(config, '.claude.json'), { mcpServers: { fresh: {} } });
    await run('bedrock');
    expect(json(folder, 'settings.json')).toEqual({ model: 'sonnet', theme: 'light' });
    expect(json(folder, '.claude.json')).toEqual({ mcpServers: { inner: {}, fresh: {} } });
    put(join(config, 'settings.json'), '{ "model": ');
    expect(await run('bedrock')).toMatchObject({ status: 0, stderr: expect.stringContaining('was not refreshed') });
    expect(json(folder, 'settings.json').model).toBe('sonnet');
    expect((await run('--auto')).stderr).toMatch(/settings.json is not a JSON object.*in no boundary/);
  });

  test('gets CLAUDE.md one way, and loses no edit', async () => {
    const { run, config, folderOf } = machine();
    const folder = folderOf('bedrock');
    put(join(config, 'CLAUDE.md'), 'See @notes/style.md');
    put(join(config, 'notes', 'style.md'), 'Be brief.');
    await run('bedrock');
    expect(text(folder, 'notes', 'style.md')).toBe('Be brief.');
    put(join(folder, 'CLAUDE.md'), 'about the client');
    await run('bedrock');
    expect([text(config, 'CLAUDE.md'), text(folder, 'CLAUDE.md')]).toEqual(['See @notes/style.md', 'about the client']);
    put(join(config, 'CLAUDE.md'), 'new');
    const aside = /is now (.*\.bak)/.exec((await run('bedrock')).stderr)?.[1] ?? '';
    expect([text(folder, 'CLAUDE.md'), text(aside)]).toEqual(['new', 'about the client']);
    rmSync(join(config, 'CLAUDE.md'));
    await run('bedrock');
    expect(existsSync(join(folder, 'CLAUDE.md'))).toBe(false);
  });

  test('follows its boundary through a swap of names, and is denied to the others', async () => {
    const { run, state, folderOf } = machine();
    await run('acme');
    put(join(state, 'boundaries.json'), { boundaries: { initech: BOUNDARIES.acme, acme: BOUNDARIES.globex } });
    expect((await run('initech')).started.env.CLAUDE_CONFIG_DIR).toBe(folderOf('acme'));
    const { started, settings } = await run('acme');
    expect(started.env.CLAUDE_CONFIG_DIR).not.toBe(folderOf('acme'));
    expect(settings.permissions.deny).toContain(`Read(/${folderOf('acme')}/**)`);
  });
});
