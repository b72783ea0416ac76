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
      const [{ clientVersion, findClient }, { foldersOf }, { uninstall }, { uninstallNotes }] = await Promise.all([
        import('../guard/client/find.js'),
        import('../guard/launcher/client-files/folders.js'),
        import('../guard/launcher/install/uninstall.js'),
        import('../guard/launcher/install/uninstall-notes.js'),
      ]);
      const [client, folders] = [findClient(claude), foldersOf(process.env)];
      await clientVersion(client, folders.env);
      const { removed, warnings } = await uninstall(client, folders);
      const done = removed ? 'Removed the guard from' : 'The guard was not installed in';
      console.log(printable(`${done} ${folders.config}.\n${await uninstallNotes(folders)}`));
      for (const warning of warnings) console.log(printable(`\nWarning: ${warning}`));
    });
}
