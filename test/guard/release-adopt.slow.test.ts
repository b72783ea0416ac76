import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { runHeadless } from '../../src/guard/client/headless.js';
import { openTerminal } from '../../src/guard/client/terminal.js';
import { CLI } from '../support/scratch.js';
import { ACME, BEDROCK, GLOBEX, type Guarded, guarded, TWO_CLIENTS } from './support.js';

const cli = ({ launch }: Guarded, args: string[], env = {}) => ({
  ...launch(args, env),
  command: [process.execPath, CLI],
});

async function atTerminal(client: Guarded, args: string[], typed: string, env = {}) {
  const terminal = openTerminal(cli(client, args, env));
  await terminal.waitFor(/to confirm:|cofferdam:/);
  terminal.write(`${typed}\r`);
  return { status: await terminal.exited, screen: terminal.screen() };
}

test('release frees one conversation and its forks, until it re-enters the boundary', async () => {
  const client = await guarded();
  const { plant, ask, guard, log } = client;
  const [{ id, transcript }, other] = [await plant(), await plant()];
  const release = ['release', id, '--reason', 'only test data'];

  expect(await runHeadless(cli(client, release), 'release\n')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('needs a person'),
  });
  expect(await atTerminal(client, release, 'release', { CLAUDECODE: '1' })).toMatchObject({
    status: 2,
    screen: expect.stringContaining('inside Claude Code'),
  });
  expect(await atTerminal(client, release, 'y')).toMatchObject({
    status: 2,
    screen: expect.stringContaining('not confirmed'),
  });
  expect((await ask([...guard, '--resume', id])).sides).toEqual([]);

  const before = readFileSync(transcript);
  expect((await atTerminal(client, release, 'release')).status).toBe(0);
  expect(readFileSync(transcript).equals(before)).toBe(true);
  expect(log().at(-1)).toMatchObject({ event: 'release', session: id, cause: 'only test data', from: ['bedrock'] });
  for (const fork of [[], ['--fork-session']])
    expect((await ask([...guard, '--resume', id, ...fork])).sides).toEqual(['anthropic']);
  expect((await ask([...guard, '--resume', other.id])).sides).toEqual([]);

  await ask([...guard, '--resume', id], BEDROCK);
  expect((await ask([...guard, '--resume', id])).sides).toEqual([]);
});

test('adopt gives a conversation to one named boundary, once', async () => {
  const client = await guarded();
  const { plant, ask, guard, configure } = client;
  const { id } = await plant();
  configure(TWO_CLIENTS);
  expect((await atTerminal(client, ['adopt', id, 'acme'], 'adopt')).status).toBe(0);
  expect((await ask([...guard, '--resume', id], ACME)).sides).toEqual(['bedrock']);
  expect(await atTerminal(client, ['adopt', id, 'globex'], 'adopt')).toMatchObject({
    status: 2,
    screen: expect.stringContaining('already'),
  });
  expect((await ask([...guard, '--resume', id], GLOBEX)).sides).toEqual([]);
});
