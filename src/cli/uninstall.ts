import type { Command } from 'commander';
import { printable } from '../base/text.js';
import { examples } from './options.js';

export function defineUninstall(program: Command): void {
  program
    .command('uninstall')
    .summary("remove the guard from the user's Claude Code")
    .description("Remove the plugin. Labels and the boundaries' conversations are kept.")
    .option('--claude <path>', 'the Claude Code to remove it from (default: `claude` on PATH)')
    .addHelpText('after', examples('cofferdam uninstall'))
    .action(async ({ claude }: { claude?: string }) => {
      const [{ clientVersion, findClient }, { foldersOf }, { uninstall }, { farewell }] = await Promise.all([
        import('../client/find.js'),
        import('../launcher/folders.js'),
        import('../launcher/install.js'),
        import('../launcher/farewell.js'),
      ]);
      const [client, folders] = [findClient(claude), foldersOf(process.env)];
      await clientVersion(client, folders.env);
      const done = (await uninstall(client, folders)) ? 'Removed the guard from' : 'The guard was not installed in';
      console.log(printable(`${done} ${folders.config}.\n${await farewell(folders)}`));
    });
}
