// The manual, read for its tests. In a page:
// - every `sh` block is run, and each command must exit 0 or end its line with `# exits N`;
// - a line that ends in `&` starts a server, which is ready once it prints a line;
// - a block right under `<!-- not run: why -->` is only checked for commands, options and scripts that exist;
// - a block with `title=FILE` after its language is written to that file first.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { marked, type Token } from 'marked';
import { ROOT } from '../support/scratch.js';

export interface Page {
  path: string;
  tokens: Token[];
  blocks: { language: string; title?: string; text: string; runs: boolean }[];
}

function readPage(path: string): Page {
  const tokens: Token[] = [];
  marked.walkTokens(marked.lexer(readFileSync(join(ROOT, path), 'utf8')), (token) => {
    if (token.type !== 'space') tokens.push(token);
  });
  const blocks = tokens.flatMap((token, at) => {
    if (token.type !== 'code') return [];
    const [, language, title] = /^(\S*)(?: title=(\S+))?/.exec(token.lang ?? '');
    const excused = /^\s*<!-- not run: \S.*-->\s*$/s.test(tokens[at - 1]?.raw ?? '');
    return [{ language, title, text: token.text, runs: language === 'sh' && !title && !excused }];
  });
  return { path, tokens, blocks };
}

export const PAGES = ['.', 'docs']
  .flatMap((folder) => readdirSync(join(ROOT, folder)).map((name) => join(folder, name)))
  .filter((path) => path.endsWith('.md'))
  .map(readPage);
