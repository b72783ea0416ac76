// The guard fails closed. Each fault is real, or is put into a copy of the built plugin, and goes through the real client.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, type TestContext, test } from 'vitest';
import { runHeadless } from '../../src/guard/client/headless.js';
import { needs } from '../support/host.js';
import { BEDROCK, guarded, put, SECRET, VERSIONS } from './support.js';

/** A disk of its own, inside the test run's private mount namespace. */
function mountDisk(context: TestContext, folder: string, options: string): void {
  mkdirSync(folder, { recursive: true });
  needs(context, spawnSync('mount', ['-t', 'tmpfs', '-o', options, 'none', folder]).status === 0, 'a mount namespace');
  onTestFinished(() => void execFileSync('umount', ['--lazy', folder]));
}

function tamper(file: string, find: RegExp, insert: string): void {
  const code = readFileSync(file, 'utf8');
  expect(code).toMatch(find);
  writeFileSync(file, code.replace(find, `$&${insert}`));
}

describe.each(VERSIONS)('on %s', (version) => {
  test('a full disk blocks a Bedrock prompt', async (context) => {
    const { ask, guard, state } = await guarded(version);
    mountDisk(context, state, 'size=4k');
    writeFileSync(join(state, 'filler'), Buffer.alloc(4096));
    expect(await ask(guard, BEDROCK)).toMatchObject({ sides: [], said: expect.stringContaining('ENOSPC') });
  });

  test('a read-only disk blocks a Bedrock prompt, and no open one', async (context) => {
    const { ask, guard, state } = await guarded(version);
    mountDisk(context, state, 'ro');
    expect(await ask(guard, BEDROCK)).toMatchObject({ sides: [], said: expect.stringContaining('EROFS') });
    expect((await ask(guard)).sides).toEqual(['anthropic']);
  });

  test('a file in the place of the state folder blocks a resume', async () => {
    const { plant, ask, guard, state } = await guarded(version);
    const { id } = await plant();
    rmSync(state, { recursive: true });
    put(state, 'not a folder');
    expect(await ask([...guard, '--resume', id])).toMatchObject({
      sides: [],
      said: expect.stringContaining('ENOTDIR'),
    });
  });

  test('a command hook that crashes blocks', async () => {
    const { ask, guard, plugin, breakModule } = await guarded(version);
    breakModule();
    put(join(plugin, 'hooks', 'command.cjs'), 'process.kill(process.pid, "SIGKILL");');
    expect(await ask(guard)).toMatchObject({ sides: [], said: expect.stringContaining('its hook did not run') });
  });

  test("the machine's file wins over the user's", async () => {
    const { ask, guard, plugin, configure, home } = await guarded(version);
    const acme = { provider: 'bedrock', env: { AWS_PROFILE: 'acme' } };
    const machineFile = put(join(home.root, 'etc.json'), { boundaries: { acme: { ...acme, paths: [home.cwd] } } });
    for (const bundle of ['register.js', 'command.cjs'])
      tamper(
        join(plugin, 'hooks', bundle),
        /function machineFileOn\([^)]*\) \{/,
        `return ${JSON.stringify(machineFile)};`,
      );
    configure({ mode: 'warn', boundaries: { acme } });
    expect(await ask(guard)).toMatchObject({ sides: [], said: expect.stringContaining('This folder belongs to') });
  });
});

async function expectBlockedByBrokenModule(code: string) {
  const { plant, ask, guard, plugin, leaksOf } = await guarded();
  const { id } = await plant();
  tamper(join(plugin, 'hooks', 'register.js'), /async check\(client[^)]*\) \{/, code);
  expect(await ask([...guard, '--resume', id])).toMatchObject({
    sides: [],
    said: expect.stringContaining('A hook failed'),
  });
  expect(leaksOf(SECRET)).toEqual([]);
}

async function expectBlockedBySilentCommand(version: (typeof VERSIONS)[number]) {
  const { ask, guard, plugin, breakModule, log } = await guarded(version);
  breakModule();
  tamper(
    join(plugin, 'hooks', 'command.cjs'),
    /async function ruleOnEvent\([^)]*\) \{/,
    'if (event !== "SessionStart") await new Promise(() => {});',
  );
  const { sides, id, said } = await ask(guard);
  expect(sides).toEqual([]);
  expect(log()).toContainEqual(expect.objectContaining({ event: 'block', session: id, cause: 'timeout' }));
  if (version !== '2.1.81') expect(said).toContain('no answer after');
}

// Side by side, since each only waits for a time limit.
test('a hook of either kind that never answers blocks', async () => {
  await Promise.all([
    expectBlockedByBrokenModule('if (!idle) await new Promise(() => {});'),
    ...VERSIONS.map(expectBlockedBySilentCommand),
  ]);
});

describe('in process', () => {
  test('a kill before the first reply leaves the conversation locked', async () => {
    const { ask, guard, providers, launch, leaksOf, project } = await guarded();
    const [id, kill] = [crypto.randomUUID(), new AbortController()];
    providers.script = () => new Promise(() => {});
    const first = runHeadless({
      ...launch(['-p', SECRET, '--session-id', id, ...guard], BEDROCK),
      signal: kill.signal,
    }).catch(() => {});
    const transcript = join(project, `${id}.jsonl`);
    await expect
      .poll(() => existsSync(transcript) && readFileSync(transcript, 'utf8').includes('"role":"user"'), {
        timeout: 60_000,
      })
      .toBe(true);
    kill.abort();
    await first;
    providers.script = () => undefined;
    for (const fork of [['--fork-session'], []])
      expect((await ask([...guard, '--resume', id, ...fork])).said).toContain('AWS Bedrock');
    expect(leaksOf(SECRET)).toEqual([]);
  });

  test('a hook that throws blocks', () => expectBlockedByBrokenModule('throw new Error("broken");'));

  test.for([{}, { HTTP_PROXY: true }])('with every gate gone, the lock alone holds (%j)', async ({ HTTP_PROXY }) => {
    const { plant, ask, guard, plugin, leaksOf, providers } = await guarded();
    const { id } = await plant();
    for (const gates of ['guardRequests', 'guardInput'])
      tamper(join(plugin, 'hooks', 'register.js'), new RegExp(`function ${gates}\\([^)]*\\) \\{`), 'return;');
    const env = HTTP_PROXY ? { HTTP_PROXY: providers.origin, NO_PROXY: undefined } : {};
    expect((await ask([...guard, '--resume', id], env)).said).toContain('API Error');
    expect(leaksOf(SECRET)).toEqual([]);
  });

  test('a file in the place of the state folder does not block a fresh open session', async () => {
    const { ask, guard, state } = await guarded();
    put(state, 'not a folder');
    expect((await ask(guard)).sides).toEqual(['anthropic']);
    expect((await ask(guard, BEDROCK)).sides).toEqual([]);
  });
});
