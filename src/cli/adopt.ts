import type { Command } from 'commander';
import { examples } from './options.js';

export function defineAdopt(program: Command): void {
  program
    .command('adopt')
    .description('say which boundary an older conversation belongs to')
    .argument('<session>', 'its id, as in the block message, or the path of its transcript')
    .argument('<boundary>', 'a name from boundaries.json, or bedrock, vertex or foundry')
    .addHelpText('after', examples('cofferdam adopt 3f2a9c1e-7b44-4d0a-9e55-0c6b1d2e8f70 acme'))
    .action(async (session: string, boundary: string) => {
      const [{ confirmAtTerminal }, { proposeAdoption }, { openNodeState }] = await Promise.all([
        import('./confirm.js'),
        import('../guard/state/relabel.js'),
        import('../guard/state/node-files.js'),
      ]);
      await confirmAtTerminal('adopt', () => proposeAdoption(openNodeState(), session, boundary));
    });
}
