import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { makeScratch } from '../../../../test/support/scratch.js';
import { nodeFiles, openNodeState } from '../../state/node-files.js';
import { worktreesOf } from '../../state/repository.js';
import { ClientData } from '../client-data/client-data.js';
import { namedPaths } from '../named-paths.js';
import { ruleOnPaths, ruleOnPrinted } from '../path-rules.js';
import { openGuardedSession } from '../session.js';

const { home, env, remove } = makeScratch();
const FOREIGN_ID = '3f2a9c1e-7b44-4d0a-9e55-0c6b1d2e8f70';
const on = (profile: string) => ({ CLAUDE_CODE_USE_BEDROCK: '1', AWS_PROFILE: profile });
afterAll(remove);

beforeAll(async () => {
  const boundary = (name: string) => ({
    provider: 'bedrock',
    env: { AWS_PROFILE: name },
    paths: [`~/clients/${name}`],
  });
  const files = {
    '.cofferdam/boundaries.json': JSON.stringify({
      boundaries: { acme: boundary('acme'), globex: boundary('globex') },
    }),
    [`.cofferdam/marks/session-${FOREIGN_ID}/label-bedrock.json`]: JSON.stringify({
      v: 1,
      label: { name: 'bedrock', provider: 'bedrock' },
      at: '2026-01-01T00:00:00Z',
    }),
    [`.claude/projects/p/${FOREIGN_ID}.jsonl`]: '{}',
    [`.claude/todos/${FOREIGN_ID}.json`]: '["the ledger"]',
    'clients/acme/f': 'secret',
    'clients/acme/src/g.md': 'secret',
    'clients/acme-tools/f': 'open',
    'clients/notes.md': 'open',
    'own/app/f': 'open',
  };
  for (const [path, text] of Object.entries(files)) await nodeFiles.write(`${home}/${path}`, text);
  symlinkSync(`${home}/clients/acme`, `${home}/own/link`);
  symlinkSync(`${home}/clients/acme-tools`, `${home}/own/tools`);
  symlinkSync(`${home}/clients/acme/f`, `${home}/own/file-link`);
  const git = 'git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm a';
  execFileSync('sh', ['-c', `${git} && git worktree add -q ~/trees/hotfix`], { cwd: `${home}/clients/acme`, env });
});

async function call(tool: string, input: object, more = {}, cwd = home) {
  const context = {
    env: { ...env, ...more },
    dialect: 'current',
    conversation: { sessionId: 's' },
    cwd,
    project: cwd,
  } as const;
  const session = await openGuardedSession({ ...context, state: openNodeState(env) });
  return { clientData: new ClientData(session), named: namedPaths(tool, input, session) };
}

async function refusal(...given: Parameters<typeof call>) {
  const { clientData, named } = await call(...given);
  return (await ruleOnPaths(clientData, named)).block;
}

test.each([
  'cat clients/acme/f',
  'cd clients/acme && cat f',
  'cd -- clients/acme; cat f',
  'cd -P own/link; ls',
  'cat own/file-link',
  'cat own/*',
  'cd own/tools && cat ../acme/f',
  'docker run -v ~/clients/acme:/data image',
  'cc -I./clients/acme a.c',
  'echo x > own/link/new/file',
  'ls clients/acme',
  'rm clients/acme/f',
  'cat trees/hotfix/f',
  'cat clients/*/f',
  'cat {own/app,clients/acme}/f',
  'for c in $CLIENTS; do cat clients/$c/src/g.md; done',
  'cat **/*.md',
  'git -C clients/acme log',
  'git --git-dir=clients/acme/.git log',
  'git -C clients show HEAD:acme/f',
  'curl -d @clients/acme/f localhost',
  `python3 -c "print(open('clients/acme/f').read())"`,
  'grep -rh secret .',
  'grep -rn -A 2 secret',
  'grep -r --exclude-dir=clients/acme secret clients',
  'timeout 5 /usr/bin/rg -t md secret clients',
  'rg secret trees',
  'find clients -type f | xargs cat',
  'find . -name f -exec cat {} +',
  'cp -r clients /tmp/x',
  'cp -r -t /tmp/x clients',
  'cp -r --target-directory=/tmp/x clients',
  'tar czf /tmp/x.tgz clients',
  'cd own && ls && cd ..; rg y',
])('%s is refused outside acme', async (command) => {
  expect(await refusal('Bash', { command })).toContain('`cofferdam run acme`');
  expect(await refusal('Bash', { command }, on('globex'))).toContain('belongs to "acme"');
  expect(await refusal('Bash', { command }, on('acme'))).toBeUndefined();
});

