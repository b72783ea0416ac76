import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Command } from 'commander';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { COMMANDS } from '../../src/cli/commands.js';
import { scratchForTest } from '../support/host.js';
import { cofferdam, ROOT } from '../support/scratch.js';
import { PAGES } from './pages.js';

const program = new Command('cofferdam');
for (const define of Object.values(COMMANDS).flat()) define(program);
const { scripts } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));

/** The commands, options and npm scripts that some shell text names and that do not exist. */
function unknownIn(text: string): string[] {
  const lines = text.replaceAll('\\\n', ' ').replace(/(^| )#.*/gm, '');
  const calls = [
    ...lines.matchAll(/(?:^ *|[;|&(=] *|=\S+ |npx |dist\/)(?:cofferdam|cli\.js) ([a-z][\w-]*)([^\n;|&)]*)/gm),
  ];
  const unknown = calls.flatMap(([, name, rest]) => {
    const parent = program.commands.find((each) => each.name() === name);
    if (!parent) return [`cofferdam ${name}`];
    const command = parent.commands.find((each) => each.name() === rest.trim().split(' ')[0]) ?? parent;
    const known = ['--help', ...command.options.map((option) => option.long)];
    const used = rest.split(' -- ')[0].match(/(?<= )--[\w-]+/g) ?? [];
    return used.filter((flag) => !known.includes(flag)).map((flag) => `cofferdam ${name} ${flag}`);
  });
  const run = [...lines.matchAll(/npm run (?:-s )?([a-z][\w:-]*)/g)];
  const files = lines.match(/(?<= )(?:bench|scripts|test)\/[\w/.-]+\.ts\b/g) ?? [];
  return [
    ...unknown,
    ...run.filter(([, script]) => !(script in scripts)).map(([call]) => call),
    ...files.filter((file) => !existsSync(join(ROOT, file))),
  ];
}

test('a command, option, script or file that does not exist is noticed', () => {
  expect(unknownIn('cofferdam chek\nA=1 cofferdam report x \\\n --fromat md\nnpm run nope -- bench/none.ts')).toEqual([
    'cofferdam chek',
    'cofferdam report --fromat',
    'npm run nope',
    'bench/none.ts',
  ]);
});

test.for(PAGES)('$path names only commands and options that exist', ({ blocks, tokens }) => {
  const spans = tokens.filter((token) => token.type === 'codespan').map((token) => token.text);
  const shell = blocks.filter(({ language }) => language === 'sh').map(({ text }) => text);
  expect([...shell, ...spans].flatMap(unknownIn)).toEqual([]);
  expect(blocks.filter(({ language }) => /^(bash|shell|console)$/.test(language))).toEqual([]);
});

test.for(PAGES)('$path links only to files and headings that exist', ({ path, tokens }) => {
  const slug = (heading: string) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-');
  const links = tokens.filter(({ type }) => type === 'link' || type === 'image').map((token) => token.href);
  const broken = links.filter((link) => {
    if (/^\w+:/.test(link)) return false;
    const [file, heading] = link.split('#');
    const target = file === '' ? path : join(dirname(path), file);
    if (!heading) return !existsSync(join(ROOT, target));
    const page = PAGES.find((each) => each.path === target);
    return !page?.tokens.some((token) => token.type === 'heading' && slug(token.text) === heading);
  });
  expect(broken).toEqual([]);
});

test("the README's table has every page", () => {
  const table = PAGES.find(({ path }) => path === 'README.md')?.tokens.findLast(({ type }) => type === 'table');
  const missing = PAGES.filter(({ path }) => path !== 'README.md' && !table?.raw.includes(`(${path})`));
  expect(missing.map(({ path }) => path)).toEqual([]);
});

test.each(['.github/workflows/test.yml', 'examples/github-actions/isolation.yml'])(
  '%s runs only what exists',
  (path) => {
    const { jobs } = parse(readFileSync(join(ROOT, path), 'utf8'));
    const commands = Object.values(jobs).flatMap(({ steps }) => steps.flatMap((step) => step.run ?? []));
    expect(commands).not.toEqual([]);
    expect(commands.flatMap(unknownIn)).toEqual([]);
  },
);

test.for(program.commands.map((command) => [command.name(), command]))('%s --help has examples', ([name, command]) => {
  let help = '';
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  const examples = help.split('Examples:')[1] ?? '';
  expect(examples).toContain(`cofferdam ${name}`);
  expect(unknownIn(examples)).toEqual([]);
});

test('a mistyped command gets a suggestion', async () => {
  const { status, stderr } = await cofferdam(scratchForTest(), ['verfy']);
  expect(status).toBe(2);
  expect(stderr).toContain('Did you mean verify?');
});
