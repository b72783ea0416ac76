import { writeFileSync } from 'node:fs';
import { dirname, isAbsolute, relative, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Command, Option } from 'commander';
import { CofferdamError, codeOf } from '../base/errors.js';
import { distPath } from '../base/package.js';
import { oneLine, shellQuote } from '../base/text.js';
import { STARTER_TARGETS, type StarterType, starterConfig } from '../check/starter.js';
import { examples } from './options.js';

const DEFAULT_FILE = 'cofferdam.yaml';

/** Relative where the package is installed in the project, so that the line holds in every checkout. */
function schemaAddress(file: string): string {
  const schema = distPath('schemas', 'config.schema.json');
  const path = relative(dirname(resolve(file)), schema).replaceAll('\\', '/');
  return path.startsWith('..') || isAbsolute(path) ? pathToFileURL(schema).href : `./${path}`;
}

function init(file: string, { type }: { type: StarterType }): void {
  if (/\.jsonc?$/i.test(file)) throw new CofferdamError('init writes YAML.', 'Give a name that ends in .yaml.');
  try {
    writeFileSync(file, starterConfig(type, schemaAddress(file)), { flag: 'wx' });
  } catch (error) {
    if (codeOf(error) === 'EEXIST')
      throw new CofferdamError(`${file} exists, and was left as it is.`, 'Give another name.');
    throw new CofferdamError(`Could not write ${file} (${codeOf(error)}).`, 'Choose a folder that you can write to.');
  }
  const flag = file === DEFAULT_FILE ? '' : ` --config ${shellQuote(file)}`;
  console.log(oneLine(`Wrote ${file}. Point it at your agent, then run: cofferdam check${flag}`));
}

export function defineInit(program: Command): void {
  program
    .command('init')
    .description('write a commented config for `check`')
    .argument('[file]', 'where to write it', DEFAULT_FILE)
    .addOption(new Option('--type <type>', 'the kind of target').choices(Object.keys(STARTER_TARGETS)).default('http'))
    .addHelpText('after', examples('cofferdam init', 'cofferdam init sandbox.yaml --type command'))
    .action(init);
}
