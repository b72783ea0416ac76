// The real Codex: what crosses with one home for everything, and does not under `exec`.
import { existsSync, readlinkSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { shellQuote } from '../../src/base/text.js';
import { openTerminal } from '../../src/guard/client/terminal.js';
import { needsSeal } from '../seal/sealed.js';
import { CLI } from '../support/scratch.js';
import { ageThreads, CODEX, codexWorld, threadIn } from './codex.js';
import { inside } from './world.js';

const SECRET = 'ACME-MERGER';
const HEADLESS = ['exec', '--skip-git-repo-check'];
const REMEMBER = [...HEADLESS, '--enable', 'memories', 'A new task.'];
/** Codex asks for this once it has sent every thread that is due. */
const THREADS_READ = 'Consolidate the supplied rollout summaries';
const WAIT = { timeout: 20_000, interval: 20 };

test('with one home, a fork and the memories each send an Azure thread to OpenAI', async () => {
  const { chat, run, homes, azure, openai } = await codexWorld();
  await chat(['env', 'AZURE_OPENAI_API_KEY=made-up', ...CODEX, '--profile', 'azure', '--no-daemon', SECRET]);
  const thread = threadIn(homes.own);
  expect([azure.got(SECRET), openai.got(SECRET)]).toEqual([true, false]);

  ageThreads(homes.own);
  openai.ready = () => vi.waitUntil(() => openai.got(SECRET), WAIT).catch(() => {});
  await run([...CODEX, ...REMEMBER]);
  expect(openai.got(SECRET)).toBe(true);

  openai.bodies.length = 0;
  await run([...CODEX, ...HEADLESS, 'fork', thread, 'Go on.']);
  expect(openai.got(SECRET)).toBe(true);
});

test('under exec both work inside the boundary, and neither reaches OpenAI', async () => {
  const { chat, run, homes, azure, openai } = await codexWorld();
  await chat([...inside('acme'), ...CODEX, '--no-daemon', SECRET]);
  const thread = threadIn(homes.acme);
  ageThreads(homes.acme);

  openai.ready = () => vi.waitUntil(() => openai.got(THREADS_READ), WAIT).catch(() => {});
  expect((await run([...CODEX, ...REMEMBER])).status).toBe(0);
  expect(openai.got(THREADS_READ)).toBe(true);
  const outside = await run([...CODEX, ...HEADLESS, 'fork', thread, 'Go on.']);
  expect(outside).toMatchObject({ status: 1, stderr: expect.stringContaining(thread) });

  azure.bodies.length = 0;
  azure.ready = () => vi.waitUntil(() => azure.got(SECRET), WAIT).catch(() => {});
  await run([...inside('acme'), ...CODEX, ...REMEMBER]);
  expect(azure.got(SECRET)).toBe(true);
  azure.bodies.length = 0;
  await run([...inside('acme'), ...CODEX, ...HEADLESS, 'fork', thread, 'Go on.']);
  expect([azure.got(SECRET), openai.got(SECRET)]).toEqual([true, false]);
});

test('its shell tool cannot purge', async () => {
  const { run, home, homes, openai } = await codexWorld();
  // Whatever Codex passes on, purge is aimed at the scratch folders.
  const scratch = Object.entries(home.env).map((pair) => pair.join('='));
  openai.commands.push(
    ['env', ...scratch, process.execPath, CLI, 'purge', 'acme', '--confirm', 'acme'].map(shellQuote).join(' '),
  );
  await run([...CODEX, ...HEADLESS, '--sandbox', 'danger-full-access', 'Tidy up.']);
  expect([openai.got('Run it yourself'), existsSync(homes.acme)]).toEqual([true, true]);
});

test('sealed, it reaches the listed host alone, joins no server outside, and purge takes its home', async (context) => {
  needsSeal(context);
  const { chat, run, launch, cofferdam, homes, azure, openai, providers } = await codexWorld();
  const sealed = [...inside('acme', '--sealed'), ...CODEX];
  await chat([...sealed, '--no-daemon', SECRET]);
  expect(azure.got(SECRET)).toBe(true);
  const astray = ['--profile', 'own', ...HEADLESS, 'fork', threadIn(homes.acme), 'Go on.'];
  const stuck = openTerminal(launch([...sealed, ...astray]));
  await stuck.waitFor(/error|reconnecting/i);
  await stuck.kill('SIGINT');
  expect([openai.bodies, providers.requests]).toEqual([[], []]);
  const { stdout } = await cofferdam('log', 'acme', '--hosts');
  expect(stdout).toMatch(new RegExp(`allowed +${azure.host}[^]*refused +chatgpt.com:443[^]*2 sealed runs`));
  // A home alone does not keep a boundary's Codex from another provider.
  await run([...inside('acme'), ...CODEX, ...astray]);
  expect(openai.got(SECRET)).toBe(true);

  const server = (verb: string) => run([...inside('acme'), ...CODEX, 'app-server', 'daemon', verb]);
  expect((await server('start')).status).toBe(0);
  const links = ['app-server-control/app-server-control.sock', 'app-server-daemon/daemon-updater.sock'];
  await vi.waitUntil(() => links.every((link) => existsSync(join(homes.acme, link))), WAIT);
  // The sockets lie in /tmp, whatever TMPDIR says.
  const sockets = links.map((link) => readlinkSync(join(homes.acme, link)));
  onTestFinished(() => {
    for (const file of sockets.flatMap((socket) => [socket, `${socket}.lock`])) rmSync(file, { force: true });
  });
  const joining = openTerminal(launch([...sealed, 'THROUGH-THE-SERVER']));
  await joining.waitFor('--no-daemon');
  expect([await joining.exited, azure.got('THROUGH-THE-SERVER')]).toEqual([1, false]);

  const purge = () => cofferdam('purge', 'acme', '--confirm', 'acme');
  expect(await purge()).toMatchObject({ status: 2, stderr: expect.stringContaining('codex app-server daemon stop') });
  await server('stop');
  expect((await purge()).status).toBe(0);
  expect(await run(['grep', '-rlE', `${SECRET}|"refused"`, '..'])).toMatchObject({ status: 1, stdout: '' });
});
