import { type Command, InvalidArgumentError } from 'commander';
import { examples } from './options.js';

function reason(value: string): string {
  if (/[\p{L}\p{N}]/u.test(value) && value.length <= 500) return value.trim();
  throw new InvalidArgumentError('Say why in your own words, in up to 500 characters.');
}

export function defineRelease(program: Command): void {
  program
    .command('release')
    .description('free one conversation from its boundary, after you confirm it')
    .argument('<session>', 'its id, as in the block message, or the path of its transcript')
    .requiredOption('--reason <text>', 'why; this goes into the decision log', reason)
    .addHelpText(
      'after',
      examples('cofferdam release 3f2a9c1e-7b44-4d0a-9e55-0c6b1d2e8f70 --reason "holds no client data"'),
    )
    .action(async (session: string, options: { reason: string }) => {
      const [{ confirmAtTerminal }, { proposeRelease }, { openNodeState }] = await Promise.all([
        import('./confirm.js'),
        import('../guard/state/relabel.js'),
        import('../guard/state/node-files.js'),
      ]);
      await confirmAtTerminal('release', () => proposeRelease(openNodeState(), session, options.reason));
    });
}
