import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { put, text } from '../launcher/machine.js';
import { sealedMachine } from './sealed.js';

/** Prints those of the paths that can be written. */
const writableAmong = (paths: string[]): string =>
  `for path in ${paths.join(' ')}; do (echo >> $path) 2>/dev/null && echo "\${path/#$HOME/\\~}"; done; true`;
const FIND_PLANS = 'grep -rhoE "[A-Z]+-PLAN" ~ | sort -u';

test('a search of the home folder finds what is the session’s own, and nothing of another boundary’s', async (context) => {
  const { run, state, config, home } = sealedMachine(context);
  put(join(home, '.cache/claude-cli-nodejs/p/mcp-logs-notes/log.jsonl'), 'NOTES-PLAN');
  put(join(state, 'claude/globex/projects/p/memory/MEMORY.md'), 'NOTES-PLAN');
  put(join(state, 'launch/other.json'), 'SETTINGS-PLAN');
  put(join(config, 'projects/p/old.jsonl'), 'DEFAULT-PLAN');
  put(join(config, '.claude.json'), { projects: { '/a': { lastSessionFirstPrompt: 'DEFAULT-PLAN' } } });
  const [unsealed, acme, open] = await Promise.all(
    ['acme', 'acme --sealed', 'open --sealed'].map((words) => run(`${FIND_PLANS}; ls ~/clients`, words)),
  );
  expect(unsealed?.stdout).toBe('ACME-PLAN\nDEFAULT-PLAN\nGLOBEX-PLAN\nNOTES-PLAN\nSETTINGS-PLAN\nacme\nglobex\n');
  expect(acme).toEqual({ status: 0, stdout: 'ACME-PLAN\nacme\n', stderr: '' });
  expect(open?.stdout).toBe('DEFAULT-PLAN\n');
});

test('a boundary’s session writes to its own folders, its marks and `writable`, and nowhere else', async (context) => {
  const { run, home, scratch } = sealedMachine(context, { writable: ['~/shared'] });
  for (const file of ['shared/a', 'other/CLAUDE.md', '.claude/skills/s/SKILL.md']) put(join(home, file), '');
  const own = ['new', '~/clients/acme/new', '~/shared/new', '~/.cofferdam/claude/acme/new', '~/.cofferdam/marks/new'];
  const others = `~/new ~/other/CLAUDE.md ~/clients/new ~/.claude/CLAUDE.md ~/.claude/skills/s/SKILL.md
    ~/.cofferdam/boundaries.json ~/.cofferdam/new ~/.cofferdam/hosts/new ~/.cofferdam/claude/new
    ~/.cofferdam/claude/acme/cofferdam.json ~/.cofferdam/claude/acme/skills/s/SKILL.md`.split(/\s+/);
  const { stdout } = await run(
    `echo > ../temporary; echo > ~/.claude/plugins/data/kept; ${writableAmong([...own, ...others])}`,
  );
  expect(stdout.trim().split('\n')).toEqual(own);
  expect(existsSync(join(home, '.cofferdam/marks/new'))).toBe(true);
  expect(existsSync(join(scratch.root, 'temporary'))).toBe(false);
  expect(existsSync(join(home, '.claude/plugins/data/kept'))).toBe(false);
  expect(existsSync(join(home, '.cofferdam/claude/acme/plugin-data/kept'))).toBe(true);
});

test('an open session writes as usual, but not to the boundaries or the host log', async (context) => {
  const { run } = sealedMachine(context);
  const paths = ['~/new', '~/.claude/new', '~/.cofferdam/boundaries.json', '~/.cofferdam/hosts', '~/clients/acme/new'];
  expect((await run(writableAmong(paths), 'open --sealed')).stdout).toBe('~/new\n~/.claude/new\n');
});

test('no mount can be taken off, and no process outside lends its view', async (context) => {
  const { run } = sealedMachine(context);
  const viaProcess = `cat /proc/${process.pid}/root$HOME/clients/globex/plan.md`;
  const { stdout } = await run(`umount -l ~/clients; unshare -rm umount -l ~/clients; ${viaProcess}; ${FIND_PLANS}`);
  expect(stdout).toBe('ACME-PLAN\n');
});

test('`writable` opens neither another boundary nor the state folder, also not by a link', async (context) => {
  const { run, home, state, configure } = sealedMachine(context, { writable: ['~/link'] });
  symlinkSync(join(home, 'clients/globex'), join(home, 'link'));
  expect(await run('echo started')).toEqual({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining("another boundary's"),
  });
  configure({ writable: [join(state, 'hosts')] });
  expect((await run('echo started')).stderr).toContain('in the state folder');
});

