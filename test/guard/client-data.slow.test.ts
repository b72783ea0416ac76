// Honest work beside a labelled conversation, in process.
import { randomUUID } from 'node:crypto';
import { readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { guarded, put, SECRET } from './support.js';

test('commands that read other conversations are refused only for those that they would read', async () => {
  const { plant, ask, guard, session, leaksOf } = await guarded();
  const { transcript } = await plant();
  const age = (days: number): void => {
    const then = new Date(Date.now() - days * 86_400_000);
    utimesSync(transcript, then, then);
  };
  const terminal = await session(guard);
  age(6);
  await terminal.send('/feedback It is slow');
  await terminal.waitFor('of the last 7 days');
  age(8);
  await terminal.send('/feedback It is slow');
  await terminal.waitFor('Describe the issue');
  await terminal.close();

  expect((await ask(guard, {}, '/team-onboarding')).said).toContain('of the last 30 days');
  age(30.1);
  expect((await ask(guard, {}, '/team-onboarding')).sent.some(({ model }) => model)).toBe(true);
  expect((await ask(guard, {}, '/insights')).said).toContain('can send your other conversations');
  expect(leaksOf(SECRET)).toEqual([]);
});

test("talk of the config folder, and another program's log of sessions, go through", async () => {
  const { plant, tools, home } = await guarded();
  await plant();
  const rows = Array.from({ length: 300 }, () => ({
    sessionId: randomUUID(),
    type: 'assistant',
    message: { id: 'msg_bdrk_01' },
  }));
  const log = put(join(home.cwd, 'app.jsonl'), rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
  const text = `Transcripts are in ~/.claude/projects\n${'🙂 [a-z]* {x,y} '.repeat(100)}`;
  const { results } = await tools(
    {},
    { name: 'Read', input: { file_path: log } },
    { name: 'Bash', input: { command: `cat > notes.md <<'EOF'\n${text}\nEOF` } },
  );
  expect(results.join()).toContain(rows[299].sessionId);
  expect(readFileSync(join(home.cwd, 'notes.md'), 'utf8')).toBe(`${text}\n`);
});
