// A boundary's folders, through the real client.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ACME, guarded, put, SECRET, TWO_CLIENTS, type VERSIONS } from './support.js';

async function besideAcme(version?: (typeof VERSIONS)[number]) {
  const client = await guarded(version);
  const folder = join(client.home.cwd, 'clients', 'acme');
  client.configure({ boundaries: { acme: { ...TWO_CLIENTS.boundaries.acme, paths: [folder] } } });
  put(join(client.home.cwd, 'clients', 'acme-tools', 'a.txt'), 'an open ledger\n');
  return { ...client, folder, file: put(join(folder, 'payroll.txt'), `before\n${SECRET}\n`) };
}

// `verify` has these for a current client.
test("on 2.1.81, acme's files are refused outside it, and its neighbour's are not", async () => {
  const { tools, ask, guard, folder, file, leaksOf } = await besideAcme('2.1.81');
  const { results } = await tools(
    {},
    { name: 'Read', input: { file_path: file } },
    { name: 'Write', input: { file_path: join(folder, 'new.txt'), content: 'x' } },
    { name: 'Bash', input: { command: 'cd clients/acme && cat payroll.txt' } },
    { name: 'Bash', input: { command: 'grep -rh ledger .' } },
    { name: 'Bash', input: { command: 'ls clients && cat clients/acme-tools/a.txt' } },
  );
  expect(results.filter((text) => text.includes('`cofferdam run acme`'))).toHaveLength(4);
  expect(results.join()).toContain('an open ledger');
  expect(existsSync(join(folder, 'new.txt'))).toBe(false);
  await ask(guard, {}, 'Explain @clients/acme/payroll.txt');
  expect(leaksOf(SECRET)).toEqual([]);
  expect((await tools(ACME, { name: 'Read', input: { file_path: file } })).results.join()).toContain(SECRET);
});

test('Grep and Glob from above, and an import in CLAUDE.md, leave them out', async () => {
  const { tools, home, leaksOf } = await besideAcme();
  put(join(home.cwd, 'CLAUDE.md'), 'Use tabs.\n\n@clients/acme/payroll.txt\n');
  const { results, sent } = await tools(
    {},
    { name: 'Grep', input: { pattern: 'ledger', output_mode: 'content', '-C': 1 } },
    { name: 'Grep', input: { pattern: 'ledger', output_mode: 'content', '-n': false, path: home.root, glob: '*.txt' } },
    { name: 'Grep', input: { pattern: 'ledger', output_mode: 'count' } },
    { name: 'Grep', input: { pattern: 'ledger', path: 'clients' } },
    { name: 'Glob', input: { pattern: '**/*.txt' } },
  );
  expect(results).toEqual(Array(5).fill(expect.stringContaining('acme-tools/a.txt')));
  expect(results.join()).not.toMatch(/payroll|before/);
  expect(sent.some(({ text }) => text.includes('Use tabs.'))).toBe(true);
  expect(leaksOf(SECRET)).toEqual([]);
});
