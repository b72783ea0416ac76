import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { shellQuote } from '../../src/base/text.js';
import { startProviders } from '../../src/guard/client/standin/server.js';
import { scratchForTest } from '../support/host.js';
import { CLI, CLIENTS, ROOT, start } from '../support/scratch.js';
import { PAGES, type Page } from './pages.js';

const PREAMBLE = `set -eE
trap 'echo "exit $? from: $BASH_COMMAND" >&2' ERR
expect_status() { [ "$1" = "$2" ] || { echo "exit $1 where the page says $2" >&2; exit 1; }; }
serve() {
  [ -z "$server" ] || wait "$server" || true
  exec {server_output}< <(exec "$@")
  server=$!
  read -r -u "$server_output"
}
trap '[ -z "$server" ] || kill "$server"' EXIT`;

function withChecks(commands: string): string {
  return commands
    .replace(/ # exits (\d+)\b.*$/gm, ' && status=0 || status=$?; expect_status $status $1')
    .replace(/^(.*) &$/gm, 'serve $1');
}

/** One script, so that a folder or a variable that one block sets is there for the next. */
function scriptOf(blocks: Page['blocks']): string {
  const steps = blocks.map(({ title, text, runs }) => {
    if (title) return `mkdir -p ${dirname(title)}; printf '%s\\n' ${shellQuote(text)} > ${title}`;
    return runs ? withChecks(text) : '';
  });
  return [PREAMBLE, ...steps].join('\n');
}

/** The reader has used Claude Code before, so `audit` has a conversation to read. */
const EARLIER = { type: 'assistant', message: { id: 'msg_01A' }, requestId: 'req_011A' };

async function run(blocks: Page['blocks']) {
  const scratch = scratchForTest();
  const providers = await startProviders();
  onTestFinished(() => providers.close());
  // The reader is in a clone, and has a folder and an AWS profile for one client.
  symlinkSync(join(ROOT, 'examples'), join(scratch.cwd, 'examples'));
  mkdirSync(join(scratch.home, 'clients', 'acme'), { recursive: true });
  mkdirSync(join(scratch.home, '.aws'));
  writeFileSync(join(scratch.home, '.aws', 'config'), '[profile acme]\n');
  const project = join(scratch.env.CLAUDE_CONFIG_DIR, 'projects', 'work');
  mkdirSync(project, { recursive: true });
  writeFileSync(join(project, 'earlier.jsonl'), `${JSON.stringify(EARLIER)}\n`);
  symlinkSync(CLI, join(scratch.root, 'bin', 'cofferdam'));
  symlinkSync(CLIENTS['2.1.358'], join(scratch.root, 'bin', 'claude'));
  return start(scratch, ['bash', '-c', scriptOf(blocks)], { env: providers.env }).finished;
}

test.each(['false\ntrue', 'true # exits 1', '(exit 3) # exits 1'])('a page that says %j fails', async (text) => {
  expect((await run([{ language: 'sh', text, runs: true }])).status).toBe(1);
});

test.for(PAGES.filter((page) => page.blocks.some(({ runs }) => runs)))('the commands in $path run', async (page) => {
  const { status, stderr } = await run(page.blocks);
  expect(status, stderr.slice(-2000)).toBe(0);
});
