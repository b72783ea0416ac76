import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';
import { scratchForTest } from '../../../test/support/host.js';
import { start } from '../../../test/support/scratch.js';
import { appendLog, MAX_LOG_ENTRIES } from './log.js';
import { readMarks } from './marks.js';
import { openNodeState } from './node-files.js';

/** Real processes that mark one shared conversation, and then `rounds` of their own. */
function writers() {
  const scratch = scratchForTest();
  const program = join(scratch.root, 'writer.cjs');
  const contents = `
    import { addMark } from './marks.js';
    import { openNodeState } from './node-files.js';
    const [name, rounds] = process.argv.slice(2);
    const label = { name, provider: 'bedrock', fingerprint: '0123456789abcdef' };
    addMark(openNodeState(), { sessionId: 'shared' }, label).then(async () => {
      for (let round = 0; round < Number(rounds); round++) {
        await addMark(openNodeState(), { sessionId: name + '-' + round }, label);
        console.log(round);
      }
    });`;
  buildSync({
    stdin: { contents, resolveDir: import.meta.dirname },
    outfile: program,
    bundle: true,
    platform: 'node',
    mainFields: ['module', 'main'],
  });
  return {
    state: openNodeState(scratch.env),
    write: (name: string, rounds: number) => start(scratch, [process.execPath, program, name, String(rounds)]),
  };
}

test('50 writers at once lose no mark', async () => {
  const { state, write } = writers();
  const names = Array.from({ length: 50 }, (_, index) => `w${index}`);
  await Promise.all(names.map((name) => write(name, 0).finished));
  expect((await readMarks(state, { sessionId: 'shared' })).labels.map(({ name }) => name).sort()).toEqual(names.sort());
});

test('after kill -9 every finished mark is there, and nothing is damaged', async () => {
  const { state, write } = writers();
  for (const name of ['a', 'b', 'c', 'd']) {
    const { child, finished } = write(name, Infinity);
    await once(child.stdout as NodeJS.ReadableStream, 'data');
    child.kill('SIGKILL');
    const done = (await finished).stdout.trim().split('\n').length;
    const counts = await Promise.all(
      Array.from(
        { length: done + 2 },
        async (_, round) => (await readMarks(state, { sessionId: `${name}-${round}` })).labels.length,
      ),
    );
    expect(counts.slice(0, done)).toEqual(Array(done).fill(1));
  }
});

test('the log keeps only its newest entries', async () => {
  const state = openNodeState(scratchForTest().env);
  const old = Array.from({ length: MAX_LOG_ENTRIES + 5 }, (_, index) => `2000-${String(index).padStart(4, '0')}.json`);
  await Promise.all(old.map((name) => state.files.write(`${state.root}/log/${name}`, '{}')));
  await appendLog(state, { event: 'block', session: 's' });
  const kept = readdirSync(`${state.root}/log`).sort();
  expect(kept).toHaveLength(MAX_LOG_ENTRIES);
  expect(kept[0]).toBe(old[6]);
});
