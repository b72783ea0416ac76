import { existsSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, relative, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Command, Option } from 'commander';
import { CofferdamError, codeOf } from '../base/errors.js';
import { distPath } from '../base/package.js';
import { oneLine, shellQuote } from '../base/text.js';
import { STARTER_TARGETS, type StarterType, starterConfig } from '../check/config/starter.js';
import { examples, repeated } from './options.js';

const DEFAULT_FILE = 'cofferdam.yaml';

/** Relative where the package is installed in the project, so that the line holds in every checkout. */
function schemaAddress(file: string): string {
  const schema = distPath('schemas', 'config.schema.json');
  const path = relative(dirname(resolve(file)), schema).replaceAll('\\', '/');
  return path.startsWith('..') || isAbsolute(path) ? pathToFileURL(schema).href : `./${path}`;
}

interface InitOptions {
  type: StarterType;
  from?: string;
  header?: string[];
  mcp?: boolean;
}

const exists = (file: string): CofferdamError =>
  new CofferdamError(`${file} exists, and was left as it is.`, 'Give another name.');

function writeNew(file: string, text: string): void {
  try {
    writeFileSync(file, text, { flag: 'wx' });
  } catch (error) {
    if (codeOf(error) === 'EEXIST') throw exists(file);
    throw new CofferdamError(`Could not write ${file} (${codeOf(error)}).`, 'Choose a folder that you can write to.');
  }
}

function parseHeader(line: string): [name: string, value: string] {
  const [, name, value] = /^([\w-]+):[ \t]*([ -~]+)$/.exec(line) ?? [];
  if (name && value) return [name.toLowerCase(), value];
  // Not quoted, since it may hold a credential.
  throw new CofferdamError('--header takes NAME: VALUE.', "Give one such as 'authorization: Bearer TOKEN'.");
}

async function init(file: string, { type, from, header = [], mcp }: InitOptions): Promise<void> {
  if (/\.jsonc?$/i.test(file)) throw new CofferdamError('init writes YAML.', 'Give a name that ends in .yaml.');
  const check = `cofferdam check${file === DEFAULT_FILE ? '' : ` --config ${shellQuote(file)}`}`;
  if (from === undefined) {
    if (mcp || header.length > 0) throw new CofferdamError('--header and --mcp need --from.', "Give the server's URL.");
    writeNew(file, starterConfig(type, schemaAddress(file)));
    console.log(oneLine(`Wrote ${file}. Point it at your agent, then run: ${check}`));
    return;
  }
  if (existsSync(file)) throw exists(file);
  const { propose } = await import('../check/init/propose.js');
  const { configText } = await import('../check/init/config-text.js');
  const proposal = await propose({ url: from, headers: Object.fromEntries(header.map(parseHeader)), mcp });
  writeNew(file, configText(proposal, schemaAddress(file)));
  const steps = [...proposal.toDo, `See what it would send: ${check} --dry-run`].map((step) => `- ${step}`);
  console.log([proposal.summary, `Wrote ${file}. Before the first run:`, ...steps].map(oneLine).join('\n'));
}

export function defineInit(program: Command): void {
  const type = new Option('--type <type>', 'the kind of target').choices(Object.keys(STARTER_TARGETS)).default('http');
  program
    .command('init')
    .description('write a commented config for `check`')
    .argument('[file]', 'where to write it', DEFAULT_FILE)
    .addOption(type.conflicts('from'))
    .option('--from <url>', "propose it from a server's OpenAPI document, agent card or MCP tool list")
    .option('--header <line>', 'send this header to read that; its value is not written (repeatable)', repeated)
    .option('--mcp', 'the URL is an MCP endpoint, though its path does not end in /mcp')
    .addHelpText(
      'after',
      examples(
        'cofferdam init',
        'cofferdam init --from http://127.0.0.1:2024',
        'cofferdam init sandbox.yaml --type command',
      ),
    )
    .action(init);
}