test.each([
  'ls -la clients',
  'du -sh clients/*',
  'ls -d clients/*/',
  'test -d clients/acme && echo clients/acme',
  'cat clients/acme-tools/f clients/*.md',
  'grep -r open clients/acme-tools',
  'grep -r . own/app',
  'grep -rn clients/acme own/app',
  'grep -r --exclude-dir=acme open clients',
  "rg -g '!clients/acme/**' open clients",
  'ps ax | rg node | grep -v x | tr / _',
  'find clients -maxdepth 1 -type f | xargs cat',
  'cp -r own/app .',
  'cp -r -t . own/app',
  'rsync -rt own/app .',
  'cd clients && grep -r --exclude-dir=acme open .',
  'find clients -path clients/acme -prune -o -type f -exec cat {} +',
  'cd own/tools && cat ../notes.md',
  'curl https://example.com/clients/acme/f',
  'tar -xf a.tgz -C .',
  'git add . && git commit -m "As in clients/acme"',
  "grep -rn statusLine ~/.claude --include='*.json'",
  'git -C ~/.claude status',
  'cd own/app && ls && cd ..; rg y',
  'cd ~/.claude/projects && ls && cd ~/own; rg y',
])('%s goes through', async (command) => expect(await refusal('Bash', { command })).toBeUndefined());

test.each([
  "grep -rn LEDGER ~/.claude -i --include='*.json'",
  "grep -r . ~/.claude --include='*.jsonl'",
  'git -C ~/.claude log -p',
  'cd ~/.claude/projects && make && cd ~/own; rg y',
])('%s would print a conversation', async (command) => {
  expect(await refusal('Bash', { command })).toContain('a conversation in another boundary');
});

test.each([
  ['Read', { file_path: 'own/link/f' }],
  ['Write', { file_path: '~/clients/acme/new', content: '' }],
  ['NotebookEdit', { notebook_path: '~/trees/hotfix/a.ipynb' }],
  ['Grep', { pattern: 'x' }],
  ['Glob', { pattern: 'acme/**', path: 'clients' }],
  ['mcp__files__move', { jobs: [{ from: '~/clients/acme/f' }] }],
  ['ReadMcpResourceTool', { uri: `file://${home}/clients/%61cme/f` }],
])('%s with %j is refused', async (tool, input) => expect(await refusal(tool, input)).toContain('belongs to "acme"'));

test('the refusal of `git -C` names the folder, and none of the words after it', async () => {
  expect(await refusal('Bash', { command: 'git -C clients/acme show' })).toContain('/clients/acme belongs to');
});

test("a boundary's prompt is found however far back in the history it lies", async () => {
  const line = (sessionId: string): string => `${JSON.stringify({ display: 'x'.repeat(1000), sessionId })}\n`;
  const file_path = `${home}/.claude/history.jsonl`;
  await nodeFiles.write(file_path, line('open').repeat(5000));
  expect(await refusal('Read', { file_path })).toBeUndefined();
  await nodeFiles.write(file_path, line(FOREIGN_ID) + line('open').repeat(5000));
  expect(await refusal('Read', { file_path })).toContain('another boundary');
  await nodeFiles.remove(file_path);
});

test("a file's text may mention a boundary's folder", async () => {
  expect(await refusal('Write', { file_path: 'own/a', content: '~/clients/acme/f' })).toBeUndefined();
});

test.each([
  ['grep -R secret own', 'own/link/f:secret', true],
  ['./search.sh', 'clients/acme/f:1:secret', true],
  ['git diff', 'diff --git a/clients/acme/f b/clients/acme/f\n+secret', true],
  ['find . -name f', './own/app/f\n./trees/hotfix/f', true],
  ['find clients -maxdepth 1', 'clients\nclients/acme\nclients/acme-tools', false],
  ['cat .gitignore', 'clients/acme/f\nsee clients/acme/f: later', false],
])('the output of %s, %j, is withheld: %s', async (command, output, isWithheld) => {
  const { clientData, named } = await call('Bash', { command });
  expect((await ruleOnPrinted(clientData, named, output)).block !== undefined).toBe(isWithheld);
});

test("a session in a worktree is in its repository's folder", async () => {
  const { session } = (await call('Read', {}, {}, `${home}/trees/hotfix/src`)).clientData;
  expect(session.folders).toContain(`${home}/clients/acme/src`);
  expect(await worktreesOf(session.state, `${home}/clients`)).toEqual([`${home}/trees/hotfix`]);
  expect(await worktreesOf(session.state, `${home}/clients/acme/src`)).toEqual([`${home}/trees/hotfix/src`]);
});
