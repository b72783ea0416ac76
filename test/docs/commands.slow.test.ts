import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { shellQuote } from '../../src/base/text.js';
import { scratchForTest } from '../support/host.js';
import { CLI, CLIENTS, start } from '../support/scratch.js';
import { PAGES, type Page } from './pages.js';

const PREAMBLE = `set -eE
trap 'echo "exit $? from: $BASH_COMMAND" >&2' ERR
expect_status() { [ "$1" = "$2" ] || { echo "exit $1 where the page says $2" >&2; exit 1; }; }`;

/** One script, so that a folder or a variable that one block sets is there for the next. */
function scriptOf(blocks: Page['blocks']): string {
  const steps = blocks.map(({ title, text, runs }) => {
    if (title) return `mkdir -p ${dirname(title)}; printf '%s\\n' ${shellQuote(text)} > ${title}`;
    return runs ? text.replace(/ # exits (\d+)\b.*$/gm, ' && status=0 || status=$?; expect_status $status $1') : '';
  });
  return [PREAMBLE, ...steps].join('\n');
}

/** The reader has used Claude Code before, so `audit` has a conversation to read. */
const EARLIER = { type: 'assistant', message: { id: 'msg_01A' }, requestId: 'req_011A' };

function run(blocks: Page['blocks']) {
  const scratch = scratchForTest();
  const project = join(scratch.env.CLAUDE_CONFIG_DIR, 'projects', 'work');
  mkdirSync(project, { recursive: true });
  writeFileSync(join(project, 'earlier.jsonl'), `${JSON.stringify(EARLIER)}\n`);
  symlinkSync(CLI, join(scratch.root, 'bin', 'cofferdam'));
  symlinkSync(CLIENTS['2.1.358'], join(scratch.root, 'bin', 'claude'));
  return start(scratch, ['bash', '-c', scriptOf(blocks)]).finished;
}

test.each(['false\ntrue', 'true # exits 1', '(exit 3) # exits 1'])('a page that says %j fails', async (text) => {
  expect((await run([{ language: 'sh', text, runs: true }])).status).toBe(1);
});

test.for(PAGES.filter((page) => page.blocks.some(({ runs }) => runs)))('the commands in $path run', async (page) => {
  const { status, stderr } = await run(page.blocks);
  expect(status, stderr.slice(-2000)).toBe(0);
});
