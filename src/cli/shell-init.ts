import { basename } from 'node:path';
import type { Command } from 'commander';
import { CofferdamError } from '../base/errors.js';
import { distPath } from '../base/package.js';
import { examples } from './options.js';

export function defineShellInit(program: Command): void {
  program
    .command('shell-init')
    .summary('print a shell function that sends `claude` through `run`')
    .description(
      'Print a function that sends plain `claude` through `cofferdam run`, which picks the boundary from the working ' +
        'folder, or else from the environment. IDEs and the desktop app do not use it: they get the plugin only.',
    )
    .argument('[shell]', 'bash, zsh, fish or powershell (default: from $SHELL)')
    .option('--claude <path>', 'the Claude Code to start (default: `claude` on PATH)')
    .addHelpText(
      'after',
      examples(
        'eval "$(cofferdam shell-init bash)"                               # in ~/.bashrc',
        'eval "$(cofferdam shell-init zsh)"                                # in ~/.zshrc',
        'cofferdam shell-init fish | source                                # in config.fish',
        'cofferdam shell-init powershell | Out-String | Invoke-Expression  # in $PROFILE',
      ),
    )
    .action(async (given: string | undefined, options: { claude?: string }) => {
      const [{ isShell, shellFunction }, { findClient }] = await Promise.all([
        import('../guard/launcher/shell-init.js'),
        import('../guard/client/find.js'),
      ]);
      const usual = basename(process.env.SHELL ?? (process.platform === 'win32' ? 'powershell' : ''), '.exe');
      const shell = (given ?? usual).toLowerCase();
      if (!isShell(shell)) {
        const cause = shell ? `There is no function for the shell "${shell}".` : '$SHELL is not set.';
        throw new CofferdamError(cause, 'Name one of bash, zsh, fish and powershell.');
      }
      const client = options.claude ? ['--claude', findClient(options.claude).path] : [];
      process.stdout.write(
        shellFunction(shell, [process.execPath, distPath('cli.js'), 'run', '--auto', ...client, '--']),
      );
    });
}
