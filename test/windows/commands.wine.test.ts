// The commands with the Windows builds of Node, Claude Code and PowerShell. See ./run.ts.
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { callTools } from '../../src/guard/client/standin/model.js';
import { BEDROCK, put, SECRET } from '../guard/support.js';
import { boot, DRIVE, onWindows, windowsUser } from './machine.js';
import { FOLDERS } from './programs.js';

beforeAll(boot);

const succeeds = (text = '') => ({ status: 0, stdout: expect.stringContaining(text) });

async function guardedUser(env: Record<string, string> = {}) {
  const user = await windowsUser();
  expect(await user.type('cofferdam install', { env })).toMatchObject(succeeds('Installed the guard'));
  return user;
}

/** Has a conversation about SECRET on Bedrock, which must then be blocked on the Anthropic API. */
async function mustBlockResume({ type, sidesOf }: Awaited<ReturnType<typeof windowsUser>>): Promise<void> {
  const id = randomUUID();
  await type(`claude -p ${SECRET} --session-id ${id}`, { env: BEDROCK });
  expect((await type(`claude -p Continue --resume ${id}`)).stdout).toContain('belongs to AWS Bedrock');
  expect(sidesOf(SECRET)).toEqual(['bedrock']);
  await type('claude -p A-fresh-start');
  expect(sidesOf('A-fresh-start')).toEqual(['anthropic']);
}

test('install, doctor, a blocked resume, a clean audit and uninstall', async () => {
  const user = await guardedUser();
  expect(await user.type('cofferdam doctor')).toMatchObject(succeeds('The guard is on.'));
  await mustBlockResume(user);
  expect(await user.type('cofferdam audit')).toMatchObject(succeeds());
  expect(await user.type('cofferdam uninstall')).toMatchObject(succeeds());
});

test('where the module does not load, the command hooks block a resume from PowerShell', async () => {
  const user = await guardedUser({ COFFERDAM_HOOKS: 'all' });
  put(join(user.config, 'cofferdam', 'dist', 'plugin', 'hooks', 'register.js'), 'this is not JavaScript');
  await mustBlockResume(user);
  expect(readFileSync(join(user.state, 'told', 'command-hooks-current.json'), 'utf8')).toBeTruthy();
});

test('audit finds a crossing that no guard stopped', async () => {
  const { type } = await windowsUser();
  const id = randomUUID();
  await type(`claude -p ${SECRET} --session-id ${id}`, { env: BEDROCK });
  await type(`claude -p Continue --resume ${id}`);
  expect(await type('cofferdam audit --json')).toMatchObject({ status: 1, stdout: expect.stringContaining(id) });
});

test("run starts the client behind npm's shim, on a disk with no links, and refuses a crossing", async () => {
  const { type, sidesOf, config, state } = await guardedUser();
  put(join(config, 'skills', 'tidy', 'SKILL.md'), 'Tidy up.');
  const [id, shim] = [randomUUID(), onWindows(join(DRIVE, FOLDERS.npm, 'claude.CMD'))];
  expect(await type(`cofferdam run bedrock --claude "${shim}" -- -p ${SECRET} --session-id ${id}`)).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/No link can be made .* lacks .*tidy/),
  });
  const refused = await type(`cofferdam run open -- -p Continue --resume ${id}`);
  expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining('AWS Bedrock') });
  // With no launcher, the boundary's folder has only its copy of the guard.
  const env = { CLAUDE_CONFIG_DIR: onWindows(join(state, 'claude', 'bedrock')) };
  expect((await type(`claude -p Continue --resume ${id}`, { env })).stdout).toContain('belongs to AWS Bedrock');
  expect(sidesOf(SECRET)).toEqual(['bedrock']);
});

test('a variable whose name is in lower case counts, as it does for the client', async () => {
  const { type, sidesOf, state } = await guardedUser();
  const [env, id] = [{ claude_code_use_bedrock: '1' }, randomUUID()];
  await type(`claude -p ${SECRET} --session-id ${id}`, { env: BEDROCK });
  await type(`claude -p Still-inside --resume ${id}`, { env });
  expect(sidesOf('Still-inside')).toEqual(['bedrock']);

  expect(await type(`cofferdam run --auto -- -p ${SECRET}`, { env })).toMatchObject(succeeds());
  expect(sidesOf(SECRET)).toEqual(['bedrock']);
  expect(readFileSync(join(state, 'claude', 'bedrock', '.claude.json'), 'utf8')).toBeTruthy();
});

test("a client's folder is held in whatever case its path is spelled", async () => {
  const { type, sidesOf, providers, home, work, state } = await guardedUser();
  const ledger = onWindows(put(join(home, 'Clients', 'Acme', 'ledger.txt'), SECRET));
  const note = onWindows(put(join(work, 'note.txt'), 'My-own-note'));
  const acme = { provider: 'bedrock', env: { AWS_PROFILE: 'acme' }, paths: ['~\\clients\\ACME'] };
  put(join(state, 'boundaries.json'), { boundaries: { acme } });

  const cwd = onWindows(join(home, 'CLIENTS', 'acme')).toLowerCase();
  expect((await type('claude -p Inside-the-folder', { cwd })).stdout).toContain('acme');
  expect(sidesOf('Inside-the-folder')).toEqual([]);

  providers.script = callTools(
    { name: 'PowerShell', input: { command: `Get-Content '${note}'` } },
    { name: 'Read', input: { file_path: ledger.toUpperCase() } },
    { name: 'PowerShell', input: { command: `Get-Content '${ledger.toLowerCase()}'` } },
    { name: 'PowerShell', input: { command: 'Get-Content ~\\CLIENTS\\acme\\ledger.txt' } },
    { name: 'PowerShell', input: { command: 'type "$env:UserProfile\\clients\\acme\\ledger.txt"' } },
    { name: 'PowerShell', input: { command: 'Set-Location "..\\josé garcía"; gc .\\clients\\acme\\ledger.txt' } },
    { name: 'PowerShell', input: { command: 'Get-ChildItem ~\\clients -Recurse | Select-String ledger' } },
  );
  await type('claude -p Look --allowedTools Read,PowerShell');
  const results = providers.requests.flatMap(({ model }) => model?.toolResults ?? []).map(({ text }) => text);
  expect(results).toEqual(['My-own-note', ...Array(6).fill(expect.stringContaining('Cofferdam'))]);
  expect(sidesOf(SECRET)).toEqual([]);
});

test('demo finds each leak, and the guard holds in it', async () => {
  const { type } = await windowsUser();
  const { status, stdout } = await type('cofferdam demo');
  expect(stdout).toMatch(/filesystem +leaked.*resume-headless +leaked +held/s);
  expect(status).toBe(0);
});

test('verify sees the routes that need no terminal leak, and the guard hold them', async () => {
  const { type } = await windowsUser();
  const { status, stdout } = await type('cofferdam verify --routes resume-headless,path-read,neighbour-resume');
  expect(stdout.match(/ leaked +held /g)).toHaveLength(3);
  expect(status).toBe(0);
});

// Wine's console gives the client no handles, knows no escape sequences, and lacks the call with which it reads keys.
test('the default verify, whose routes need a terminal, ends by itself and vouches for nothing', async () => {
  const { type } = await windowsUser();
  const { status, stdout } = await type('cofferdam verify');
  expect(stdout).toMatch(/(\d+) routes: \1 not run/);
  expect(status).toBe(3);
});
