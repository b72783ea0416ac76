import { type Command, InvalidArgumentError, Option } from 'commander';
import { PROVIDERS } from '../guard/policy/provider.js';
import type { AddOptions } from './boundary-actions.js';
import { commaList, examples, repeated } from './options.js';

const actions = () => import('./boundary-actions.js');

function patterns(value: string): string[] {
  if (value === '') throw new InvalidArgumentError('Give names with commas between them, or none.');
  return value === 'none' ? [] : commaList(value);
}

export function defineBoundary(program: Command): void {
  const boundary = program.command('boundary').description('add, list or remove a boundary, such as one client');
  boundary
    .command('add')
    .summary('add a boundary to boundaries.json')
    .description('Add a boundary to boundaries.json. At a terminal, and without --provider, it asks for the rest.')
    .argument('[name]', "such as the client's")
    .addOption(new Option('--provider <provider>', 'where its requests go').choices(Object.keys(PROVIDERS)))
    .option('--env <KEY=VALUE>', 'a variable of its sessions, such as AWS_PROFILE; repeatable', repeated)
    .option('--path <dir>', 'a folder that only it may work in; repeatable', repeated)
    .option('--profile <name>', 'one of its AWS profiles; repeatable', repeated)
    .option('--api-key-hash <sha256>', 'the hash of one of its Anthropic API keys; repeatable', repeated)
    .option('--mcp-servers <names>', 'which of your MCP servers it takes, or none (default: all)', patterns)
    .option('--hooks <patterns>', 'which of your hooks it takes, by event or command, or none (default: all)', patterns)
    .option('--skills <names>', 'which of your skills it takes, or none (default: all)', patterns)
    .option('--adopt', "adopt and move in its folders' older conversations and auto memory, without asking")
    .option('--no-adopt', 'leave those where they are, without asking')
    .option('--force', 'add it although a folder or profile is missing, or another check has doubts')
    .addHelpText(
      'after',
      examples(
        'cofferdam boundary add',
        'cofferdam boundary add acme --provider bedrock --env AWS_PROFILE=acme --path ~/clients/acme',
        'cofferdam boundary add acme --adopt',
      ),
    )
    .action(async (name: string | undefined, options: AddOptions) => (await actions()).add(name, options));
  boundary
    .command('list')
    .description('list the named boundaries')
    .option('--json', 'print them as JSON, and nothing else, on stdout')
    .action(async ({ json }: { json?: boolean }) => (await actions()).list(json));
  boundary
    .command('remove')
    .summary('take a boundary out of boundaries.json')
    .description('Take a boundary out of boundaries.json. Nothing is deleted, and its conversations stay locked.')
    .argument('<name>')
    .action(async (name: string) => (await actions()).remove(name));
  boundary.addHelpText('after', examples('cofferdam boundary add', 'cofferdam boundary list --json'));
}