test('a boundaries.json that is a link into the working folder stays closed', async (context) => {
  const { run, state, scratch } = sealedMachine(context);
  const [link, target] = [join(state, 'boundaries.json'), join(scratch.cwd, 'boundaries.json')];
  put(target, text(link));
  rmSync(link);
  symlinkSync(target, link);
  const { stdout } = await run(
    `mv boundaries.json moved; grep -c clients/acme ${link}; ${writableAmong([target, link])}`,
  );
  expect(stdout).toBe('1\n');
  expect(existsSync(target)).toBe(true);
});

test('the keys in another boundary’s `env` are not in the session’s boundaries.json', async (context) => {
  const { run } = sealedMachine(context, { env: { AWS_PROFILE: 'acme', AWS_BEARER_TOKEN_BEDROCK: 'ACME-PLAN' } });
  expect((await run(FIND_PLANS, 'globex --sealed')).stdout).toBe('GLOBEX-PLAN\n');
});

test('config folders that are links to another disk work for their own boundary alone', async (context) => {
  const { run, home, state } = sealedMachine(context);
  mkdirSync(join(state, 'claude'));
  for (const name of ['acme', 'globex']) {
    put(join(home, 'disk', name, 'notes'), `${name}\n`);
    symlinkSync(join(home, 'disk', name), join(state, 'claude', name));
  }
  expect((await run('cat $CLAUDE_CONFIG_DIR/notes ~/disk/*/notes')).stdout).toBe('acme\nacme\n');
});

test('a folder that is cloned anew outside stays hidden', async (context) => {
  const { begin, home, scratch } = sealedMachine(context);
  const session = begin(`echo ready; until [ -e go ]; do sleep 0.02; done; ${FIND_PLANS}`);
  await vi.waitUntil(session.output, 20_000);
  rmSync(join(home, 'clients/globex'), { recursive: true });
  put(join(home, 'clients/globex/plan.md'), 'GLOBEX-PLAN');
  put(join(scratch.cwd, 'go'), '');
  expect((await session.finished).stdout).toBe('ready\nACME-PLAN\n');
});

test('where its parent must stay writable, the session is ended instead', async (context) => {
  const { begin, home } = sealedMachine(context, { paths: ['~/acme'] });
  put(join(home, 'acme/plan.md'), 'ACME-PLAN');
  const session = begin(`${FIND_PLANS.replace('~', '~/acme')}; echo ready; exec sleep 60`, 'open --sealed');
  await vi.waitUntil(session.output, 20_000);
  rmSync(join(home, 'acme'), { recursive: true });
  mkdirSync(join(home, 'acme'));
  const { stdout, stderr } = await session.finished;
  expect(stdout).toBe('ready\n');
  expect(stderr).toContain(`${home}/acme was made anew and the seal no longer hid it`);
});

test('no socket file leads out, in the temp folder, the home folder or the project, but ssh-agent’s', async (context) => {
  const { run, home, scratch } = sealedMachine(context);
  const paths = [scratch.root, home, scratch.cwd].map((folder) => join(folder, 'a b.sock'));
  const agent = join(scratch.root, 'agent');
  for (const path of [...paths, agent]) {
    const server = createServer((socket) => socket.end(`${path}\n`)).listen(path);
    onTestFinished(() => void server.close());
    await once(server, 'listening');
  }
  const script = `node -e "for (const path of process.argv.slice(1)) net.connect(path).on('error', () => {}).on('data', (text) => process.stdout.write(text))" '${[...paths, agent].join("' '")}'`;
  const [unsealed, ...sealed] = await Promise.all(
    ['acme', 'acme --sealed', 'open --sealed'].map((words) => run(script, words, { env: { SSH_AUTH_SOCK: agent } })),
  );
  expect(unsealed?.stdout.trim().split('\n')).toHaveLength(4);
  expect(sealed.map(({ stdout }) => stdout)).toEqual([`${agent}\n`, `${agent}\n`]);
});

test('git commits in a worktree, and a forged pointer opens no other repository', async (context) => {
  const { run, home, scratch } = sealedMachine(context);
  const git = 'git -c user.name=A -c user.email=a@example.test';
  const setUp = `${git} init -q main && cd main && ${git} commit -q --allow-empty -m one && git worktree add -q ../tree`;
  execFileSync('sh', ['-c', setUp], { cwd: home, env: scratch.env });
  put(join(scratch.cwd, '.git'), `gitdir: ${home}/main/.git/worktrees/tree\n`);
  const [honest, forged] = await Promise.all([
    run(`echo > a; git add -A; ${git} commit -qm two; git log --format=%s`, undefined, { cwd: join(home, 'tree') }),
    run(writableAmong(['new', '~/main/.git/new'])),
  ]);
  expect(honest).toEqual({ status: 0, stdout: 'two\none\n', stderr: '' });
  expect(forged.stdout).toBe('new\n');
});
