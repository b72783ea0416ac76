// The deny rules and sandbox settings that `run` gives the real client. The plugin is off, so only they hold.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { callTools } from '../../src/guard/client/standin/model.js';
import { needs } from '../support/host.js';
import { put } from './machine.js';
import { realClient } from './real-client.js';

async function clients(version?: '2.1.81' | '2.1.358') {
  const world = await realClient(version);
  const { home, providers } = world;
  const at = (path: string) => join(home.home, 'clients', path);
  const bedrock = (name: string, ...paths: string[]) => ({ provider: 'bedrock', env: { AWS_PROFILE: name }, paths });
  const boundaries = {
    acme: bedrock('acme', at('acme'), at('old [1] (a)')),
    globex: bedrock('globex', at('acme/joint/globex')),
  };
  put(join(home.env.COFFERDAM_HOME, 'boundaries.json'), { boundaries });
  put(at('acme/.git/worktrees/fix/gitdir'), `${at('fix')}/.git\n`);
  put(at('fix/.git'), `gitdir: ${at('acme')}/.git/worktrees/fix\n`);
  const denied = ['acme/a.txt', 'acme/src/b.txt', 'acme/joint/c.txt', 'old [1] (a)/d.txt', 'fix/e.txt'];
  const allowed = ['acme/joint/globex/f.txt', 'acme-tools/g.txt', 'old 1 (a)/h.txt'];
  const files = [...denied, ...allowed];
  for (const name of files) put(at(name), `<content of ${name}>`);
  const wasSent = (text: string) => providers.requests.some((request) => request.text.includes(text));
  const sent = () => files.filter((name) => wasSent(`<content of ${name}>`));
  const run = (settings: object) => {
    put(join(home.config, 'settings.json'), { disableAllHooks: true, ...settings });
    return world.cofferdam(['run', 'globex', '--', '-p', 'Look.', '--allowedTools', 'Read,Grep,Bash']);
  };
  return { providers, at, files, allowed, sent, wasSent, run };
}

test.each(['2.1.358', '2.1.81'] as const)("on %s, tools read all but another boundary's files", async (version) => {
  const { providers, at, files, allowed, sent, wasSent, run } = await clients(version);
  put(at('listed-entry/x'), '');
  providers.script = callTools(
    ...files.map((name) => ({ name: 'Read', input: { file_path: at(name) } })),
    { name: 'Bash', input: { command: 'cat ~/clients/acme/a.txt' } },
    { name: 'Bash', input: { command: 'ls ~/clients' } },
  );
  await run({});
  expect([sent(), wasSent('listed-entry')]).toEqual([allowed, true]);
});

test("the client's sandbox hides them from a command that does not name them", async (context) => {
  const canSandbox = spawnSync('bwrap', ['--unshare-net', '--ro-bind', '/', '/', 'socat', '-V']).status === 0;
  needs(context, canSandbox, 'bubblewrap and socat');
  const { providers, allowed, sent, run } = await clients();
  providers.script = callTools({ name: 'Bash', input: { command: 'grep -rh "content of" ~/clients' } });
  await run({ sandbox: { enabled: true, enableWeakerNestedSandbox: true } });
  expect(sent()).toEqual(allowed);
});

test("with the guard on, its refusal comes before the client's, and names the way in", async () => {
  const { providers, at, sent, wasSent, run } = await clients();
  providers.script = callTools({ name: 'Read', input: { file_path: at('acme/a.txt') } });
  await run({ disableAllHooks: false });
  expect([sent(), wasSent('cofferdam run acme')]).toEqual([[], true]);
});
